//===- Team.h - The threads that run CPU kernels ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_HOST_TEAM_H
#define OFFLOAD_LIB_RUNTIME_HOST_TEAM_H

#include "ABI/ABI.h"

namespace offloadrt {

/// Runs a launch's ranges on threads of our own, since a second OpenMP runtime
/// in a process can end it. While they serve one caller, another works alone.
/// It runs within `catchSignals`, which gets any thread's signal.
abi::Team runOnTeam;

/// How many threads it has, or will have. It starts none.
int countTeamThreads();

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_HOST_TEAM_H
