//===- Harness.h - Checking and timing a suite ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_COMMON_HARNESS_H
#define OFFLOAD_BENCHMARKS_COMMON_HARNESS_H

#include "common/Runner.h"

namespace bench {

struct Options {
  /// `--compare`, `--end-to-end`, or empty for resident timings.
  std::string mode;
  /// Our variants and baselines to run: the columns of a table.
  std::vector<std::string> columns;
  /// If not empty, only the problems whose names start with one of these.
  std::vector<std::string> only;
};

/// Exits with a usage message if the arguments make no sense.
Options parseOptions(int argc, char **argv);

/// Does what the options ask. Returns the exit status.
int runSuite(const Suite &suite, const Options &options);

} // namespace bench

#endif // OFFLOAD_BENCHMARKS_COMMON_HARNESS_H
