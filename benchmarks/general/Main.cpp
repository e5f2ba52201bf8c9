//===- Main.cpp - Kernels from outside RAJAPerf ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Harness.h"

#include <cstdio>

using namespace bench;

/// The checks use sizes that are small, and that no block or vector divides.
static bool small;

template <typename T>
static Problem
make(const std::string &name, int64_t reps,
     const std::vector<std::pair<Role, std::vector<int64_t>>> &arrays) {
  Problem problem{name, reps};
  for (const auto &[role, shape] : arrays) {
    problem.add<T>(role, shape,
                   [](int64_t i) { return T(i * 7919 % 1009) / 1009; });
    problem.traffic += double(problem.arrays.back().bytes.size()) *
                       (role == Role::InOut ? 2 : 1);
  }
  problem.sizes = arrays[0].second;
  return problem;
}

template <typename T>
static void addStream(Suite &suite, const std::string &type) {
  int64_t n = small ? 100'003 : 1 << 25;
  for (std::string name : {"copy", "mul", "add", "triad", "dot"}) {
    std::vector<std::pair<Role, std::vector<int64_t>>> arrays(
        name == "copy" || name == "mul" ? 1 : 2, {Role::In, {n}});
    arrays.push_back(name == "dot"
                         ? std::pair(Role::InOut, std::vector<int64_t>())
                         : std::pair(Role::Out, std::vector{n}));
    name.append("_").append(type);
    suite.emplace_back(name, [=] { return make<T>(name, 50, arrays); });
  }
}

static Problem makeGrids(const char *name, int count, int rank, int64_t side,
                         int passes) {
  Problem problem = make<double>(
      name, 20, {size_t(count), {Role::InOut, std::vector(rank, side)}});
  problem.traffic = double(problem.arrays[0].bytes.size()) * passes;
  return problem;
}

int main(int argc, char **argv) {
  Options options = parseOptions(argc, argv);
  small = options.mode == "--compare";
  int64_t side = small ? 203 : 4096, wide = small ? 204 : 8192;
  Suite suite;
  addStream<float>(suite, "f32");
  addStream<double>(suite, "f64");
  auto add = [&](const std::string &title, auto problem) {
    suite.emplace_back(title, problem);
  };
  add("sum", [] {
    return make<float>(
        "sum", 20,
        {{Role::In, {small ? 100'003 : 1 << 28}}, {Role::InOut, {}}});
  });
  add("jacobi2d", [=] { return makeGrids("jacobi2d", 2, 2, side, 4); });
  add("heat3d", [] { return makeGrids("heat3d", 2, 3, small ? 38 : 256, 4); });
  add("fdtd2d", [=] { return makeGrids("fdtd2d", 3, 2, side, 10); });
  add("matvec", [=] {
    return make<float>(
        "matvec", 10,
        {{Role::In, {wide, wide}}, {Role::In, {wide}}, {Role::Out, {wide}}});
  });
  add("transpose", [=] {
    return make<float>("transpose", 20,
                       {{Role::In, {wide, wide}}, {Role::Out, {wide, wide}}});
  });
  add("tiny", [] { return make<float>("tiny", 6000, {{Role::InOut, {32}}}); });
  if (!small) {
    add("tenfold_triad_f32", [] {
      std::vector<int64_t> shape = {int64_t(10) << 25};
      return make<float>(
          "triad_f32", 10,
          {{Role::In, shape}, {Role::In, shape}, {Role::Out, shape}});
    });
    add("tenfold_jacobi2d",
        [] { return makeGrids("jacobi2d", 2, 2, 12953, 4); });
  }
  for (int64_t kib : {4, 16, 64, 256, 512, 1024, 2048, 8192, 32768, 262144})
    for (Role role : {Role::In, Role::Out})
      add((role == Role::In ? "transfer_to_" : "transfer_back_") +
              std::to_string(kib) + "K",
          [=] {
            // `tiny` writes the array, so that there is something to copy back.
            return make<float>("tiny", role == Role::Out,
                               {{role, {kib * 256}}});
          });
  return runSuite(suite, options);
}
