//===- Polybench.cpp - Twins of RAJAPerf's Polybench group ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Loops.h"

using namespace twin;

/// `start`, plus each of `n` terms in turn.
template <typename Term>
static DEVICE double addUp(double start, Index n, Term term) {
  for (Index k = 0; k < n; ++k)
    start += term(k);
  return start;
}

static DEVICE void multiply(Index i, Index j, Out c, In a, In b, double start,
                            Index nj, Index nk) {
  c[i * nj + j] =
      addUp(start, nk, [&](Index k) { return a[i * nk + k] * b[k * nj + j]; });
}

static DEVICE void multiplyScaled(Index i, Index j, Out c, In a, In b,
                                  double alpha, Index nj, Index nk) {
  c[i * nj + j] = addUp(
      0, nk, [&](Index k) { return alpha * a[i * nk + k] * b[k * nj + j]; });
}

template <auto body, typename... Scalars>
static void forProduct(Array c, Array a, Array b, Scalars... scalars) {
  forEach2<body>(c.size(), c.size(1), c, a, b, scalars..., c.size(1), b.size());
}

TWIN(2MM, Array d, Array ab, Array a, Array b, Array c, double alpha,
     double beta) {
  forProduct<multiplyScaled>(ab, a, b, alpha);
  forProduct<multiply>(d, ab, c, beta);
}

TWIN(3MM, Array g, Array ab, Array cd, Array a, Array b, Array c, Array d) {
  forProduct<multiply>(ab, a, b, 0.0);
  forProduct<multiply>(cd, c, d, 0.0);
  forProduct<multiply>(g, ab, cd, 0.0);
}

/// Solves along one line of `to`: a row, or else a column.
template <bool isRow>
static DEVICE void solveLine(Index line, Out to, Out p, Out q, In from,
                             double along, double across, Index n) {
  Index i = line + 1;
  auto at = [=](Index i, Index j) { return isRow ? i * n + j : j * n + i; };
  double middle = 1 - 2 * along;
  to[at(i, 0)] = 1;
  p[i * n] = 0;
  q[i * n] = to[at(i, 0)];
  for (Index j = 1; j < n - 1; ++j) {
    Index k = i * n + j;
    p[k] = -along / (along * p[k - 1] + middle);
    q[k] = (-across * from[at(i - 1, j)] + (1 + 2 * across) * from[at(i, j)] -
            across * from[at(i + 1, j)] - along * q[k - 1]) /
           (along * p[k - 1] + middle);
  }
  to[at(i, n - 1)] = 1;
  for (Index j = n - 2; j >= 1; --j)
    to[at(i, j)] = p[i * n + j] * to[at(i, j + 1)] + q[i * n + j];
}

TWIN(ADI, Array u, Out v, Out p, Out q, Index steps) {
  Index n = u.size();
  double down = -double(n) * n / steps, along = down / 2;
  for (Index step = 0; step < steps; ++step) {
    forEach<solveLine<false>>(n - 2, v, p, q, u, down, along, n);
    forEach<solveLine<true>>(n - 2, u, p, q, v, along, down, n);
  }
}

static DEVICE void ataxRow(Index i, Out y, Out ax, In a, In x, Index n) {
  y[i] = 0;
  ax[i] = addUp(0, n, [&](Index j) { return a[i * n + j] * x[j]; });
}

static DEVICE void ataxColumn(Index j, Out y, In a, In ax, Index n) {
  y[j] = addUp(y[j], n, [&](Index i) { return a[i * n + j] * ax[i]; });
}

TWIN(ATAX, Array y, Out ax, In a, In x) {
  forEach<ataxRow>(y.size(), y, ax, a, x, y.size());
  forEach<ataxColumn>(y.size(), y, a, ax, y.size());
}

static DEVICE void excite(Index j, Out ey, In source, Index step) {
  ey[j] = source[step];
}

static DEVICE void updateEy(Index i, Index j, Out ey, In hz, Index n) {
  if (Index k = i * n + j; i > 0)
    ey[k] -= 0.5 * (hz[k] - hz[k - n]);
}

static DEVICE void updateEx(Index i, Index j, Out ex, In hz, Index n) {
  if (Index k = i * n + j; j > 0)
    ex[k] -= 0.5 * (hz[k] - hz[k - 1]);
}

static DEVICE void updateHz(Index i, Index j, Out hz, In ex, In ey, Index n) {
  Index k = i * n + j;
  hz[k] -= 0.7 * (ex[k + 1] - ex[k] + ey[k + n] - ey[k]);
}

TWIN(FDTD_2D, Array ex, Out ey, Out hz, Array source) {
  Index rows = ex.size(), n = ex.size(1);
  for (Index step = 0; step < source.size(); ++step) {
    forEach<excite>(n, ey, source, step);
    forEach2<updateEy>(rows, n, ey, hz, n);
    forEach2<updateEx>(rows, n, ex, hz, n);
    forEach2<updateHz>(rows - 1, n - 1, hz, ex, ey, n);
  }
}

static DEVICE void shorten(Index i, Index j, Out shorter, In paths, Index k,
                           Index n) {
  double direct = paths[i * n + j], via = paths[i * n + k] + paths[k * n + j];
  shorter[i * n + j] = direct < via ? direct : via;
}

