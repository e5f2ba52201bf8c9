//===- Basic.cpp - Twins of RAJAPerf's Basic group ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The index lists are in Algorithm.cpp, with the other users of CUB.

#include "Reduce.h"

#include <climits>

using namespace twin;

struct Pointers {
  In rows[26];
};

static DEVICE void addRows(Index i, Out y, Pointers x, Index count) {
  double total = 0;
  for (Index row = 0; row < count; ++row)
    total += x.rows[row][i];
  y[i] = total;
}

TWIN(ARRAY_OF_PTRS, Array y, Array x) {
  Pointers pointers = {};
  for (Index row = 0; row < x.size(); ++row)
    pointers.rows[row] = x.data + row * x.size(1);
  forEach<addRows>(y.size(), y, pointers, x.size());
}

ELEMENTWISE(COPY8, Out y0, Out y1, Out y2, Out y3, Out y4, Out y5, Out y6,
            Out y7, In x0, In x1, In x2, In x3, In x4, In x5, In x6, In x7) {
  y0[i] = x0[i];
  y1[i] = x1[i];
  y2[i] = x2[i];
  y3[i] = x3[i];
  y4[i] = x4[i];
  y5[i] = x5[i];
  y6[i] = x6[i];
  y7[i] = x7[i];
}

ELEMENTWISE(DAXPY, Out y, In x, double a) { y[i] += a * x[i]; }

ELEMENTWISE(DAXPY_ATOMIC, Out y, In x, double a) {
  addAtomically(y + i, a * x[i]);
}

ELEMENTWISE(IF_QUAD, Out x1, Out x2, In a, In b, In c) {
  double discriminant = b[i] * b[i] - 4 * a[i] * c[i];
  if (discriminant >= 0) {
    double root = sqrt(discriminant);
    x2[i] = (root - b[i]) / (2 * a[i]);
    x1[i] = (-root - b[i]) / (2 * a[i]);
  } else {
    x1[i] = x2[i] = 0;
  }
}

ELEMENTWISE(INIT3, Out out1, Out out2, Out out3, In a, In b) {
  out1[i] = out2[i] = out3[i] = -a[i] - b[i];
}

ELEMENTWISE(INIT_VIEW1D, Out a, double step) { a[i] = (i + 1) * step; }

ELEMENTWISE(INIT_VIEW1D_OFFSET, Out a, double step, Index first) {
  a[i] = (first + i) * step;
}

static DEVICE void multiplyTiles(Index teamY, Index teamX, Out c, In a, In b,
                                 Index n) {
  SHARED double left[16][16], right[16][16], totals[16][16];
  Index top = 16 * teamY, first = 16 * teamX;
  share<1, 16, 16>([&](int, int y, int x) { totals[y][x] = 0; });
  for (Index start = 0; start < n; start += 16) {
    share<1, 16, 16>([&](int, int y, int x) {
      left[y][x] =
          top + y < n && start + x < n ? a[(top + y) * n + start + x] : 0;
      right[y][x] =
          start + y < n && first + x < n ? b[(start + y) * n + first + x] : 0;
    });
    waitForTeam();
    share<1, 16, 16>([&](int, int y, int x) {
      for (int k = 0; k < 16; ++k)
        totals[y][x] += left[y][k] * right[k][x];
    });
    waitForTeam();
  }
  share<1, 16, 16>([&](int, int y, int x) {
    if (top + y < n && first + x < n)
      c[(top + y) * n + first + x] = totals[y][x];
  });
}

TWIN(MAT_MAT_SHARED, Array c, In a, In b) {
  Index teams = (c.size() + 15) / 16;
  forEachTeam<multiplyTiles, 1, 16, 16>(teams, teams, c, a, b, c.size());
}

ELEMENTWISE(MULADDSUB, Out product, Out sum, Out difference, In a, In b) {
  product[i] = a[i] * b[i];
  sum[i] = a[i] + b[i];
  difference[i] = a[i] - b[i];
}

#ifdef __CUDACC__
/// A block has 16 copies of each bin, of which there are at most 16.
static __launch_bounds__(256) __global__
    void addToBins(Index n, Out totals, const Index *bins, In x, Index count) {
  __shared__ double copies[16 * 16];
  copies[threadIdx.x] = 0;
  __syncthreads();
  for (Index i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&copies[bins[i] * 16 + threadIdx.x % 16], x[i]);
  __syncthreads();
  if (threadIdx.x >= count)
    return;
  double total = 0;
  for (int copy = 0; copy < 16; ++copy)
    total += copies[threadIdx.x * 16 + copy];
  if (total != 0)
    atomicAdd(&totals[threadIdx.x], total);
}
#else
static void addToBin(Index i, Out totals, const Index *bins, In x) {
  addAtomically(totals + bins[i], x[i]);
}
#endif

