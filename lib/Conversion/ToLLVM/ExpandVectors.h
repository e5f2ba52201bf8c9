//===- ExpandVectors.h - Vector ops that a target lacks ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDVECTORS_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDVECTORS_H

#include "mlir/IR/Operation.h"

namespace mlir::offload {

/// Rewrites the `vector` ops in `root` that upstream's conversions miss or get
/// wrong, in terms of those they take.
void expandVectors(Operation *root);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_EXPANDVECTORS_H
