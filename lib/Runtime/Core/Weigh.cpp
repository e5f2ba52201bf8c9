//===- Weigh.cpp - Whether a GPU pays for its transfers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Platform.h"
#include "Runtime/Host/Team.h"

#include <algorithm>

using namespace offloadrt;

/// Whether the CPU's threads would be done before a GPU that has no data yet.
/// It takes the operands of `offload.weigh`.
static bool isSoonerOnCpu(double work, double longest, double bytes) {
  static const double cores = countTeamThreads();
  // In nanoseconds. One thread of a GPU is slow, but it has very many.
  constexpr double gpuStart = 20'000, gpuBytes = 30, gpuIteration = 0.005,
                   gpuLatency = 40;
  constexpr double coreBytes = 8, cpuBytes = 60, coreIteration = 0.5;
  return bytes / std::min(coreBytes * cores, cpuBytes) +
             work * coreIteration / cores <
         gpuStart + bytes / gpuBytes + work * gpuIteration +
             longest * gpuLatency;
}

void offloadRtWeigh(const abi::Call *call, int64_t index, uint64_t *words) {
  bool leaves = false;
  if (!hasFailed() &&
      isSoonerOnCpu(double(words[0]), double(words[1]), double(words[2])))
    guard(call->location,
          [&] { leaves = Platform::get().mayLeaveGpu(*call->module); });
  if (leaves) {
    offloadRtLocate(call, index, words);
    leaves = !words[0];
  }
  words[0] = uint64_t(leaves ? abi::hostDevice : abi::usualDevice);
}
