//===- MathLibraries.h - Linking a GPU vendor's math library ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_MATHLIBRARIES_H
#define OFFLOAD_LIB_TARGET_MATHLIBRARIES_H

#include "mlir/IR/Operation.h"
#include "llvm/IR/Module.h"

namespace mlir::offload {

/// Links what `module`, the translation of `source`, calls of libdevice or of
/// ROCm's device library. A missing library is an error at the op that needs
/// it.
LogicalResult linkMathLibrary(Operation *source, llvm::Module &module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_MATHLIBRARIES_H