TWIN(FLOYD_WARSHALL, Array shorter, In paths) {
  for (Index k = 0, n = shorter.size(); k < n; ++k)
    forEach2<shorten>(n, n, shorter, paths, k, n);
}

static DEVICE void gemm(Index i, Index j, Out c, In a, In b, double alpha,
                        double beta, Index nj, Index nk) {
  c[i * nj + j] *= beta;
  multiplyScaled(i, j, c, a, b, alpha, nj, nk);
}

TWIN(GEMM, Array c, Array a, Array b, double alpha, double beta) {
  forProduct<gemm>(c, a, b, alpha, beta);
}

static DEVICE void addOuterProducts(Index i, Index j, Out a, In u1, In v1,
                                    In u2, In v2, Index n) {
  a[i * n + j] += u1[i] * v1[j] + u2[i] * v2[j];
}

static DEVICE void gemverColumn(Index i, Out x, In a, In y, double beta,
                                Index n) {
  x[i] += addUp(0, n, [&](Index j) { return beta * a[j * n + i] * y[j]; });
}

static DEVICE void addTo(Index i, Out x, In z) { x[i] += z[i]; }

static DEVICE void gemverRow(Index i, Out w, In a, In x, double alpha,
                             Index n) {
  w[i] = addUp(w[i], n, [&](Index j) { return alpha * a[i * n + j] * x[j]; });
}

TWIN(GEMVER, Array w, Out x, Out a, In u1, In v1, In u2, In v2, In y, In z,
     double alpha, double beta) {
  Index n = w.size();
  forEach2<addOuterProducts>(n, n, a, u1, v1, u2, v2, n);
  forEach<gemverColumn>(n, x, a, y, beta, n);
  forEach<addTo>(n, x, z);
  forEach<gemverRow>(n, w, a, x, alpha, n);
}

static DEVICE void gesummv(Index i, Out y, In a, In b, In x, double alpha,
                           double beta, Index n) {
  double ax = 0, bx = 0;
  for (Index j = 0; j < n; ++j) {
    ax += a[i * n + j] * x[j];
    bx += b[i * n + j] * x[j];
  }
  y[i] = alpha * ax + beta * bx;
}

TWIN(GESUMMV, Array y, In a, In b, In x, double alpha, double beta) {
  forEach<gesummv>(y.size(), y, a, b, x, alpha, beta, y.size());
}

static DEVICE void conduct(Index z, Index y, Index x, Out b, In a, Index n) {
  Index i = ((z + 1) * n + y + 1) * n + x + 1;
  auto bend = [&](Index by) { return a[i + by] - 2 * a[i] + a[i - by]; };
  b[i] = 0.125 * bend(n * n) + 0.125 * bend(n) + 0.125 * bend(1) + a[i];
}

TWIN(HEAT_3D, Array a, Array b, Index rounds) {
  for (Index round = 0, n = a.size(); round < rounds; ++round) {
    forEach3<conduct>(n - 2, n - 2, n - 2, b, a, n);
    forEach3<conduct>(n - 2, n - 2, n - 2, a, b, n);
  }
}

static DEVICE void average3(Index i, Out b, In a, Index n) {
  if (i > 0 && i < n - 1)
    b[i] = 0.33333 * (a[i - 1] + a[i] + a[i + 1]);
}

TWIN(JACOBI_1D, Array a, Array b, Index rounds) {
  for (Index round = 0, n = a.size(); round < rounds; ++round) {
    forEach<average3>(n, b, a, n);
    forEach<average3>(n, a, b, n);
  }
}

template <typename T>
static DEVICE void average5(Index y, Index x, T *b, const T *a, Index n) {
  Index i = (y + 1) * n + x + 1;
  b[i] = T(0.2) * (a[i] + a[i - 1] + a[i + 1] + a[i + n] + a[i - n]);
}

template <typename T>
static void jacobi2d(ArrayOf<T> a, ArrayOf<T> b, Index rounds) {
  for (Index round = 0, n = a.size(); round < rounds; ++round) {
    forEach2<average5<T>>(n - 2, n - 2, b, a, n);
    forEach2<average5<T>>(n - 2, n - 2, a, b, n);
  }
}

EXPORT(JACOBI_2D, jacobi2d<double>, Array, Array, Index)
EXPORT(JACOBI_2D_F32, jacobi2d<float>, ArrayOf<float>, ArrayOf<float>, Index)

static DEVICE void mvtRow(Index i, Out x, In a, In y, Index n) {
  x[i] += addUp(0, n, [&](Index j) { return a[i * n + j] * y[j]; });
}

/// As in PolyBench. RAJAPerf has `y[i]`, which makes no product of it.
static DEVICE void mvtColumn(Index i, Out x, In a, In y, Index n) {
  x[i] += addUp(0, n, [&](Index j) { return a[j * n + i] * y[j]; });
}

TWIN(MVT, Array x1, Out x2, In a, In y1, In y2) {
  forEach<mvtRow>(x1.size(), x1, a, y1, x1.size());
  forEach<mvtColumn>(x1.size(), x2, a, y2, x1.size());
}
