//===- Baselines.cpp - The seven kernels in CUDA and OpenMP ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One launch for each of RAJAPerf's, with its blocks.

#include "common/Loops.h"
#include "common/Runner.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace bench;

static void delDotVec2d(const Arguments &args) {
  const int64_t *list = args.get<int64_t>(0), side = args.sizes[0];
  const double *x = args.get(1), *y = args.get(2), *u = args.get(3),
               *v = args.get(4);
  double *div = args.get(5);
  forEach(
      args.sizes[1], BODY(int64_t position) {
        int64_t sw = list[position], se = sw + 1, nw = sw + side, ne = nw + 1;
        auto di = [=](const double *a) {
          return 0.5 * (a[se] + a[ne] - a[nw] - a[sw]);
        };
        auto dj = [=](const double *a) {
          return 0.5 * (a[ne] + a[nw] - a[sw] - a[se]);
        };
        auto sum = [=](const double *a) {
          return a[se] + a[ne] + a[nw] + a[sw];
        };
        double perArea = 1 / (di(x) * dj(y) - dj(x) * di(y) + 1e-20);
        div[sw] = perArea * (di(u) * dj(y) - dj(u) * di(y)) +
                  perArea * (dj(v) * di(x) - di(v) * dj(x)) + sum(v) / sum(y);
      });
}

static HELPER double soundSpeed(double square) {
  return square <= 0.1111111e-36 ? 0.3333333e-18 : sqrt(square);
}

static HELPER double flush(double value, double cut) {
  return fabs(value) < cut ? 0 : value;
}

static HELPER double atLeast(double value, double least) {
  return value < least ? least : value;
}

static void energy(const Arguments &args) {
  double *e = args.get(0), *q = args.get(5);
  const double *eOld = args.get(1), *dv = args.get(2), *p = args.get(3),
               *pOld = args.get(4), *qOld = args.get(6), *work = args.get(7),
               *comp = args.get(8), *pHalf = args.get(9), *bvc = args.get(10),
               *pbvc = args.get(11), *ql = args.get(12), *qq = args.get(13),
               *vol = args.get(14);
  double rho = args.scalars[0], eCut = args.scalars[1], eMin = args.scalars[2],
         qCut = args.scalars[3];
  int64_t n = args.sizes[0];
  forEach(
      n, BODY(int64_t i) {
        e[i] = eOld[i] - 0.5 * dv[i] * (pOld[i] + qOld[i]) + 0.5 * work[i];
      });
  forEach(
      n, BODY(int64_t i) {
        if (dv[i] > 0) {
          q[i] = 0;
        } else {
          double v = 1 / (1 + comp[i]);
          q[i] =
              soundSpeed((pbvc[i] * e[i] + v * v * bvc[i] * pHalf[i]) / rho) *
                  ql[i] +
              qq[i];
        }
      });
  forEach(
      n, BODY(int64_t i) {
        e[i] += 0.5 * dv[i] * (3 * (pOld[i] + qOld[i]) - 4 * (pHalf[i] + q[i]));
      });
  forEach(
      n, BODY(int64_t i) {
        e[i] = atLeast(flush(e[i] + 0.5 * work[i], eCut), eMin);
      });
  forEach(
      n, BODY(int64_t i) {
        double tilde = 0;
        if (dv[i] <= 0)
          tilde =
              soundSpeed((pbvc[i] * e[i] + vol[i] * vol[i] * bvc[i] * p[i]) /
                         rho) *
                  ql[i] +
              qq[i];
        double change =
            7 * (pOld[i] + qOld[i]) - 8 * (pHalf[i] + q[i]) + (p[i] + tilde);
        e[i] = atLeast(flush(e[i] - change * dv[i] / 6, eCut), eMin);
      });
  forEach(
      n, BODY(int64_t i) {
        if (dv[i] <= 0)
          q[i] = flush(
              soundSpeed((pbvc[i] * e[i] + vol[i] * vol[i] * bvc[i] * p[i]) /
                         rho) *
                      ql[i] +
                  qq[i],
              qCut);
      });
}

#ifdef __CUDACC__
static __constant__ double taps[16];
#endif

