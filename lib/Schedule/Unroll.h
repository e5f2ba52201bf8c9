//===- Unroll.h - Short loops as straight code ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_UNROLL_H
#define OFFLOAD_SCHEDULE_UNROLL_H

#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// The loops, with those within them, that must be unrolled before the arrays
/// which they index can live in registers. None if they would make too much
/// code.
SmallVector<scf::ForOp> findLoopsOverAllocas(KernelOp kernel);

/// Short loops that load from a region and store to it, at their counter.
SmallVector<scf::ForOp> findShortUpdates(KernelOp kernel);

/// Other short bodies that store to a region and load from one, at their
/// counter.
SmallVector<scf::ForOp> findLongUpdates(KernelOp kernel);

/// Puts a loop before this one, whose body runs `count` of the iterations, and
/// leaves it the rest. Its step is 1.
scf::ForOp unrollBefore(scf::ForOp loop, int64_t count);

/// Asks LLVM to unroll the loop completely, once it knows its trips.
void unrollLater(scf::ForOp loop);

/// Asks that for each short innermost loop of straight code. LLVM would leave
/// the body of several items rolled, and they would then share fewer loads.
void unrollShortLoops(KernelOp kernel);

/// Unrolls the short loops that take integers from a constant table by their
/// counter, such as a lattice's directions, and puts in those integers.
void unrollTableLoops(KernelOp kernel, const SymbolTable &symbols);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_UNROLL_H
