//===- Baselines.cpp - The same kernels in CUDA and OpenMP ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Loops.h"
#include "common/Runner.h"

#ifdef __CUDACC__
#include "general/CudaOnly.cuh"
#endif

using namespace bench;

template <typename T, int inputs, bool scales>
static void stream(const Arguments &args) {
  const T *a = args.get<T>(0), *b = args.get<T>(inputs - 1);
  T *c = args.get<T>(inputs);
  forEach(
      args.sizes[0], BODY(int64_t i) {
        T last = scales ? T(0.4) * b[i] : b[i];
        c[i] = inputs == 2 ? a[i] + last : last;
      });
}

#ifndef __CUDACC__
template <typename T>
static void dot(const Arguments &args) {
  const T *a = args.get<T>(0), *b = args.get<T>(1);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int64_t i = 0; i < args.sizes[0]; ++i)
    sum += a[i] * b[i];
  *args.get<T>(2) += T(sum);
}

static void sum(const Arguments &args) {
  const float *a = args.get<float>(0);
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int64_t i = 0; i < args.sizes[0]; ++i)
    total += a[i];
  *args.get<float>(1) += float(total);
}
#endif

static void jacobi2d(const Arguments &args) {
  int64_t n = args.sizes[0];
  for (int from : {0, 1}) {
    const double *a = args.get(from);
    double *b = args.get(1 - from);
    forEach(
        1, n - 2, n - 2, BODY(int64_t, int64_t y, int64_t x) {
          int64_t i = (y + 1) * n + x + 1;
          b[i] = 0.2 * (a[i] + a[i - 1] + a[i + 1] + a[i + n] + a[i - n]);
        });
  }
}

static void heat3d(const Arguments &args) {
  int64_t n = args.sizes[0];
  for (int from : {0, 1}) {
    const double *a = args.get(from);
    double *b = args.get(1 - from);
    forEach(
        n - 2, n - 2, n - 2, BODY(int64_t z, int64_t y, int64_t x) {
          int64_t i = ((z + 1) * n + y + 1) * n + x + 1;
          double around = a[i - n * n] + a[i + n * n] + a[i - n] + a[i + n] +
                          a[i - 1] + a[i + 1];
          b[i] = a[i] + 0.125 * (around - 6 * a[i]);
        });
  }
}

static void fdtd2d(const Arguments &args) {
  int64_t n = args.sizes[0];
  double *ex = args.get(0), *ey = args.get(1), *hz = args.get(2);
  forEach(
      1, n - 1, n, BODY(int64_t, int64_t y, int64_t x) {
        int64_t i = (y + 1) * n + x;
        ey[i] -= 0.5 * (hz[i] - hz[i - n]);
      });
  forEach(
      1, n, n - 1, BODY(int64_t, int64_t y, int64_t x) {
        int64_t i = y * n + x + 1;
        ex[i] -= 0.5 * (hz[i] - hz[i - 1]);
      });
  forEach(
      1, n - 1, n - 1, BODY(int64_t, int64_t y, int64_t x) {
        int64_t i = y * n + x;
        hz[i] -= 0.7 * (ex[i + 1] - ex[i] + ey[i + n] - ey[i]);
      });
}

static void matvec(const Arguments &args) {
  const float *a = args.get<float>(0), *x = args.get<float>(1);
  float *y = args.get<float>(2);
  int64_t n = args.sizes[1];
  forEach(
      args.sizes[0], BODY(int64_t i) {
        float total = 0;
        for (int64_t j = 0; j < n; ++j)
          total += a[i * n + j] * x[j];
        y[i] = total;
      });
}

static void transpose(const Arguments &args) {
  const float *a = args.get<float>(0);
  float *b = args.get<float>(1);
  int64_t n = args.sizes[0];
  forEach(
      1, n, n,
      BODY(int64_t, int64_t y, int64_t x) { b[y * n + x] = a[x * n + y]; });
}

static void tiny(const Arguments &args) {
  float *a = args.get<float>(0);
  forEach(args.sizes[0], BODY(int64_t i) { a[i] += 1; });
}

template <typename T>
static void addStream(Baselines &all, const std::string &type) {
  all["copy_" + type] = stream<T, 1, false>;
  all["mul_" + type] = stream<T, 1, true>;
  all["add_" + type] = stream<T, 2, false>;
  all["triad_" + type] = stream<T, 2, true>;
#ifdef __CUDACC__
  all["dot_" + type] = dot<T, 1>;
  all["copy_" + type + "-vector"] = streamByVectors<T, 1, false>;
  all["mul_" + type + "-vector"] = streamByVectors<T, 1, true>;
  all["add_" + type + "-vector"] = streamByVectors<T, 2, false>;
  all["triad_" + type + "-vector"] = streamByVectors<T, 2, true>;
  all["dot_" + type + "-vector"] = dot<T, 16 / sizeof(T)>;
#else
  all["dot_" + type] = dot<T>;
#endif
}

Baselines bench::BASELINES() {
  Baselines all = {{"sum", sum},       {"jacobi2d", jacobi2d},
                   {"heat3d", heat3d}, {"fdtd2d", fdtd2d},
                   {"matvec", matvec}, {"transpose", transpose},
                   {"tiny", tiny}};
  addStream<float>(all, "f32");
  addStream<double>(all, "f64");
  return all;
}
