//===- Loops.h - What holds for the counter of a loop -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_LOOPS_H
#define OFFLOAD_LIB_ANALYSIS_LOOPS_H

#include "Analysis/Linear.h"
#include "Dialect/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::offload {

/// The loop whose counter `value` is. Unlike `scf::getForInductionVarOwner`, it
/// gives null for a value that a loop carries.
inline scf::ForOp getCountedLoop(Value value) {
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

/// Roughly the instructions that one thread spends on an op that gives a value.
/// A loop of unknown length counts as 16 trips.
double estimateWork(Operation *op);

/// An index as a multiple of the loop's counter, and the rest.
std::pair<int64_t, Linear> splitIndex(scf::ForOp loop, Value index);
/// Whether all that the sum needs is defined outside the loop.
bool isKnownBefore(scf::ForOp loop, const Linear &sum);
/// The index in the first iteration, if its rest is known before the loop.
Value emitFirstIndex(Emitter &emit, scf::ForOp loop, Value index,
                     const IRMapping &mapping = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LOOPS_H
