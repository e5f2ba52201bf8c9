//===- Main.cpp - Seven kernels of LLNL's RAJAPerf ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The inputs, the checksum and the repetitions are RAJAPerf's. The checksums
// are those that its CUDA variant printed on an H100, as published in the
// repository ZuseZ4/rust_perf.

#include "common/Harness.h"

#include <cmath>
#include <cstdio>

using namespace bench;

constexpr int64_t n = 1'000'000;

namespace {
/// The scale alternates with each array or scalar that is made.
struct Maker : Problem {
  Maker(const char *name, int64_t reps, double published)
      : Problem{name, reps} {
    this->published = published;
  }

  double nextScale() { return ++made % 2 ? 0.2 : 0.1; }
  static double rampAt(int64_t i) {
    return (double(i) + 1.1) / (double(i) + 1.12345);
  }

  void ramp(const std::vector<int64_t> &shape, Role role = Role::In) {
    add<double>(role, shape,
                [scale = nextScale()](int64_t i) { return scale * rampAt(i); });
  }
  void output(const std::vector<int64_t> &shape, Role role) {
    nextScale();
    summed.push_back(int(arrays.size()));
    add<double>(role, shape, [](int64_t) { return 0; });
  }
  void fourScalars() {
    for (int i = 0; i < 4; ++i)
      scalars.push_back(nextScale() * rampAt(0));
  }
  /// One coordinate of the nodes of a mesh.
  void coordinate(int64_t count, int64_t side, int64_t stride, double step) {
    add<double>(Role::In, {count},
                [=](int64_t i) { return double(i / stride % side) * step; });
  }
  /// The zones inside a halo that is two deep.
  void interior(int64_t side, int rank) {
    int64_t inner = side - 4,
            count = rank == 2 ? inner * inner : inner * inner * inner;
    add<int64_t>(Role::In, {count}, [=](int64_t i) {
      int64_t zone = 0;
      for (int64_t axis = 0, stride = 1; axis < rank;
           ++axis, stride *= side, i /= inner)
        zone += (i % inner + 2) * stride;
      return zone;
    });
    sizes = {side, count};
  }

  int made = 0;
};
} // namespace

static Problem delDotVec2d() {
  Maker make("del_dot_vec_2d", 100, 12406.856982094239);
  constexpr int64_t side = 1004, nodes = side * side;
  make.interior(side, 2);
  make.coordinate(nodes, side, 1, 0.2);
  make.coordinate(nodes, side, side, 0.1);
  make.made = 3;
  make.ramp({nodes});
  make.ramp({nodes});
  make.output({nodes}, Role::InOut);
  make.traffic = 6 * 8 * n;
  return make;
}

static Problem energy() {
  Maker make("energy", 130, 97909.139016534247);
  for (int i = 0; i < 15; ++i)
    i == 0 || i == 5 ? make.output({n}, Role::Out) : make.ramp({n});
  make.fourScalars();
  make.sizes = {n};
  // With these inputs six of the arrays are behind branches that are not taken.
  make.traffic = 9 * 8 * n;
  return make;
}

static Problem fir() {
  Maker make("fir", 160, 1606185.9025064281);
  make.add<double>(Role::In, {16}, [](int64_t j) { return j % 5 ? -1 : 3; });
  std::srand(4793);
  make.add<double>(Role::In, {n + 15},
                   [](int64_t) { return std::rand() / 2147483647.0; });
  make.output({n}, Role::Out);
  make.sizes = {n};
  make.traffic = 2 * 8 * n;
  return make;
}

static Problem ltimes() {
  Maker make("ltimes", 50, 24980980.280697551);
  constexpr int64_t z = 488, g = 32, m = 25, d = 64;
  make.output({z, g, m}, Role::InOut);
  make.ramp({m, d});
  make.ramp({z, g, d});
  make.sizes = {z, g, m, d};
  make.traffic = 8 * z * g * (2 * m + d);
  return make;
}

static Problem matvec3dStencil() {
  Maker make("matvec_3d_stencil", 100, 409996.67704533503);
  constexpr int64_t side = 104, nodes = side * side * side;
  make.interior(side, 3);
  make.output({nodes}, Role::InOut);
  make.ramp({nodes});
  make.add<double>(Role::In, {14, nodes}, [](int64_t i) {
    return (i / nodes % 2 ? 0.1 : 0.2) * Maker::rampAt(i % nodes);
  });
  make.sizes.push_back(nodes);
  make.traffic = 17 * 8 * n;
  return make;
}

static Problem pressure() {
  Maker make("pressure", 700, 97909.139016534247);
  make.ramp({n});
  make.ramp({n}, Role::Out);
  make.output({n}, Role::Out);
  make.ramp({n});
  make.ramp({n});
  make.fourScalars();
  make.sizes = {n};
  make.traffic = 5 * 8 * n;
  return make;
}

static Problem vol3d() {
  Maker make("vol3d", 100, 25748.629110422270);
  constexpr int64_t side = 104, nodes = side * side * side,
                    first = side * side + side + 1;
  make.coordinate(nodes, side, 1, 0.3);
  make.coordinate(nodes, side, side, 0.2);
  make.coordinate(nodes, side, side * side, 0.1);
  make.output({nodes}, Role::Out);
  make.sizes = {side, first, 101 * first + 1};
  make.traffic = 4 * 8 * (101 * first + 1);
  return make;
}

static double checksum(Problem &problem) {
  long double sum = 0;
  for (int index : problem.summed) {
    Array &array = problem.arrays[index];
    for (int64_t i = 0; i < array.size(); ++i) {
      double value = array.as<double>()[i];
      long double turns =
          ((long double)i + (value >= 0 ? 1 : 0.5)) * (long double)(1 / M_PI);
      sum += (turns - std::floor(turns) + 0.5) * std::abs(value);
    }
  }
  return double(sum);
}

static int check(const Suite &suite, const Options &options) {
  int status = 0;
  for (const std::string &column : options.columns) {
    std::unique_ptr<Runner> runner = openRunner("rajaperf", column);
    bool byHand = options.resident || column == "cuda";
    for (auto [name, make] : suite) {
      Problem problem = make();
      if (byHand)
        runner->upload(problem);
      runner->run(problem, problem.reps);
      if (byHand)
        runner->download(problem);
      for (char &c : name)
        c = char(std::toupper(c));
      double found = checksum(problem);
      std::printf("%s %#.17g\n", name.c_str(), found);
      if (std::abs(found - problem.published) <= 1e-10 * problem.published)
        continue;
      std::fprintf(stderr, "%s should be %.17g\n", name.c_str(),
                   problem.published);
      status = 1;
    }
  }
  return status;
}

int main(int argc, char **argv) {
  Suite suite = {{"del_dot_vec_2d", delDotVec2d},
                 {"energy", energy},
                 {"fir", fir},
                 {"ltimes", ltimes},
                 {"matvec_3d_stencil", matvec3dStencil},
                 {"pressure", pressure},
                 {"vol3d", vol3d}};
  Options options = parseOptions(argc, argv);
  return options.mode == "--check" ? check(suite, options)
                                   : runSuite("rajaperf", suite, options);
}
