//===- MatrixEmulation.h - A GPU's matrix units on a CPU --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_TOCPU_MATRIXEMULATION_H
#define OFFLOAD_CONVERSION_TOCPU_MATRIXEMULATION_H

#include "Dialect/Emitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::offload {

/// Replaces the ops that feed and run matrix units in the function of one of
/// `kernel`'s threads. `yield` lets the other lanes come as far.
void emulateMatrixUnits(func::FuncOp function, KernelOp kernel,
                        function_ref<void(Emitter &)> yield);

} // namespace mlir::offload

#endif // OFFLOAD_CONVERSION_TOCPU_MATRIXEMULATION_H
