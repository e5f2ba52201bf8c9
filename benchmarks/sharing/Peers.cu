// CUB, cuSPARSE and plain CUDA behind one C interface, which peers.py loads.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cusparse.h>
#include <utility>

/// Each peer follows CUB's rule: with no scratch memory it only sets `bytes`.
/// It queues its work on the default stream, and returns 0 unless it failed.
struct Call {
  void *scratch;
  size_t bytes;
  /// The inputs, and then the outputs.
  void *arrays[8];
  int sizes[8];
  /// What cuSPARSE has prepared.
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t x, y;
  bool preprocessed;

  template <typename T>
  T *get(int position) const {
    return static_cast<T *>(arrays[position]);
  }
};

static __global__ void spinKernel(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;)
    ;
}

static __global__ void dotKernel(const float *a, const float *b, float *total,
                                 int n) {
  float own = 0;
  for (int i = blockIdx.x * 1024 + threadIdx.x; i < n; i += gridDim.x * 1024)
    own += a[i] * b[i];
  using Reduce = cub::BlockReduce<float, 1024>;
  __shared__ Reduce::TempStorage storage;
  float sum = Reduce(storage).Sum(own);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

static __global__ void weighKernel(const int *keys, const float *weights,
                                   float *bins, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n)
    atomicAdd(&bins[keys[i]], weights[i]);
}

extern "C" {

/// Keeps the device busy for at least this long, at any clock up to 2 GHz.
int spin(int microseconds) {
  spinKernel<<<1, 1>>>(2000LL * microseconds);
  return cudaGetLastError();
}

int sum(Call &c) {
  return cub::DeviceReduce::Sum(c.scratch, c.bytes, c.get<float>(0),
                                c.get<float>(1), c.sizes[0]);
}

int argmin(Call &c) {
  static float *least;
  if (!least && cudaMalloc(&least, sizeof(float)))
    return cudaGetLastError();
  return cub::DeviceReduce::ArgMin(c.scratch, c.bytes, c.get<float>(0), least,
                                   c.get<int64_t>(1), c.sizes[0]);
}

int scanFloats(Call &c) {
  return cub::DeviceScan::InclusiveSum(c.scratch, c.bytes, c.get<float>(0),
                                       c.get<float>(1), c.sizes[0]);
}

int scanInts(Call &c) {
  return cub::DeviceScan::InclusiveSum(c.scratch, c.bytes, c.get<int>(0),
                                       c.get<int>(1), c.sizes[0]);
}

int compact(Call &c) {
  return cub::DeviceSelect::Flagged(c.scratch, c.bytes, c.get<float>(0),
                                    c.get<bool>(1), c.get<float>(2),
                                    c.get<int64_t>(3), c.sizes[0]);
}

int segmentSums(Call &c) {
  return cub::DeviceSegmentedReduce::Sum(c.scratch, c.bytes, c.get<float>(1),
                                         c.get<float>(2), c.sizes[2],
                                         c.get<int>(0), c.get<int>(0) + 1);
}

int sortKeys(Call &c) {
  return cub::DeviceRadixSort::SortKeys(c.scratch, c.bytes, c.get<int>(0),
                                        c.get<int>(1), c.sizes[0]);
}

int sortPairs(Call &c) {
  return cub::DeviceRadixSort::SortPairs(c.scratch, c.bytes, c.get<int>(0),
                                         c.get<int>(2), c.get<float>(1),
                                         c.get<float>(3), c.sizes[0]);
}

int histogram(Call &c) {
  return cub::DeviceHistogram::HistogramEven(c.scratch, c.bytes, c.get<int>(0),
                                             c.get<int>(1), c.sizes[1] + 1, 0,
                                             c.sizes[1], c.sizes[0]);
}

/// CUB has no weighted histogram, so each key makes one atomic update.
int weightedHistogram(Call &c) {
  if (!c.scratch)
    return 0;
  cudaMemsetAsync(c.arrays[2], 0, c.sizes[2] * sizeof(float));
  weighKernel<<<(c.sizes[0] + 255) / 256, 256>>>(c.get<int>(0), c.get<float>(1),
                                                 c.get<float>(2), c.sizes[0]);
  return cudaGetLastError();
}

/// Adds to the total, with as many blocks as the device holds at once.
int dot(Call &c) {
  static int multiprocessors;
  if (!c.scratch)
    return cudaDeviceGetAttribute(&multiprocessors,
                                  cudaDevAttrMultiProcessorCount, 0);
  dotKernel<<<2 * multiprocessors, 1024>>>(c.get<float>(0), c.get<float>(1),
                                           c.get<float>(2), c.sizes[0]);
  return cudaGetLastError();
}

/// Takes offsets, columns, values, x and y. The first product preprocesses.
int csrProduct(Call &c) {
  static cusparseHandle_t handle;
  const float one = 1, zero = 0;
  auto call = [&](auto function, auto last) {
    return function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, c.matrix,
                    c.x, &zero, c.y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                    last);
  };
  if (!c.scratch) {
    return (!handle && cusparseCreate(&handle)) ||
           cusparseCreateCsr(&c.matrix, c.sizes[4], c.sizes[3], c.sizes[2],
                             c.arrays[0], c.arrays[1], c.arrays[2],
                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F) ||
           cusparseCreateDnVec(&c.x, c.sizes[3], c.arrays[3], CUDA_R_32F) ||
           cusparseCreateDnVec(&c.y, c.sizes[4], c.arrays[4], CUDA_R_32F) ||
           call(cusparseSpMV_bufferSize, &c.bytes);
  }
  if (!std::exchange(c.preprocessed, true))
    if (int status = call(cusparseSpMV_preprocess, c.scratch))
      return status;
  return call(cusparseSpMV, c.scratch);
}

} // extern "C"
