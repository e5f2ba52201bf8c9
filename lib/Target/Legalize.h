//===- Legalize.h - What a device needs of its LLVM IR ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_LEGALIZE_H
#define OFFLOAD_LIB_TARGET_LEGALIZE_H

#include "mlir/IR/Operation.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::offload {

/// Settles what upstream's conversions leave the same for every target: address
/// spaces, alignment, and the scope and order of atomics. `module` is the
/// translation of the device module `source`.
void legalize(Operation *source, llvm::Module &module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_LEGALIZE_H
