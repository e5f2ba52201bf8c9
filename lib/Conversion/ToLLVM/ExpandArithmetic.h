//===- ExpandArithmetic.h - Arithmetic that a target lacks ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDARITHMETIC_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDARITHMETIC_H

#include "mlir/IR/Operation.h"

namespace mlir::offload {

/// Rewrites the `arith`, `math` and `complex` ops in `root` that upstream's
/// conversions miss or get wrong, for some target, in terms of those they take.
void expandArithmetic(Operation *root);
/// `maximumf` and `minimumf`, which other expansions make too.
void expandExtrema(Operation *root);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDARITHMETIC_H
