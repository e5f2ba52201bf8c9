//===- Apps.cpp - Twins of RAJAPerf's Apps group --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels of finite elements are in Elements.cpp.

#include "Loops.h"

using namespace twin;

using Zones = ArrayOf<Index>;

static DEVICE void divergence(Index position, Out div, const Index *zones, In x,
                              In y, In u, In v, Index side) {
  Index sw = zones[position], se = sw + 1, nw = sw + side, ne = nw + 1;
  auto di = [=](In a) { return 0.5 * (a[se] + a[ne] - a[nw] - a[sw]); };
  auto dj = [=](In a) { return 0.5 * (a[ne] + a[nw] - a[sw] - a[se]); };
  auto sum = [=](In a) { return a[se] + a[ne] + a[nw] + a[sw]; };
  double perArea = 1 / (di(x) * dj(y) - dj(x) * di(y) + 1e-20);
  div[sw] = perArea * (di(u) * dj(y) - dj(u) * di(y)) +
            perArea * (dj(v) * di(x) - di(v) * dj(x)) + sum(v) / sum(y);
}

TWIN(DEL_DOT_VEC_2D, Zones zones, In x, In y, In u, In v, Out div, Index side) {
  forEach<divergence>(zones.size(), div, zones, x, y, u, v, side);
}

static DEVICE double flush(double value, double cut) {
  return fabs(value) < cut ? 0 : value;
}

static DEVICE double atLeast(double value, double least) {
  return value < least ? least : value;
}

static DEVICE double viscosity(Index i, double e, double v, double p, In bvc,
                               In pbvc, In ql, In qq, double rho) {
  double square = (pbvc[i] * e + v * v * bvc[i] * p) / rho;
  double speed = square <= 0.1111111e-36 ? 0.3333333e-18 : sqrt(square);
  return speed * ql[i] + qq[i];
}

static DEVICE void energy1(Index i, Out e, In eOld, In dv, In pOld, In qOld,
                           In work) {
  e[i] = eOld[i] - 0.5 * dv[i] * (pOld[i] + qOld[i]) + 0.5 * work[i];
}

static DEVICE void energy2(Index i, Out q, In dv, In e, In comp, In pHalf,
                           In bvc, In pbvc, In ql, In qq, double rho) {
  q[i] = dv[i] > 0 ? 0
                   : viscosity(i, e[i], 1 / (1 + comp[i]), pHalf[i], bvc, pbvc,
                               ql, qq, rho);
}

static DEVICE void energy3(Index i, Out e, In dv, In pOld, In qOld, In pHalf,
                           In q) {
  e[i] += 0.5 * dv[i] * (3 * (pOld[i] + qOld[i]) - 4 * (pHalf[i] + q[i]));
}

static DEVICE void energy4(Index i, Out e, In work, double cut, double least) {
  e[i] = atLeast(flush(e[i] + 0.5 * work[i], cut), least);
}

static DEVICE void energy5(Index i, Out e, In dv, In vol, In p, In pOld,
                           In qOld, In pHalf, In q, In bvc, In pbvc, In ql,
                           In qq, double rho, double cut, double least) {
  double tilde =
      dv[i] > 0 ? 0 : viscosity(i, e[i], vol[i], p[i], bvc, pbvc, ql, qq, rho);
  double change =
      7 * (pOld[i] + qOld[i]) - 8 * (pHalf[i] + q[i]) + (p[i] + tilde);
  e[i] = atLeast(flush(e[i] - change * dv[i] / 6, cut), least);
}

static DEVICE void energy6(Index i, Out q, In dv, In e, In vol, In p, In bvc,
                           In pbvc, In ql, In qq, double rho, double cut) {
  if (dv[i] <= 0)
    q[i] = flush(viscosity(i, e[i], vol[i], p[i], bvc, pbvc, ql, qq, rho), cut);
}

TWIN(ENERGY, Array e, In eOld, In dv, In p, In pOld, Out q, In qOld, In work,
     In comp, In pHalf, In bvc, In pbvc, In ql, In qq, In vol, double rho,
     double eCut, double eMin, double qCut) {
  Index n = e.size();
  forEach<energy1>(n, e, eOld, dv, pOld, qOld, work);
  forEach<energy2>(n, q, dv, e, comp, pHalf, bvc, pbvc, ql, qq, rho);
  forEach<energy3>(n, e, dv, pOld, qOld, pHalf, q);
  forEach<energy4>(n, e, work, eCut, eMin);
  forEach<energy5>(n, e, dv, vol, p, pOld, qOld, pHalf, q, bvc, pbvc, ql, qq,
                   rho, eCut, eMin);
  forEach<energy6>(n, q, dv, e, vol, p, bvc, pbvc, ql, qq, rho, qCut);
}

static DEVICE void filter(Index i, Out out, In signal, In taps, Index length) {
  double sum = 0;
  for (Index j = 0; j < length; ++j)
    sum += taps[j] * signal[i + j];
  out[i] = sum;
}

#ifdef __CUDACC__
// RAJAPerf puts its taps in constant memory before it starts the clock.
__constant__ double constantTaps[16] = {3,  -1, -1, -1, -1, 3,  -1, -1,
                                        -1, -1, 3,  -1, -1, -1, -1, 3};