TWIN(MULTI_REDUCE, Array totals, const Index *bins, Array x) {
  forEach<setElement<double>>(totals.size(), totals, 0.0);
#ifdef __CUDACC__
  addToBins<<<blocksAtOnce<addToBins>(x.size()), 256, 0, getStream()>>>(
      x.size(), totals.data, bins, x.data, totals.size());
#else
  forEach<addToBin>(x.size(), totals, bins, x);
#endif
}

static DEVICE void initNested(Index k, Index j, Index i, Out a, Index nj,
                              Index ni) {
  a[(k * nj + j) * ni + i] = 1e-8 * i * j * k;
}

TWIN(NESTED_INIT, Array a) {
  forEach3<initNested>(a.size(), a.size(1), a.size(2), a, a.size(1), a.size(2));
}

static DEVICE double slice(Index i, double dx) {
  double x = (double(i) + 0.5) * dx;
  return dx / (1 + x * x);
}

static DEVICE void addSlice(Index i, Out quarter, double dx) {
  addAtomically(quarter, slice(i, dx));
}

TWIN(PI_ATOMIC, Out quarter, Index n) {
  forEach<setElement<double>>(1, quarter, 0.0);
  forEach<addSlice>(n, quarter, 1.0 / n);
}

TWIN(PI_REDUCE, Out quarter, Index n) {
  reduce<slice>(n, Sum{quarter}, 1.0 / n);
}

/// The sum of some numbers, the least and the greatest.
template <typename T>
struct Survey {
  struct Value {
    T sum, least, greatest;
  };
  T *sum, *least, *greatest;

  static DEVICE Value identity() {
    if constexpr (sizeof(T) == sizeof(int))
      return {0, INT_MAX, INT_MIN};
    else
      return {0, HUGE_VAL, -HUGE_VAL};
  }
  static DEVICE Value combine(Value a, Value b) {
    return {a.sum + b.sum, b.least < a.least ? b.least : a.least,
            b.greatest > a.greatest ? b.greatest : a.greatest};
  }
  DEVICE void reset() const {
    Value start = identity();
    *sum = start.sum, *least = start.least, *greatest = start.greatest;
  }
  DEVICE void publish(Value value) const {
    addAtomically(sum, value.sum);
    replaceIf(least, value.least, [=](T old) { return value.least < old; });
    replaceIf(greatest, value.greatest,
              [=](T old) { return value.greatest > old; });
  }
};

#ifdef __CUDACC__
template <>
DEVICE void Survey<int>::publish(Value value) const {
  atomicAdd(sum, value.sum);
  atomicMin(least, value.least);
  atomicMax(greatest, value.greatest);
}
#endif

static DEVICE Survey<int>::Value surveyInt(Index i, const int *x) {
  return {x[i], x[i], x[i]};
}

TWIN(REDUCE3_INT, int *sum, int *least, int *greatest, ArrayOf<int> x) {
  reduce<surveyInt>(x.size(), Survey<int>{sum, least, greatest}, x);
}

struct SurveyOfPoints {
  using Axis = Survey<double>;
  struct Value {
    Axis::Value x, y;
  };
  Axis x, y;

  static DEVICE Value identity() {
    return {Axis::identity(), Axis::identity()};
  }
  static DEVICE Value combine(Value a, Value b) {
    return {Axis::combine(a.x, b.x), Axis::combine(a.y, b.y)};
  }
  DEVICE void reset() const { x.reset(), y.reset(); }
  DEVICE void publish(Value value) const {
    x.publish(value.x), y.publish(value.y);
  }
};

static DEVICE SurveyOfPoints::Value surveyPoint(Index i, In x, In y) {
  return {{x[i], x[i], x[i]}, {y[i], y[i], y[i]}};
}

TWIN(REDUCE_STRUCT, Out sums, Out least, Out greatest, Array x, In y) {
  SurveyOfPoints result = {{sums, least, greatest},
                           {sums + 1, least + 1, greatest + 1}};
  reduce<surveyPoint>(x.size(), result, x, y);
}

static DEVICE double nearness(Index i, double x0, double h, double y, double xp,
                              double yp) {
  double x = x0 + i * h;
  return 1 / sqrt((x - xp) * (x - xp) + (y - yp) * (y - yp));
}

TWIN(TRAP_INT, Out total, Index n, double x0, double h, double y, double xp,
     double yp) {
  reduce<nearness>(n, Sum{total}, x0, h, y, xp, yp);
}
