//===- Vectors.h - Where LLVM's vectoriser needs help -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_HOST_VECTORS_H
#define OFFLOAD_LIB_TARGET_HOST_VECTORS_H

#include "llvm/IR/PassManager.h"

namespace mlir::offload {

/// Keeps a loop scalar if it does little but gather and scatter. To build its
/// vectors lane by lane would cost more than they save.
struct KeepGathersScalar : llvm::PassInfoMixin<KeepGathersScalar> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

/// A vectorised branch computes both arms. This jumps over a costly one if no
/// lane takes it.
struct SkipIdleArms : llvm::PassInfoMixin<SkipIdleArms> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_HOST_VECTORS_H
