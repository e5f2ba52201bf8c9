//===- Elements.cpp - Twins of RAJAPerf's finite elements -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A team applies an operator to one element, an axis at a time. `b` and `g`
// hold the basis and its gradient, by node and then by quadrature point.

#include "Loops.h"

using namespace twin;

template <int n, typename Term>
static DEVICE double addUp(Term term) {
  double total = 0;
#pragma unroll
  for (int k = 0; k < n; ++k)
    total += term(k);
  return total;
}

#define SUM(n, term) addUp<n>([&](int k) { return term; })
#define THREAD [&](int z, int y, int x)

static DEVICE void convect(Index, Index e, Out out, In in, In op, In b, In bt,
                           In g) {
  SHARED double s[3][4][4][4], t[3][4][4][4];
  in += 27 * e, out += 27 * e, op += 3 * 64 * e;
  share<3, 3, 3>(THREAD { s[0][z][y][x] = in[9 * z + 3 * y + x]; });
  waitForTeam();
  share<3, 3, 4>(THREAD {
    double value = SUM(3, b[4 * k + x] * s[0][z][y][k]);
    double slope = SUM(3, g[4 * k + x] * s[0][z][y][k]);
    s[1][z][y][x] = value, s[2][z][y][x] = slope;
  });
  waitForTeam();
  share<3, 4, 4>(THREAD {
    double dx = SUM(3, b[4 * k + y] * s[2][z][k][x]);
    double dy = SUM(3, g[4 * k + y] * s[1][z][k][x]);
    double value = SUM(3, b[4 * k + y] * s[1][z][k][x]);
    t[0][z][y][x] = dx, t[1][z][y][x] = dy, t[2][z][y][x] = value;
  });
  waitForTeam();
  share<4, 4, 4>(THREAD {
    double dx = SUM(3, b[4 * k + z] * t[0][k][y][x]);
    double dy = SUM(3, b[4 * k + z] * t[1][k][y][x]);
    double dz = SUM(3, g[4 * k + z] * t[2][k][y][x]);
    In here = op + 16 * z + 4 * y + x;
    s[0][z][y][x] = here[0] * dx + here[64] * dy + here[128] * dz;
  });
  waitForTeam();
  share<3, 4, 4>(
      THREAD { s[1][z][y][x] = SUM(4, bt[3 * k + z] * s[0][k][y][x]); });
  waitForTeam();
  share<3, 3, 4>(
      THREAD { s[2][z][y][x] = SUM(4, bt[3 * k + y] * s[1][z][k][x]); });
  waitForTeam();
  share<3, 3, 3>(THREAD {
    out[9 * z + 3 * y + x] += SUM(4, bt[3 * k + x] * s[2][z][y][k]);
  });
}

TWIN(CONVECTION3DPA, Array out, In in, In op, In b, In bt, In g) {
  forEachTeam<convect, 4, 4, 4>(1, out.size(), out, in, op, b, bt, g);
}

static DEVICE void diffuse(Index, Index e, Out out, In in, In op, In basis,
                           In gradient) {
  SHARED double b[3][4], g[3][4], s[3][4][4][4], t[3][4][4][4];
  in += 27 * e, out += 27 * e, op += 6 * 64 * e;
  share<3, 3, 3>(THREAD { s[2][z][y][x] = in[9 * z + 3 * y + x]; });
  share<1, 3, 4>([&](int, int y, int x) {
    b[y][x] = basis[4 * y + x], g[y][x] = gradient[4 * y + x];
  });
  waitForTeam();
  share<3, 3, 4>(THREAD {
    double value = SUM(3, b[k][x] * s[2][z][y][k]);
    double slope = SUM(3, g[k][x] * s[2][z][y][k]);
    s[0][z][y][x] = value, s[1][z][y][x] = slope;
  });
  waitForTeam();
  share<3, 4, 4>(THREAD {
    double dx = SUM(3, b[k][y] * s[1][z][k][x]);
    double dy = SUM(3, g[k][y] * s[0][z][k][x]);
    double value = SUM(3, b[k][y] * s[0][z][k][x]);
    t[0][z][y][x] = dx, t[1][z][y][x] = dy, t[2][z][y][x] = value;
  });
  waitForTeam();
  share<4, 4, 4>(THREAD {
    double dx = SUM(3, b[k][z] * t[0][k][y][x]);
    double dy = SUM(3, b[k][z] * t[1][k][y][x]);
    double dz = SUM(3, g[k][z] * t[2][k][y][x]);
    In here = op + 16 * z + 4 * y + x;
    double xx = here[0], xy = here[64], xz = here[128], yy = here[192],
           yz = here[256], zz = here[320];
    s[0][z][y][x] = xx * dx + xy * dy + xz * dz;
    s[1][z][y][x] = xy * dx + yy * dy + yz * dz;
    s[2][z][y][x] = xz * dx + yz * dy + zz * dz;
  });
  waitForTeam();
  share<4, 4, 3>(THREAD {
    double u = SUM(4, g[x][k] * s[0][z][y][k]);
    double v = SUM(4, b[x][k] * s[1][z][y][k]);
    double w = SUM(4, b[x][k] * s[2][z][y][k]);
    t[0][z][y][x] = u, t[1][z][y][x] = v, t[2][z][y][x] = w;
  });
  waitForTeam();
  share<4, 3, 3>(THREAD {
    double u = SUM(4, b[y][k] * t[0][z][k][x]);
    double v = SUM(4, g[y][k] * t[1][z][k][x]);
    double w = SUM(4, b[y][k] * t[2][z][k][x]);
    s[0][z][y][x] = u, s[1][z][y][x] = v, s[2][z][y][x] = w;
  });
  waitForTeam();
  share<3, 3, 3>(THREAD {
    out[9 * z + 3 * y + x] += SUM(4, b[z][k] * s[0][k][y][x]) +
                              SUM(4, b[z][k] * s[1][k][y][x]) +
                              SUM(4, g[z][k] * s[2][k][y][x]);
  });
}

