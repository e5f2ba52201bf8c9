//===- Algorithm.cpp - Twins of RAJAPerf's Algorithm group ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Also Basic's index lists. RAJAPerf's INDEXLIST has a single-pass scan of its
// own, for which CUB's selection stands here.

#include "Reduce.h"

#ifdef __CUDACC__
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#else
#include <algorithm>
#include <vector>
#endif

using namespace twin;

static DEVICE void countAtomically(Index i, Out counters) {
  addAtomically(counters + i % 4096, 1.0);
}

TWIN(ATOMIC, Out counters, Index n) { forEach<countAtomically>(n, counters); }

#ifdef __CUDACC__
/// Calls a CUB algorithm. Its scratch memory is never freed, since a graph may
/// refer to it.
template <typename Call>
static void callCub(Index n, Call call) {
  static void *scratch;
  static size_t bytes;
  static Index sizedFor = -1;
  if (std::exchange(sizedFor, n) != n) {
    call(nullptr, bytes);
    cudaMalloc(&scratch, bytes);
  }
  call(scratch, bytes);
}

template <typename T>
static void scan(T *sums, const T *x, Index n) {
  callCub(n, [=](void *scratch, size_t &bytes) {
    cub::DeviceScan::ExclusiveSum(scratch, bytes, x, sums, int(n), getStream());
  });
}

TWIN(HISTOGRAM, ArrayOf<unsigned long long> counts, ArrayOf<Index> bins) {
  callCub(bins.size(), [=](void *scratch, size_t &bytes) {
    cub::DeviceHistogram::HistogramEven(
        scratch, bytes, bins.data, counts.data, int(counts.size() + 1),
        Index(0), counts.size(), int(bins.size()), getStream());
  });
}

struct IsNegativeAt {
  In x;
  __device__ bool operator()(int i) const { return x[i] < 0; }
};

TWIN(INDEXLIST, int *list, Index *length, Array x) {
  callCub(x.size(), [=](void *scratch, size_t &bytes) {
    cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<int>(0),
                          list, length, x.size(), IsNegativeAt{x.data},
                          getStream());
  });
  waitIfQueued(); // The host learns the length, as in RAJAPerf.
}

TWIN(MEMCPY, Array y, In x) {
  cudaMemcpyAsync(y.data, x, y.size() * sizeof(double), cudaMemcpyDefault,
                  getStream());
}

TWIN(MEMSET, Array x, double value) {
  cudaMemsetAsync(x.data, int(value), x.size() * sizeof(double), getStream());
}

TWIN(REDUCE_SUM, Out total, Array x) {
  callCub(x.size(), [=](void *scratch, size_t &bytes) {
    cub::DeviceReduce::Sum(scratch, bytes, x.data, total, int(x.size()),
                           getStream());
  });
}

TWIN(SORT, Out sorted, Array x) {
  callCub(x.size(), [=](void *scratch, size_t &bytes) {
    cub::DeviceRadixSort::SortKeys(scratch, bytes, x.data, sorted,
                                   int(x.size()), 0, 64, getStream());
  });
}

TWIN(SORTPAIRS, Out sortedKeys, Out sortedValues, Array keys, In values) {
  callCub(keys.size(), [=](void *scratch, size_t &bytes) {
    cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data, sortedKeys,
                                    values, sortedValues, int(keys.size()), 0,
                                    64, getStream());
  });
}
#else
constexpr Index pieces = 64;

/// Calls `use` with each index and the sum of the terms before it.
template <typename T, typename Term, typename Use>
static T scanBy(Index n, Term term, Use use) {
  T starts[pieces + 1] = {};
#pragma omp parallel for
  for (Index piece = 0; piece < pieces; ++piece) {
    T total = 0;
    for (Index i = n * piece / pieces; i < n * (piece + 1) / pieces; ++i)
      total += term(i);
    starts[piece + 1] = total;
  }
  for (Index piece = 0; piece < pieces; ++piece)
    starts[piece + 1] += starts[piece];
#pragma omp parallel for
  for (Index piece = 0; piece < pieces; ++piece) {
    T total = starts[piece];
    for (Index i = n * piece / pieces; i < n * (piece + 1) / pieces; ++i)
      use(i, std::exchange(total, total + term(i)));
  }
  return starts[pieces];
}

template <typename T>
static void scan(T *sums, const T *x, Index n) {
  scanBy<T>(
      n, [=](Index i) { return x[i]; }, [=](Index i, T sum) { sums[i] = sum; });
}

/// Sorts pieces side by side, and then merges them in pairs.
template <typename T, typename Less>
static void sortStably(T *items, Index n, Less less) {
  auto start = [=](Index piece) { return items + n * piece / pieces; };
#pragma omp parallel for
  for (Index piece = 0; piece < pieces; ++piece)
    std::stable_sort(start(piece), start(piece + 1), less);
  for (Index width = 1; width < pieces; width *= 2) {
#pragma omp parallel for
    for (Index piece = 0; piece < pieces; piece += 2 * width)
      std::inplace_merge(start(piece), start(piece + width),
                         start(piece + 2 * width), less);
  }
}

static void countBin(Index i, Index *counts, const Index *bins) {
  addAtomically(counts + bins[i], Index(1));
}

TWIN(HISTOGRAM, ArrayOf<Index> counts, ArrayOf<Index> bins) {
  std::fill_n(counts.data, counts.size(), 0);
  forEach<countBin>(bins.size(), counts, bins);
}

TWIN(INDEXLIST, int *list, Index *length, Array x) {
  *length = scanBy<Index>(
      x.size(), [=](Index i) { return x.data[i] < 0; },
      [=](Index i, Index before) {
        if (x.data[i] < 0)
          list[before] = int(i);
      });
}

ELEMENTWISE(MEMCPY, Out y, In x) { y[i] = x[i]; }

ELEMENTWISE(MEMSET, Out x, double value) { x[i] = value; }

static double element(Index i, In x) { return x[i]; }

TWIN(REDUCE_SUM, Out total, Array x) {
  reduce<element>(x.size(), Sum{total}, x);
}

TWIN(SORT, Out sorted, Array x) {
  forEach<atMEMCPY>(x.size(), sorted, x);
  sortStably(sorted, x.size(), [](double a, double b) { return a < b; });
}

TWIN(SORTPAIRS, Out sortedKeys, Out sortedValues, Array keys, In values) {
  using Pair = std::pair<double, double>;
  static std::vector<Pair> pairs;
  pairs.resize(keys.size());
#pragma omp parallel for
  for (Index i = 0; i < keys.size(); ++i)
    pairs[i] = {keys.data[i], values[i]};
  sortStably(pairs.data(), keys.size(),
             [](Pair a, Pair b) { return a.first < b.first; });
#pragma omp parallel for
  for (Index i = 0; i < keys.size(); ++i)
    sortedKeys[i] = pairs[i].first, sortedValues[i] = pairs[i].second;
}
#endif

static DEVICE void markNegative(Index i, Index *counts, In x) {
  counts[i] = x[i] < 0;
}

static DEVICE void listMarked(Index i, int *list, Index *length,
                              const Index *counts, Index n) {
  if (counts[i] != counts[i + 1])
    list[counts[i]] = int(i);
  if (i == n - 1)
    *length = counts[n];
}

TWIN(INDEXLIST_3LOOP, int *list, Index *length, Index *counts, Array x) {
  forEach<markNegative>(x.size(), counts, x);
  scan(counts, counts, x.size() + 1);
  forEach<listMarked>(x.size(), list, length, counts, x.size());
}

TWIN(SCAN, Out sums, Array x) { scan(sums, x.data, x.size()); }
