//===- Loops.h - Parallel loops, in CUDA or in OpenMP -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The blocks are RAJAPerf's: 256 threads, or 32 by 8. A loop's arrays are
// parameters of its kernel, so `nvcc --restrict` makes them `__restrict__`.

#ifndef OFFLOAD_BENCHMARKS_SUITE_TWINS_LOOPS_H
#define OFFLOAD_BENCHMARKS_SUITE_TWINS_LOOPS_H

#include "Twin.h"

#include <math.h>

#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define SHARED __shared__
#else
#define DEVICE inline
#define SHARED
#endif

namespace twin {

template <typename T>
T raw(T value) {
  return value;
}

template <typename T>
T *raw(ArrayOf<T> array) {
  return array.data;
}

#ifdef __CUDACC__
inline unsigned blocks(Index n, Index size) { return (n + size - 1) / size; }

template <auto body, typename... Args>
__launch_bounds__(256) __global__ void kernel1(Index n, Args... args) {
  if (Index i = blockIdx.x * 256 + threadIdx.x; i < n)
    body(i, args...);
}

template <auto body, typename... Args>
__launch_bounds__(256) __global__
    void kernel2(Index ny, Index nx, Args... args) {
  Index y = blockIdx.y * 8 + threadIdx.y, x = blockIdx.x * 32 + threadIdx.x;
  if (y < ny && x < nx)
    body(y, x, args...);
}

template <auto body, typename... Args>
__launch_bounds__(256) __global__
    void kernel3(Index ny, Index nx, Args... args) {
  Index y = blockIdx.y * 8 + threadIdx.y, x = blockIdx.x * 32 + threadIdx.x;
  if (y < ny && x < nx)
    body(blockIdx.z, y, x, args...);
}

template <auto body, int threads, typename... Args>
__launch_bounds__(threads) __global__ void teamKernel(Args... args) {
  body(blockIdx.y, blockIdx.x, args...);
}

template <auto body, typename... Args>
void forEach(Index n, Args... args) {
  kernel1<body><<<blocks(n, 256), 256, 0, getStream()>>>(n, raw(args)...);
}

template <auto body, typename... Args>
void forEach2(Index ny, Index nx, Args... args) {
  dim3 grid(blocks(nx, 32), blocks(ny, 8));
  kernel2<body><<<grid, dim3(32, 8), 0, getStream()>>>(ny, nx, raw(args)...);
}

template <auto body, typename... Args>
void forEach3(Index nz, Index ny, Index nx, Args... args) {
  dim3 grid(blocks(nx, 32), blocks(ny, 8), nz);
  kernel3<body><<<grid, dim3(32, 8), 0, getStream()>>>(ny, nx, raw(args)...);
}

/// Runs `body` in each of ny by nx teams, which have z by y by x threads.
template <auto body, int z, int y, int x, typename... Args>
void forEachTeam(Index ny, Index nx, Args... args) {
  teamKernel<body, x * y * z>
      <<<dim3(nx, ny), dim3(x, y, z), 0, getStream()>>>(raw(args)...);
}

/// Shares these indices among a team's threads.
template <int nz, int ny, int nx, typename Body>
DEVICE void share(Body body) {
  for (int z = threadIdx.z; z < nz; z += blockDim.z)
    for (int y = threadIdx.y; y < ny; y += blockDim.y)
      for (int x = threadIdx.x; x < nx; x += blockDim.x)
        body(z, y, x);
}

DEVICE void waitForTeam() { __syncthreads(); }

DEVICE void addAtomically(double *to, double value) { atomicAdd(to, value); }

/// As many blocks of 256 as the device runs at once, or as `n` fills.
template <auto kernel>
unsigned blocksAtOnce(Index n) {
  static unsigned most = [] {
    int each = 0, multiprocessors = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, 256, 0);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    return each * multiprocessors;
  }();
  return min(most, blocks(n, 256));
}
#else
template <auto body, typename... Args>
void forEach(Index n, Args... args) {
  auto at = [=](Index i) { body(i, raw(args)...); };
#pragma omp parallel for firstprivate(at)
  for (Index i = 0; i < n; ++i)
    at(i);
}

template <auto body, typename... Args>
void forEach2(Index ny, Index nx, Args... args) {
  auto at = [=](Index y, Index x) { body(y, x, raw(args)...); };
#pragma omp parallel for firstprivate(at)
  for (Index y = 0; y < ny; ++y)
    for (Index x = 0; x < nx; ++x)
      at(y, x);
}

template <auto body, typename... Args>
void forEach3(Index nz, Index ny, Index nx, Args... args) {
  auto at = [=](Index z, Index y, Index x) { body(z, y, x, raw(args)...); };
#pragma omp parallel for collapse(2) firstprivate(at)
  for (Index z = 0; z < nz; ++z)
    for (Index y = 0; y < ny; ++y)
      for (Index x = 0; x < nx; ++x)
        at(z, y, x);
}

template <auto body, int, int, int, typename... Args>
void forEachTeam(Index ny, Index nx, Args... args) {
  auto at = [=](Index y, Index x) { body(y, x, raw(args)...); };
#pragma omp parallel for collapse(2) firstprivate(at)
  for (Index y = 0; y < ny; ++y)
    for (Index x = 0; x < nx; ++x)
      at(y, x);
}

template <int nz, int ny, int nx, typename Body>
void share(Body body) {
  for (int z = 0; z < nz; ++z)
    for (int y = 0; y < ny; ++y)
      for (int x = 0; x < nx; ++x)
        body(z, y, x);
}

inline void waitForTeam() {}

template <typename T>
void addAtomically(T *to, T value) {
#pragma omp atomic
  *to += value;
}
#endif

template <typename T>
DEVICE void setElement(Index i, T *to, T value) {
  to[i] = value;
}

} // namespace twin

/// Starts a twin that is one loop, with the index `i`, over its first array.
#define ELEMENTWISE(NAME, ...)                                                 \
  static DEVICE void at##NAME(twin::Index i, __VA_ARGS__);                     \
  EXPORT(                                                                      \
      NAME,                                                                    \
      [=](auto... all) {                                                       \
        twin::forEach<at##NAME>(arguments->shape[0], all...);                  \
      },                                                                       \
      __VA_ARGS__)                                                             \
  static DEVICE void at##NAME(twin::Index i, __VA_ARGS__)

#endif // OFFLOAD_BENCHMARKS_SUITE_TWINS_LOOPS_H
