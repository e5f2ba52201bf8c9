//===- Narrowing.h - Arithmetic in 32 bits where it fits --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_NARROWING_H
#define OFFLOAD_TARGET_NARROWING_H

#include "llvm/IR/PassManager.h"

namespace mlir::offload {

/// A GPU needs two instructions and two registers for 64 bits, and LLVM narrows
/// only what is truncated anyway. This narrows whatever is known to fit.
struct NarrowArithmetic : llvm::PassInfoMixin<NarrowArithmetic> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

} // namespace mlir::offload

#endif // OFFLOAD_TARGET_NARROWING_H