TWIN(DIFFUSION3DPA, Array out, In in, In op, In b, In g) {
  forEachTeam<diffuse, 4, 4, 4>(1, out.size(), out, in, op, b, g);
}

/// The coordinates' derivatives along each axis of the reference cube.
static DEVICE void findJacobian(double (&j)[3][3], const double (&nodes)[3][8],
                                const double (&weights)[3][4]) {
  constexpr int from[3][4] = {{0, 3, 4, 7}, {0, 1, 4, 5}, {0, 1, 3, 2}};
  constexpr int to[3][4] = {{1, 2, 5, 6}, {3, 2, 7, 6}, {4, 5, 7, 6}};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis)
#pragma unroll
    for (int c = 0; c < 3; ++c)
      j[axis][c] = SUM(4, (nodes[c][to[axis][k]] - nodes[c][from[axis][k]]) *
                              weights[axis][k]);
}

static DEVICE void addProducts(double (&matrix)[12][12], double weight,
                               const double (&map)[3][3],
                               const double (&basis)[3][12]) {
  double v[3][12];
#pragma unroll
  for (int m = 0; m < 12; ++m)
#pragma unroll
    for (int c = 0; c < 3; ++c)
      v[c][m] = map[c][0] * basis[0][m] + map[c][1] * basis[1][m] +
                map[c][2] * basis[2][m];
#pragma unroll
  for (int p = 0; p < 12; ++p) {
#pragma unroll
    for (int m = p; m < 12; ++m) {
      matrix[p][m] +=
          weight * (v[0][p] * v[0][m] + v[1][p] * v[1][m] + v[2][p] * v[2][m]);
      matrix[m][p] = matrix[p][m];
    }
  }
}

static DEVICE void addPoint(double (&matrix)[12][12],
                            const double (&nodes)[3][8], double x, double y,
                            double z) {
  double u = 1 - x, v = 1 - y, w = 1 - z;
  const double weights[3][4] = {{v * w, y * w, v * z, y * z},
                                {u * w, x * w, u * z, x * z},
                                {u * v, x * v, u * y, x * y}};
  const double curls[3][12] = {{0, 0, 0, 0, u, x, -u, -x, -u, -x, u, x},
                               {-v, -y, v, y, 0, 0, 0, 0, v, -v, y, -y},
                               {w, -w, z, -z, -w, w, -z, z, 0, 0, 0, 0}};
  double j[3][3], inverse[3][3], scaled[3][3], edges[3][12] = {};
  findJacobian(j, nodes, weights);
  auto cofactor = [&](int r, int c) {
    return j[(r + 1) % 3][(c + 1) % 3] * j[(r + 2) % 3][(c + 2) % 3] -
           j[(r + 1) % 3][(c + 2) % 3] * j[(r + 2) % 3][(c + 1) % 3];
  };
  double det = SUM(3, j[0][k] * cofactor(0, k));
  double perDet = 1 / (det + 1e-50), perSize = 1 / (fabs(det) + 1e-50);
#pragma unroll
  for (int r = 0; r < 3; ++r) {
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      inverse[r][c] = cofactor(c, r) * perDet;
      scaled[r][c] = j[c][r] * perSize;
    }
#pragma unroll
    for (int k = 0; k < 4; ++k)
      edges[r][4 * r + k] = weights[r][k];
  }
  addProducts(matrix, 0.125 * fabs(det), inverse, edges);
  addProducts(matrix, 0.125 * fabs(det), scaled, curls);
}

