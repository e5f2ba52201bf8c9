// Baselines that only CUDA has: reductions, and 16-byte accesses. The vector
// forms need a size that is a multiple of four.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma once

#include "common/Loops.h"

#include <cub/cub.cuh>

namespace bench {

template <typename T, int count>
struct alignas(sizeof(T) * count) Pack {
  T lanes[count];
};

template <typename T, int inputs, bool scales>
void streamByVectors(const Arguments &args) {
  constexpr int count = 16 / sizeof(T);
  using Vector = Pack<T, count>;
  const Vector *a = args.get<Vector>(0), *b = args.get<Vector>(inputs - 1);
  Vector *c = args.get<Vector>(inputs);
  forEach(
      args.sizes[0] / count, BODY(int64_t i) {
        Vector first = a[i], last = b[i];
        for (int k = 0; k < count; ++k) {
          T scaled = scales ? T(0.4) * last.lanes[k] : last.lanes[k];
          last.lanes[k] = inputs == 2 ? first.lanes[k] + scaled : scaled;
        }
        c[i] = last;
      });
}

template <typename T, int count>
__global__ void dotKernel(const Pack<T, count> *a, const Pack<T, count> *b,
                          T *result, int64_t n) {
  T own = 0;
  for (int64_t i = blockIdx.x * 1024 + threadIdx.x; i < n;
       i += gridDim.x * 1024) {
    Pack<T, count> x = a[i], y = b[i];
    for (int k = 0; k < count; ++k)
      own += x.lanes[k] * y.lanes[k];
  }
  using Reduce = cub::BlockReduce<T, 1024>;
  __shared__ typename Reduce::TempStorage storage;
  T total = Reduce(storage).Sum(own);
  if (threadIdx.x == 0)
    atomicAdd(result, total);
}

/// Four blocks for each multiprocessor, as BabelStream has.
template <typename T, int count>
void dot(const Arguments &args) {
  static int multiprocessors = [] {
    int number = 0;
    cudaDeviceGetAttribute(&number, cudaDevAttrMultiProcessorCount, 0);
    return number;
  }();
  dotKernel<<<4 * multiprocessors, 1024>>>(
      args.get<Pack<T, count>>(0), args.get<Pack<T, count>>(1), args.get<T>(2),
      args.sizes[0] / count);
}

inline void sum(const Arguments &args) {
  static size_t bytes = 1 << 20;
  static void *scratch = [] {
    void *memory = nullptr;
    cudaMalloc(&memory, bytes);
    return memory;
  }();
  cub::DeviceReduce::Sum(scratch, bytes, args.get<float>(0), args.get<float>(1),
                         int(args.sizes[0]));
}

} // namespace bench