static void fir(const Arguments &args) {
  const double *signal = args.get(1);
  double *out = args.get(2);
#ifdef __CUDACC__
  // RAJAPerf keeps the taps in constant memory, and sets them once.
  static const double *current;
  if (std::exchange(current, args.get(0)) != args.get(0))
    cudaMemcpyToSymbol(taps, current, sizeof taps, 0, cudaMemcpyDeviceToDevice);
#else
  double taps[16];
  std::copy_n(args.get(0), 16, taps);
#endif
  forEach(
      args.sizes[0], BODY(int64_t i) {
        double sum = 0;
        for (int j = 0; j < 16; ++j)
          sum += taps[j] * signal[i + j];
        out[i] = sum;
      });
}

static void ltimes(const Arguments &args) {
  double *phi = args.get(0);
  const double *ell = args.get(1), *psi = args.get(2);
  int64_t numG = args.sizes[1], numM = args.sizes[2], numD = args.sizes[3];
  forEach(
      args.sizes[0], numG, numM, BODY(int64_t z, int64_t g, int64_t m) {
        for (int64_t d = 0; d < numD; ++d)
          phi[(z * numG + g) * numM + m] +=
              ell[m * numD + d] * psi[(z * numG + g) * numD + d];
      });
}

/// RAJAPerf passes a pointer for each of the 27 bands, and of the neighbours.
struct Terms {
  const double *band[27], *x[27];
};

static void matvec3dStencil(const Arguments &args) {
  const int64_t *list = args.get<int64_t>(0), side = args.sizes[0],
                nodes = args.sizes[2];
  double *b = args.get(1);
  Terms terms;
  for (int64_t t = 0; t < 27; ++t) {
    int64_t offset =
        (t % 3 - 1) + (t / 3 % 3 - 1) * side + (t / 9 - 1) * side * side;
    terms.band[t] =
        args.get(3) + (t < 14 ? t * nodes : (26 - t) * nodes + offset);
    terms.x[t] = args.get(2) + offset;
  }
  forEach(
      args.sizes[1], BODY(int64_t position) {
        int64_t i = list[position];
        double sum = 0;
#pragma unroll
        for (int t = 0; t < 27; ++t)
          sum += terms.band[t][i] * terms.x[t][i];
        b[i] = sum;
      });
}

static void pressure(const Arguments &args) {
  const double *compression = args.get(0), *eOld = args.get(3),
               *vol = args.get(4);
  double *bvc = args.get(1), *p = args.get(2);
  double cls = args.scalars[0], pCut = args.scalars[1], pMin = args.scalars[2],
         volMax = args.scalars[3];
  forEach(
      args.sizes[0], BODY(int64_t i) { bvc[i] = cls * (compression[i] + 1); });
  forEach(
      args.sizes[0], BODY(int64_t i) {
        double value = flush(bvc[i] * eOld[i], pCut);
        p[i] = atLeast(vol[i] >= volMax ? 0 : value, pMin);
      });
}

static void vol3d(const Arguments &args) {
  int64_t side = args.sizes[0], plane = side * side, first = args.sizes[1];
  const double *x = args.get(0) + first, *y = args.get(1) + first,
               *z = args.get(2) + first;
  double *vol = args.get(3) + first;
  forEach(
      args.sizes[2], BODY(int64_t i) {
        auto at = [=](const double *w, int corner) {
          return w[i + (corner & 1) + (corner >> 1 & 1) * side +
                   (corner >> 2) * plane];
        };
        auto tripleProduct = [=](int a, int b, int m, int n) {
          auto s = [=](const double *w) {
            return (at(w, 7) - at(w, a)) + (at(w, b) - at(w, 0));
          };
          auto u = [=](const double *w) { return at(w, 7) - at(w, m); };
          auto v = [=](const double *w) { return at(w, n) - at(w, 0); };
          return s(x) * (u(y) * v(z) - u(z) * v(y)) +
                 s(y) * (u(z) * v(x) - u(x) * v(z)) +
                 s(z) * (u(x) * v(y) - u(y) * v(x));
        };
        vol[i] = (tripleProduct(1, 6, 2, 3) + tripleProduct(2, 5, 4, 6) +
                  tripleProduct(4, 3, 1, 5)) *
                 0.083333333333333333;
      });
}

Baselines bench::BASELINES() {
  return {{"del_dot_vec_2d", delDotVec2d},
          {"energy", energy},
          {"fir", fir},
          {"ltimes", ltimes},
          {"matvec_3d_stencil", matvec3dStencil},
          {"pressure", pressure},
          {"vol3d", vol3d}};
}
