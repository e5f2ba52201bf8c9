//===- Loops.h - Parallel loops, in CUDA or in OpenMP -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A baseline's source serves both: nvcc makes each loop a kernel launch, and a
// C++ compiler makes it an OpenMP loop.

#ifndef OFFLOAD_BENCHMARKS_COMMON_LOOPS_H
#define OFFLOAD_BENCHMARKS_COMMON_LOOPS_H

#include "common/Problem.h"

#ifdef __CUDACC__
#define BODY [=] __device__
#define BASELINES getCudaBaselines
#else
#define BODY [=]
#define BASELINES getOpenMPBaselines
#endif

namespace bench {

#ifdef __CUDACC__
template <typename Body>
__launch_bounds__(256) __global__ void forEachKernel(int64_t n, Body body) {
  int64_t i = int64_t(blockIdx.x) * 256 + threadIdx.x;
  if (i < n)
    body(i);
}

template <typename Body>
__launch_bounds__(256) __global__
    void forEachKernel(int64_t nz, int64_t ny, int64_t nx, Body body) {
  int64_t x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y,
          z = blockIdx.z;
  if (x < nx && y < ny && z < nz)
    body(z, y, x);
}

template <typename Body>
static void forEach(int64_t n, Body body) {
  forEachKernel<<<(n + 255) / 256, 256>>>(n, body);
}

template <typename Body>
static void forEach(int64_t nz, int64_t ny, int64_t nx, Body body) {
  forEachKernel<<<dim3((nx + 31) / 32, (ny + 7) / 8, nz), dim3(32, 8)>>>(
      nz, ny, nx, body);
}
#else
template <typename Body>
static void forEach(int64_t n, Body body) {
#pragma omp parallel for firstprivate(body)
  for (int64_t i = 0; i < n; ++i)
    body(i);
}

template <typename Body>
static void forEach(int64_t nz, int64_t ny, int64_t nx, Body body) {
#pragma omp parallel for collapse(2) firstprivate(body)
  for (int64_t z = 0; z < nz; ++z)
    for (int64_t y = 0; y < ny; ++y)
      for (int64_t x = 0; x < nx; ++x)
        body(z, y, x);
}
#endif

} // namespace bench

#endif // OFFLOAD_BENCHMARKS_COMMON_LOOPS_H
