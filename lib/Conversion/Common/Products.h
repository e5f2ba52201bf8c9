//===- Products.h - The ops that feed and run matrix units ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_COMMON_PRODUCTS_H
#define OFFLOAD_CONVERSION_COMMON_PRODUCTS_H

#include "Target/Target.h"

namespace mlir::offload {

/// On a CPU it leaves the ops for `emulateMatrixUnits`.
void lowerProductOps(Block &body, const Target &target);

/// The address that a `memref.load` or `vector.load` reads.
Value getLoadedAddress(Emitter &emit, Value loaded);

} // namespace mlir::offload

#endif // OFFLOAD_CONVERSION_COMMON_PRODUCTS_H
