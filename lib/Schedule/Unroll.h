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

/// Asks LLVM to unroll the loop completely, once it knows its trips.
void unrollLater(scf::ForOp loop);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_UNROLL_H
