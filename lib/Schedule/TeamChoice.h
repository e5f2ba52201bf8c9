//===- TeamChoice.h - The teams that suit a kernel --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMCHOICE_H
#define OFFLOAD_SCHEDULE_TEAMCHOICE_H

#include "Dialect/Marks.h"
#include "Target/Target.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

struct TeamChoice {
  /// Null if teams would not help, or if there is an obstacle.
  TeamAttr step = {};
  int64_t occupancy = 0;
  StringRef obstacle = {};
  /// If not null, they pay only for long loops, whose lengths this gives.
  TeamsAttr lengths = {};
  /// Whether most lanes would idle, or repeat the others, in some loop.
  bool isWasteful = false;
};

TeamChoice chooseTeams(KernelOp kernel, const Hardware &hardware);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMCHOICE_H
