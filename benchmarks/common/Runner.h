//===- Runner.h - One way to run the problems -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_COMMON_RUNNER_H
#define OFFLOAD_BENCHMARKS_COMMON_RUNNER_H

#include "common/Problem.h"

#include <memory>

namespace bench {

class Runner {
public:
  virtual ~Runner() = default;
  virtual bool canRun(const Problem &) const { return true; }
  /// Move the arrays as their roles say. Ours also runs without these.
  virtual void upload(Problem &problem) = 0;
  virtual void download(Problem &problem) = 0;
  /// Returns when the repetitions have finished.
  virtual void run(Problem &problem, int64_t reps) = 0;
};

/// The suite's kernels in the dialect, as the build compiled `variant` of them.
/// Null, with a message, if that library cannot be loaded.
std::unique_ptr<Runner> loadOffload(const std::string &variant);
std::unique_ptr<Runner> createOpenMP();
/// Null if the build had no nvcc, or the machine has no GPU. A problem's name
/// with `suffix` names its baseline.
std::unique_ptr<Runner> createCuda(const std::string &suffix = "");
std::string describeGpu();

/// general/Baselines.cpp defines these.
Baselines getOpenMPBaselines();
Baselines getCudaBaselines();

} // namespace bench

#endif // OFFLOAD_BENCHMARKS_COMMON_RUNNER_H
