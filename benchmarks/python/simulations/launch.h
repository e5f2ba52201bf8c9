//===- launch.h - How the twins launch --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Without nvcc, a launch is a loop, so that a test can check the twins' logic.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__

constexpr int blockSize = 256;

__device__ inline int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, int threads, Arguments... arguments) {
  kernel<<<(threads + blockSize - 1) / blockSize, blockSize>>>(arguments...);
}

/// Every thread of the block calls this, and one of them updates the total.
__device__ inline void addUp(double *total, double term) {
  __shared__ double sums[blockSize / 32];
  for (int gap = 16; gap; gap /= 2)
    term += __shfl_down_sync(~0u, term, gap);
  if (threadIdx.x % 32 == 0)
    sums[threadIdx.x / 32] = term;
  __syncthreads();
  if (threadIdx.x)
    return;
  for (int warp = 1; warp < blockSize / 32; ++warp)
    term += sums[warp];
  atomicAdd(total, term);
}

inline void clear(void *to, size_t bytes, int byte = 0) {
  cudaMemsetAsync(to, byte, bytes);
}
inline void copy(void *to, const void *from, size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
inline int finish() { return cudaDeviceSynchronize() | cudaGetLastError(); }

#else

#define __global__ static
#define __device__ static
#define __constant__ static const

static int current;
static int thread() { return current; }

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, int threads, Arguments... arguments) {
  for (current = 0; current < threads + 3; ++current)
    kernel(arguments...);
}

template <typename T>
T atomicAdd(T *total, T term) {
  T old = *total;
  *total += term;
  return old;
}
static int atomicCAS(int *place, int expected, int value) {
  int old = *place;
  *place = old == expected ? value : old;
  return old;
}
static float rsqrtf(float x) { return 1 / std::sqrt(x); }
static void addUp(double *total, double term) { *total += term; }
static void clear(void *to, size_t bytes, int byte = 0) {
  std::memset(to, byte, bytes);
}
static void copy(void *to, const void *from, size_t bytes) {
  std::memcpy(to, from, bytes);
}
static int finish() { return 0; }

#endif

template <typename T>
T fetch(const T *from) {
  T value;
  copy(&value, from, sizeof value);
  return value;
}
