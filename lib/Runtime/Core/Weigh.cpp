//===- Weigh.cpp - Whether a GPU pays for its transfers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Weigh.h"

#include <algorithm>
#include <sched.h>

static double countCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}

bool offloadrt::isSoonerOnCpu(const Load &load) {
  static const double cores = countCores();
  auto work = double(load.work), bytes = double(load.bytes);
  // In nanoseconds. One thread of a GPU is slow, but it has very many.
  constexpr double gpuStart = 20'000, gpuBytes = 30, gpuIteration = 0.005,
                   gpuLatency = 40;
  constexpr double coreBytes = 8, cpuBytes = 60, coreIteration = 0.5;
  return bytes / std::min(coreBytes * cores, cpuBytes) +
             work * coreIteration / cores <
         gpuStart + bytes / gpuBytes + work * gpuIteration +
             double(load.longest) * gpuLatency;
}
