//===- Remainders.h - Periodic indices without division ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_REMAINDERS_H
#define OFFLOAD_SCHEDULE_REMAINDERS_H

#include "Analysis/Kernels.h"

namespace mlir::offload {

/// Skips the division of a remainder whose dividend is already in range, as a
/// periodic index is everywhere but at an edge.
void shortenRemainders(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_REMAINDERS_H