static DEVICE void filterByConstants(Index i, Out out, In signal,
                                     Index length) {
  filter(i, out, signal, constantTaps, length);
}
#endif

TWIN(FIR, Array taps, In signal, Array out) {
#ifdef __CUDACC__
  forEach<filterByConstants>(out.size(), out, signal, taps.size());
#else
  forEach<filter>(out.size(), out, signal, taps, taps.size());
#endif
}

static DEVICE void project(Index z, Index g, Index m, Out phi, In ell, In psi,
                           Index groups, Index moments, Index directions) {
  for (Index d = 0; d < directions; ++d)
    phi[(z * groups + g) * moments + m] +=
        ell[m * directions + d] * psi[(z * groups + g) * directions + d];
}

TWIN(LTIMES, Array phi, Array ell, In psi) {
  forEach3<project>(phi.size(), phi.size(1), phi.size(2), phi, ell, psi,
                    phi.size(1), phi.size(2), ell.size(1));
}

/// RAJAPerf passes a pointer for each of the 27 bands, and of the neighbours.
struct Terms {
  In band[27], x[27];
};

static DEVICE void applyBands(Index position, Out b, const Index *zones,
                              Terms terms) {
  Index i = zones[position];
  double sum = 0;
#pragma unroll
  for (int t = 0; t < 27; ++t)
    sum += terms.band[t][i] * terms.x[t][i];
  b[i] = sum;
}

TWIN(MATVEC_3D_STENCIL, Zones zones, Out b, In x, Array lower, Index side) {
  Index nodes = lower.size(1);
  Terms terms;
  for (Index t = 0; t < 27; ++t) {
    Index offset =
        (t % 3 - 1) + (t / 3 % 3 - 1) * side + (t / 9 - 1) * side * side;
    terms.band[t] =
        lower.data + (t < 14 ? t * nodes : (26 - t) * nodes + offset);
    terms.x[t] = x + offset;
  }
  forEach<applyBands>(zones.size(), b, zones, terms);
}

static DEVICE Index corner(Index zone, int k, Index side) {
  return zone + (k & 1) + (k >> 1 & 1) * side + (k >> 2) * side * side;
}

static DEVICE void spread(Index position, Out x, In vol, const Index *zones,
                          Index side) {
  Index zone = zones[position];
  double share = 0.125 * vol[zone];
#pragma unroll
  for (int k = 0; k < 8; ++k)
    addAtomically(x + corner(zone, k, side), share);
}

TWIN(NODAL_ACCUMULATION_3D, Out x, In vol, Zones zones, Index side) {
  forEach<spread>(zones.size(), x, vol, zones, side);
}

static DEVICE void pressure1(Index i, Out bvc, In compression, double cls) {
  bvc[i] = cls * (compression[i] + 1);
}

static DEVICE void pressure2(Index i, Out p, In bvc, In eOld, In vol,
                             double cut, double least, double volMax) {
  double value = flush(bvc[i] * eOld[i], cut);
  p[i] = atLeast(vol[i] >= volMax ? 0 : value, least);
}

TWIN(PRESSURE, In compression, Out bvc, Array p, In eOld, In vol, double cls,
     double cut, double least, double volMax) {
  forEach<pressure1>(p.size(), bvc, compression, cls);
  forEach<pressure2>(p.size(), p, bvc, eOld, vol, cut, least, volMax);
}

static DEVICE void volume(Index position, Out vol, In x, In y, In z, Index side,
                          Index first) {
  Index i = first + position;
  auto at = [=](In w, int k) { return w[corner(i, k, side)]; };
  auto tripleProduct = [=](int a, int b, int m, int n) {
    auto s = [=](In w) {
      return (at(w, 7) - at(w, a)) + (at(w, b) - at(w, 0));
    };
    auto u = [=](In w) { return at(w, 7) - at(w, m); };
    auto v = [=](In w) { return at(w, n) - at(w, 0); };
    return s(x) * (u(y) * v(z) - u(z) * v(y)) +
           s(y) * (u(z) * v(x) - u(x) * v(z)) +
           s(z) * (u(x) * v(y) - u(y) * v(x));
  };
  vol[i] = (tripleProduct(1, 6, 2, 3) + tripleProduct(2, 5, 4, 6) +
            tripleProduct(4, 3, 1, 5)) *
           0.083333333333333333;
}

TWIN(VOL3D, In x, In y, In z, Out vol, Index side, Index first, Index count) {
  forEach<volume>(count, vol, x, y, z, side, first);
}

static DEVICE void gather(Index position, Out vol, In x, const Index *zones,
                          Index side) {
  Index zone = zones[position];
  double sum = x[zone];
#pragma unroll
  for (int k = 1; k < 8; ++k)
    sum += x[corner(zone, k, side)];
  vol[zone] = 0.125 * sum;
}

TWIN(ZONAL_ACCUMULATION_3D, Out vol, In x, Zones zones, Index side) {
  forEach<gather>(zones.size(), vol, x, zones, side);
}
