//===- Runner.cpp - Our kernels, and OpenMP's -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Runner.h"

#include <array>
#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <map>
#include <tuple>

using namespace bench;

/// A memref as MLIR's C interface takes it.
static std::vector<int64_t> describe(const void *data,
                                     const std::vector<int64_t> &shape) {
  std::vector<int64_t> words = {int64_t(data), int64_t(data), 0};
  words.insert(words.end(), shape.begin(), shape.end());
  words.resize(3 + 2 * shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    words[1 + shape.size() + dim] =
        words[2 + shape.size() + dim] * shape[dim - 1];
  return words;
}

namespace {

class OffloadRunner : public Runner {
public:
  explicit OffloadRunner(void *library) : library(library) {}

  bool canRun(const Problem &problem) const override {
    return find(problem.name);
  }

  void upload(Problem &problem) override {
    for (Array &array : problem.arrays)
      transfer(array.role == Role::Out ? reserve : copyTo, array);
  }

  void download(Problem &problem) override {
    for (Array &array : problem.arrays)
      transfer(array.role == Role::In ? discard : copyFrom, array);
  }

  void run(Problem &problem, int64_t reps) override {
    std::vector<std::vector<int64_t>> memrefs = {
        describe(problem.scalars.data(), {int64_t(problem.scalars.size())}),
        describe(problem.sizes.data(), {int64_t(problem.sizes.size())})};
    for (Array &array : problem.arrays)
      memrefs.push_back(describe(array.bytes.data(), array.shape));
    // The C calling convention lets a function ignore trailing arguments.
    std::array<int64_t *, 20> pointers = {};
    for (size_t i = 0; i < memrefs.size(); ++i)
      pointers.at(i) = memrefs[i].data();
    void *&function = functions[problem.name];
    if (!function)
      function = find(problem.name);
    std::apply(
        [&](auto... all) {
          reinterpret_cast<void (*)(int64_t, decltype(all)...)>(function)(
              reps, all...);
        },
        pointers);
    reinterpret_cast<void (*)()>(wait)();
  }

private:
  void *find(const std::string &name) const {
    return dlsym(library, ("_mlir_ciface_" + name).c_str());
  }

  static void transfer(void *function, Array &array) {
    auto address = int64_t(array.bytes.data());
    int64_t memref[] = {address, address, 0, int64_t(array.bytes.size()), 1};
    reinterpret_cast<void (*)(int64_t *)>(function)(memref);
  }

  void *library;
  // Looking these up costs a tenth as much as a small copy.
  void *reserve = find("reserve"), *copyTo = find("copy_to"),
       *discard = find("discard"), *copyFrom = find("copy_from"),
       *wait = find("wait");
  std::map<std::string, void *> functions;
};

class OpenMPRunner : public Runner {
public:
  bool canRun(const Problem &problem) const override {
    return baselines.count(problem.name);
  }
  void upload(Problem &) override {}
  void download(Problem &) override {}

  void run(Problem &problem, int64_t reps) override {
    std::vector<void *> arrays;
    arrays.reserve(problem.arrays.size());
    for (Array &array : problem.arrays)
      arrays.push_back(array.bytes.data());
    const auto &baseline = baselines.at(problem.name);
    for (int64_t rep = 0; rep < reps; ++rep)
      baseline({arrays.data(), problem.scalars.data(), problem.sizes.data()});
  }

private:
  Baselines baselines = getOpenMPBaselines();
};

} // namespace

std::unique_ptr<Runner> bench::loadOffload(const std::string &variant) {
  std::filesystem::path path =
      std::filesystem::canonical("/proc/self/exe").parent_path() /
      "../lib/benchmarks" / ("general-" + variant + ".so");
  if (void *library = dlopen(path.c_str(), RTLD_NOW))
    return std::make_unique<OffloadRunner>(library);
  std::fprintf(stderr, "cannot load the variant '%s': %s\n", variant.c_str(),
               dlerror());
  return nullptr;
}

std::unique_ptr<Runner> bench::createOpenMP() {
  return std::make_unique<OpenMPRunner>();
}

#ifndef BENCH_HAS_CUDA
std::unique_ptr<Runner> bench::createCuda(const std::string &) {
  return nullptr;
}
std::string bench::describeGpu() { return "none"; }
#endif
