//===- Loops.h - What holds for the counter of a loop -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_LOOPS_H
#define OFFLOAD_LIB_ANALYSIS_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// The loop whose counter `value` is. Unlike `scf::getForInductionVarOwner`, it
/// gives null for a value that a loop carries.
inline scf::ForOp getCountedLoop(Value value) {
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LOOPS_H