static DEVICE void sumEdgeMatrix(Index position, Out sums, In x, In y, In z,
                                 Index side, Index first) {
  Index zone = first + position;
  double nodes[3][8], matrix[12][12] = {};
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    Index i = zone + (k & 1) + (k >> 1 & 1) * side + (k >> 2) * side * side;
    nodes[0][k] = x[i], nodes[1][k] = y[i], nodes[2][k] = z[i];
  }
  auto point = [](int k) {
    return k ? 0.788675134594812882 : 0.211324865405187118;
  };
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j)
      for (int k = 0; k < 2; ++k)
        addPoint(matrix, nodes, point(i), point(j), point(k));
  sums[zone] = addUp<12>([&](int m) { return SUM(12, matrix[m][k]); });
}

TWIN(EDGE3D, In x, In y, In z, Out sums, Index side, Index first, Index count) {
  forEach<sumEdgeMatrix>(count, sums, x, y, z, side, first);
}

static DEVICE void assembleMass(Index, Index e, Out matrix, In op, In basis) {
  SHARED double b[5][4], d[5][5][5];
  share<1, 5, 4>([&](int, int y, int x) { b[y][x] = basis[5 * x + y]; });
  share<5, 5, 5>(THREAD { d[x][y][z] = op[125 * e + 25 * z + 5 * y + x]; });
  waitForTeam();
  share<4, 4, 4>(THREAD {
    for (int jx = 0; jx < 4; ++jx) {
      for (int jy = 0; jy < 4; ++jy) {
        for (int jz = 0; jz < 4; ++jz) {
          double total = 0;
          for (int kx = 0; kx < 5; ++kx)
            for (int ky = 0; ky < 5; ++ky)
              for (int kz = 0; kz < 5; ++kz)
                total += b[kx][x] * b[kx][jx] * b[ky][y] * b[ky][jy] *
                         b[kz][z] * b[kz][jz] * d[kx][ky][kz];
          matrix[(64 * e + 16 * jz + 4 * jy + jx) * 64 + 16 * z + 4 * y + x] =
              total;
        }
      }
    }
  });
}

TWIN(MASS3DEA, Array matrix, In op, In b) {
  forEachTeam<assembleMass, 4, 4, 4>(1, matrix.size(), matrix, op, b);
}

/// A team of one layer, in which each thread works along z.
template <int nz, int ny, int nx, typename Term, typename Store>
static DEVICE void shareColumns(Term term, Store store) {
  share<1, ny, nx>([&](int, int y, int x) {
    double column[nz];
#pragma unroll
    for (int z = 0; z < nz; ++z)
      column[z] = term(z, y, x);
#pragma unroll
    for (int z = 0; z < nz; ++z)
      store(z, y, x) = column[z];
  });
}

static DEVICE void applyMass(Index, Index e, Out out, In in, In op, In basis,
                             In transposed) {
  SHARED double b[5][5], s[5][5][5], t[5][5][5];
  in += 64 * e, out += 64 * e, op += 125 * e;
  auto toS = THREAD->double & { return s[z][y][x]; };
  auto toT = THREAD->double & { return t[z][y][x]; };
  auto toOut = THREAD->double & { return out[16 * z + 4 * y + x]; };
  shareColumns<4, 4, 4>(THREAD { return in[16 * z + 4 * y + x]; }, toS);
  share<1, 4, 5>([&](int, int y, int x) { b[y][x] = basis[5 * y + x]; });
  waitForTeam();
  shareColumns<4, 4, 5>(THREAD { return SUM(4, b[k][x] * s[z][y][k]); }, toT);
  waitForTeam();
  shareColumns<4, 5, 5>(THREAD { return SUM(4, b[k][y] * t[z][k][x]); }, toS);
  waitForTeam();
  shareColumns<5, 5, 5>(
      THREAD { return SUM(4, b[k][z] * s[k][y][x]) * op[25 * z + 5 * y + x]; },
      toT);
  waitForTeam();
  share<1, 5, 4>([&](int, int y, int x) { b[y][x] = transposed[4 * y + x]; });
  waitForTeam();
  shareColumns<5, 5, 4>(THREAD { return SUM(5, b[k][x] * t[z][y][k]); }, toS);
  waitForTeam();
  shareColumns<5, 4, 4>(THREAD { return SUM(5, b[k][y] * s[z][k][x]); }, toT);
  waitForTeam();
  shareColumns<4, 4, 4>(
      THREAD { return toOut(z, y, x) + SUM(5, b[k][z] * t[k][y][x]); }, toOut);
}

TWIN(MASS3DPA, Array out, In in, In op, In b, In bt) {
  forEachTeam<applyMass, 1, 5, 5>(1, out.size(), out, in, op, b, bt);
}
