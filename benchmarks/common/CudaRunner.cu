//===- CudaRunner.cu - The CUDA baselines ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Runner.h"

#include <cstdio>

using namespace bench;

static void check(cudaError_t result) {
  if (result == cudaSuccess)
    return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

namespace {
class CudaRunner : public Runner {
public:
  explicit CudaRunner(std::string suffix) : suffix(std::move(suffix)) {}
  ~CudaRunner() override { release(); }

  bool canRun(const Problem &problem) const override {
    return baselines.count(problem.name + suffix);
  }

  void upload(Problem &problem) override {
    // Buffers are kept, so that no timing includes cudaMalloc.
    std::vector<size_t> needed;
    for (Array &array : problem.arrays)
      needed.push_back(array.bytes.size());
    bool isNew = needed != sizes;
    if (isNew) {
      release();
      for (size_t bytes : sizes = needed)
        check(cudaMalloc(&arrays.emplace_back(), bytes));
    }
    for (size_t i = 0; i < arrays.size(); ++i)
      if (Array &array = problem.arrays[i]; isNew || array.role != Role::Out)
        check(cudaMemcpy(arrays[i], array.bytes.data(), sizes[i],
                         cudaMemcpyHostToDevice));
  }

  void download(Problem &problem) override {
    for (size_t i = 0; i < arrays.size(); ++i)
      if (Array &array = problem.arrays[i]; array.role != Role::In)
        check(cudaMemcpy(array.bytes.data(), arrays[i], sizes[i],
                         cudaMemcpyDeviceToHost));
  }

  void run(Problem &problem, int64_t reps) override {
    const auto &baseline = baselines.at(problem.name + suffix);
    for (int64_t rep = 0; rep < reps; ++rep)
      baseline({arrays.data(), problem.scalars.data(), problem.sizes.data()});
    check(cudaGetLastError());
    check(cudaStreamSynchronize(nullptr));
  }

private:
  void release() {
    for (void *array : arrays)
      check(cudaFree(array));
    arrays.clear();
  }

  std::string suffix;
  Baselines baselines = getCudaBaselines();
  std::vector<void *> arrays;
  std::vector<size_t> sizes;
};
} // namespace

std::string bench::describeGpu() {
  cudaDeviceProp properties;
  return cudaGetDeviceProperties(&properties, 0) == cudaSuccess
             ? properties.name
             : "none";
}

std::unique_ptr<Runner> bench::createCuda(const std::string &suffix) {
  return describeGpu() == "none" ? nullptr
                                 : std::make_unique<CudaRunner>(suffix);
}
