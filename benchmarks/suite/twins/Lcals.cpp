//===- Lcals.cpp - Twins of RAJAPerf's Lcals group ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reduce.h"

using namespace twin;

static DEVICE void predictDifferences(Index i, Out px, In cx, Index n) {
  double carried = cx[4 * n + i];
#pragma unroll
  for (int row = 4; row < 12; ++row) {
    double difference = carried - px[row * n + i];
    px[row * n + i] = carried;
    carried = difference;
  }
  px[13 * n + i] = carried - px[12 * n + i];
  px[12 * n + i] = carried;
}

TWIN(DIFF_PREDICT, Array px, In cx) {
  forEach<predictDifferences>(px.size(1), px, cx, px.size(1));
}

ELEMENTWISE(EOS, Out x, In y, In z, In u, double q, double r, double t) {
  double near = u[i + 3] + r * (u[i + 2] + r * u[i + 1]);
  double far = u[i + 6] + q * (u[i + 5] + q * u[i + 4]);
  x[i] = u[i] + r * (z[i] + r * y[i]) + t * (near + t * far);
}

ELEMENTWISE(FIRST_DIFF, Out x, In y) { x[i] = y[i + 1] - y[i]; }

/// The place of the first of the least elements of `x`.
struct FirstMinimum {
  struct Value {
    double element;
    Index place;
  };
  Index *place;
  In x;

  static DEVICE bool precedes(Value a, Value b) {
    return a.element < b.element ||
           (a.element == b.element && a.place < b.place);
  }
  static DEVICE Value identity() { return {HUGE_VAL, 0}; }
  static DEVICE Value combine(Value a, Value b) {
    return precedes(b, a) ? b : a;
  }
  DEVICE void reset() const { *place = 0; }
  DEVICE void publish(Value value) const {
    replaceIf(place, value.place,
              [&](Index old) { return precedes(value, {x[old], old}); });
  }
};

static DEVICE FirstMinimum::Value placed(Index i, In x) { return {x[i], i}; }

TWIN(FIRST_MIN, Index *place, Array x) {
  reduce<placed>(x.size(), FirstMinimum{place, x.data}, x);
}

ELEMENTWISE(FIRST_SUM, Out x, In y) {
  if (i > 0)
    x[i] = y[i - 1] + y[i];
}

static DEVICE void recur(Index k, Out b5, Out stb5, In sa, In sb, Index shift) {
  b5[k + shift] = sa[k] + stb5[k] * sb[k];
  stb5[k] = b5[k + shift] - stb5[k];
}

static DEVICE void recurBackwards(Index i, Out b5, Out stb5, In sa, In sb,
                                  Index shift, Index n) {
  if (i > 0)
    recur(n - i, b5, stb5, sa, sb, shift);
}

TWIN(GEN_LIN_RECUR, Out b5, Array stb5, In sa, In sb, Index shift) {
  Index n = stb5.size();
  forEach<recur>(n, b5, stb5, sa, sb, shift);
  forEach<recurBackwards>(n + 1, b5, stb5, sa, sb, shift, n);
}

ELEMENTWISE(HYDRO_1D, Out x, In y, In z, double q, double r, double t) {
  x[i] = q + y[i] * (r * z[i + 10] + t * z[i + 11]);
}

static DEVICE void findFluxes(Index y, Index x, Out a, Out b, In p, In q, In r,
                              In m, Index n) {
  Index i = (y + 1) * n + x + 1, left = i - 1;
  a[i] = (p[left + n] + q[left + n] - p[left] - q[left]) * (r[i] + r[left]) /
         (m[left] + m[left + n]);
  b[i] =
      (p[left] + q[left] - p[i] - q[i]) * (r[i] + r[i - n]) / (m[i] + m[left]);
}

static DEVICE void accelerate(Index y, Index x, Out u, Out v, In a, In b, In z,
                              In r, double s, Index n) {
  Index i = (y + 1) * n + x + 1;
  auto force = [&](In w) {
    return a[i] * (w[i] - w[i + 1]) - a[i - 1] * (w[i] - w[i - 1]) -
           b[i] * (w[i] - w[i - n]) + b[i + n] * (w[i] - w[i + n]);
  };
  u[i] += s * force(z);
  v[i] += s * force(r);
}

static DEVICE void advance(Index y, Index x, Out newR, Out newZ, In r, In z,
                           In u, In v, double t, Index n) {
  Index i = (y + 1) * n + x + 1;
  newR[i] = r[i] + t * u[i];
  newZ[i] = z[i] + t * v[i];
}

TWIN(HYDRO_2D, Array newR, Out newZ, Out a, Out b, Out u, Out v, In m, In p,
     In q, In r, In z, double s, double t) {
  Index rows = newR.size() - 2, n = newR.size(1);
  forEach2<findFluxes>(rows, n - 2, a, b, p, q, r, m, n);
  forEach2<accelerate>(rows, n - 2, u, v, a, b, z, r, s, n);
  forEach2<advance>(rows, n - 2, newR, newZ, r, z, u, v, t, n);
}

struct Weights {
  double of[7], pair;
};

static DEVICE void predictIntegral(Index i, Out px, Weights weights, Index n) {
  double total = weights.of[6] * px[12 * n + i];
#pragma unroll
  for (int k = 5; k >= 0; --k)
    total += weights.of[k] * px[(6 + k) * n + i];
  px[i] =
      total + weights.pair * (px[4 * n + i] + px[5 * n + i]) + px[2 * n + i];
}

TWIN(INT_PREDICT, Array px, double w6, double w7, double w8, double w9,
     double w10, double w11, double w12, double pair) {
  Weights weights = {{w6, w7, w8, w9, w10, w11, w12}, pair};
  forEach<predictIntegral>(px.size(1), px, weights, px.size(1));
}

ELEMENTWISE(PLANCKIAN, Out w, Out y, In x, In u, In v) {
  y[i] = u[i] / v[i];
  w[i] = x[i] / (exp(y[i]) - 1);
}

ELEMENTWISE(TRIDIAG_ELIM, Out next, In x, In y, In z) {
  if (i > 0)
    next[i] = z[i] * (y[i] - x[i - 1]);
}
