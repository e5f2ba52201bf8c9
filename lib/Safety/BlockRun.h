//===- BlockRun.h - Trying every thread of a block --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_BLOCKRUN_H
#define OFFLOAD_LIB_SAFETY_BLOCKRUN_H

#include "Safety/Touches.h"

namespace mlir::offload {

/// Two threads that may meet, by their numbers.
struct Meeting {
  int64_t earlier, later;
  /// Whether both indices were known.
  bool isExact;
};

/// By the earlier access and the later.
using Meetings = DenseMap<std::pair<const Touch *, const Touch *>, Meeting>;

/// Runs the integer arithmetic and the control flow of a kernel that states its
/// block, for all threads at once. That follows any loop or index that depends
/// on thread ids alone; what depends on more may be anything. Gives the
/// accesses that may race, or nothing if the run would take long.
std::optional<Meetings> findMeetings(KernelOp kernel, Touches &touches);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_BLOCKRUN_H
