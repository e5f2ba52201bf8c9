//===- Problem.h - A benchmark's data ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_COMMON_PROBLEM_H
#define OFFLOAD_BENCHMARKS_COMMON_PROBLEM_H

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// What a careful programmer would copy.
enum class Role : uint8_t { In, Out, InOut };

struct Array {
  Role role;
  std::vector<int64_t> shape;
  int elementBytes;
  std::vector<char> bytes = {};

  int64_t size() const { return int64_t(bytes.size()) / elementBytes; }
  template <typename T>
  T *as() {
    return reinterpret_cast<T *>(bytes.data());
  }
};

struct Problem {
  /// The name of the function that runs it, in every implementation.
  std::string name;
  int64_t reps;
  std::vector<Array> arrays = {};
  std::vector<double> scalars = {};
  std::vector<int64_t> sizes = {};
  /// The least that one repetition moves through the device's memory.
  double traffic = 0;

  template <typename T>
  void add(Role role, const std::vector<int64_t> &shape,
           const std::function<T(int64_t)> &fill) {
    Array array{role, shape, sizeof(T)};
    int64_t count = 1;
    for (int64_t size : shape)
      count *= size;
    array.bytes.resize(count * sizeof(T));
    for (int64_t i = 0; i < count; ++i)
      array.as<T>()[i] = fill(i);
    arrays.push_back(std::move(array));
  }
};

/// A title, and what makes the problem.
using Suite = std::vector<std::pair<std::string, std::function<Problem()>>>;

/// A baseline's view of a problem, with its arrays in the device's memory.
struct Arguments {
  void *const *arrays;
  const double *scalars;
  const int64_t *sizes;

  template <typename T = double>
  T *get(int index) const {
    return static_cast<T *>(arrays[index]);
  }
};

/// Each queues one repetition.
using Baselines = std::map<std::string, std::function<void(const Arguments &)>>;

} // namespace bench

#endif // OFFLOAD_BENCHMARKS_COMMON_PROBLEM_H
