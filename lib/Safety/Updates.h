//===- Updates.h - Updates of keyed reductions ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_UPDATES_H
#define OFFLOAD_LIB_SAFETY_UPDATES_H

#include "Analysis/Combiners.h"

namespace mlir::offload {

class Inliner;

/// Makes a function one block without calls. Refuses one that has effects, and
/// calls it the `role`.
LogicalResult preparePure(func::FuncOp function, StringRef role,
                          Inliner &inliner, SymbolTable &symbols);

/// Does so for the function of each `combine` region, which must fit it.
LogicalResult prepareCombiners(KernelOp kernel, Inliner &inliner,
                               SymbolTable &symbols);

/// Refuses a kernel that does more than update a reduction that is too large
/// for each thread to have a copy.
LogicalResult checkUpdates(KernelOp kernel);

/// Has the updates of such reductions, and of others that have keys, go to
/// their regions. Gives the regions that then need no accumulators.
DenseSet<Value> lowerUpdates(KernelOp kernel);

/// Has launches use atomics instead, where the keys are so many that the order
/// of updates may vary.
void addAtomicVersions(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_UPDATES_H
