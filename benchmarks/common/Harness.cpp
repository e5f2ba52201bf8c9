//===- Harness.cpp - Checking and timing a suite --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Harness.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <sstream>

using namespace bench;

/// A median is of at least this many runs, and of more if they are short.
constexpr size_t minSamples = 9;
constexpr double minMicroseconds = 50e3;

static std::vector<std::string> split(const std::string &text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');)
    parts.push_back(part);
  return parts;
}

Options bench::parseOptions(int argc, char **argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    std::string flag = argv[i];
    if (flag == "--compare" || flag == "--end-to-end") {
      options.mode = flag;
    } else if (flag.rfind("--run=", 0) == 0) {
      options.columns = split(flag.substr(6));
    } else if (flag.rfind("--only=", 0) == 0) {
      options.only = split(flag.substr(7));
    } else {
      std::fprintf(
          stderr,
          "usage: %s [--compare | --end-to-end] "
          "[--run=A,B] [--only=NAME,...]\n"
          "  (no mode)     median time of a repetition, with the data "
          "resident\n"
          "  --end-to-end  median time of all repetitions, with the transfers\n"
          "  --compare     compare every element with OpenMP's, on random "
          "inputs\n"
          "  --run         cuda, cuda-vector, openmp, offload or emulated;\n"
          "                ratios are to the first\n",
          argv[0]);
      std::exit(flag != "--help");
    }
  }
  if (options.columns.empty() && options.mode == "--compare")
    options.columns = {"offload"};
  const char *device = std::getenv("OFFLOAD_DEVICE");
  bool onGpu = device ? std::string(device).rfind("cuda", 0) == 0
                      : describeGpu() != "none";
  if (options.columns.empty())
    options.columns = {onGpu ? "cuda" : "openmp", "offload"};
  return options;
}

static std::unique_ptr<Runner> openRunner(const std::string &column) {
  bool isCuda = column == "cuda" || column == "cuda-vector";
  std::unique_ptr<Runner> runner = isCuda ? createCuda(column.substr(4))
                                   : column == "openmp" ? createOpenMP()
                                                        : loadOffload(column);
  if (!runner && isCuda)
    std::fprintf(stderr,
                 "the CUDA baseline needs nvcc at build time, and a GPU\n");
  if (!runner)
    std::exit(1);
  return runner;
}

static double get(Array &array, int64_t i) {
  return array.elementBytes == 4 ? array.as<float>()[i] : array.as<double>()[i];
}

static void randomize(Problem &problem) {
  std::mt19937_64 engine(problem.name.size());
  std::uniform_real_distribution<double> values(-0.9, 0.9);
  for (Array &array : problem.arrays) {
    for (int64_t i = 0; i < array.size(); ++i) {
      if (array.elementBytes == 4)
        array.as<float>()[i] = float(values(engine));
      else
        array.as<double>()[i] = values(engine);
    }
  }
}

static bool compare(Problem problem, Runner &runner,
                    const std::string &column) {
  randomize(problem);
  Problem expected = problem;
  createOpenMP()->run(expected, 2);
  if (column.rfind("cuda", 0) == 0)
    runner.upload(problem);
  runner.run(problem, 2);
  if (column.rfind("cuda", 0) == 0)
    runner.download(problem);
  int64_t wrong = 0, count = 0;
  for (size_t k = 0; k < problem.arrays.size(); ++k) {
    Array &array = problem.arrays[k];
    // Where a quotient's divisor nearly cancels, one FMA moves many bits. A sum
    // of many terms depends on their order.
    double tolerance =
        (array.elementBytes == 4 ? 1e-4 : 1e-9) * (array.size() == 1 ? 100 : 1);
    for (int64_t i = 0; i < array.size(); ++i, ++count) {
      double want = get(expected.arrays[k], i), scale = std::abs(want);
      double allowed = tolerance * (1 + scale) *
                       (array.size() == 1 ? 1 : std::clamp(scale, 1.0, 1e6));
      wrong += !(std::abs(get(array, i) - want) <= allowed);
    }
  }
  std::printf("%s %s: %lld of %lld elements differ\n", problem.name.c_str(),
              column.c_str(), (long long)wrong, (long long)count);
  return wrong == 0;
}

template <typename Action>
static double medianMicroseconds(Action action) {
  std::vector<double> times;
  // The first runs load code and build graphs.
  for (int i = 0; i < 3; ++i)
    action();
  for (double total = 0; times.size() < minSamples || total < minMicroseconds;
       total += times.back()) {
    auto start = std::chrono::steady_clock::now();
    action();
    times.push_back(std::chrono::duration<double, std::micro>(
                        std::chrono::steady_clock::now() - start)
                        .count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

static double measure(Problem &problem, Runner &runner, bool endToEnd,
                      bool byHand) {
  if (endToEnd)
    return medianMicroseconds([&] {
      if (byHand)
        runner.upload(problem);
      runner.run(problem, problem.reps);
      if (byHand)
        runner.download(problem);
    });
  runner.upload(problem);
  double time = medianMicroseconds([&] { runner.run(problem, problem.reps); });
  runner.download(problem);
  return time / double(problem.reps);
}

int bench::runSuite(const Suite &suite, const Options &options) {
  std::vector<std::unique_ptr<Runner>> runners;
  runners.reserve(options.columns.size());
  for (const std::string &column : options.columns)
    runners.push_back(openRunner(column));
  bool endToEnd = options.mode == "--end-to-end",
       compares = options.mode == "--compare";
  if (!compares) {
    std::printf(
        "GPU: %s. Microseconds, and the ratio to the first column.\n%-18s %9s",
        describeGpu().c_str(), "", "MB");
    for (const std::string &column : options.columns)
      std::printf(" %17s", column.c_str());
    std::printf("\n");
  }

  bool passed = true;
  std::vector<std::pair<double, int>> logSums(runners.size());
  for (const auto &[title, make] : suite) {
    if (!options.only.empty() &&
        std::none_of(options.only.begin(), options.only.end(),
                     [&title = title](const std::string &prefix) {
                       return title.rfind(prefix, 0) == 0;
                     }))
      continue;
    bool isTransfer = title.rfind("transfer", 0) == 0;
    if (isTransfer && !endToEnd)
      continue;
    Problem problem = make();
    if (!compares)
      std::printf("%-18s %9.2f", title.c_str(), problem.traffic / 1e6);
    double first = 0;
    for (size_t i = 0; i < runners.size(); ++i) {
      const std::string &column = options.columns[i];
      if (!runners[i]->canRun(problem)) {
        std::printf(compares ? "" : "                 -");
      } else if (compares) {
        passed &= compare(problem, *runners[i], column);
      } else {
        double time = measure(problem, *runners[i], endToEnd,
                              isTransfer || column.rfind("cuda", 0) == 0);
        first = first == 0 ? time : first;
        logSums[i] = {logSums[i].first + std::log(time / first),
                      logSums[i].second + 1};
        std::printf(" %10.2f %6.3f", time, time / first);
      }
    }
    std::printf(compares ? "" : "\n");
    std::fflush(stdout);
  }
  if (compares)
    return passed ? 0 : 1;
  std::printf("%-28s", "geometric mean");
  for (auto [sum, count] : logSums)
    std::printf(" %17.3f", std::exp(sum / count));
  std::printf("\n");
  return 0;
}
