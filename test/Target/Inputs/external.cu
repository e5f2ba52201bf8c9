// Device code of the program's own, and a call of cuBLAS, between our kernels.
#include <cstdint>
#include <cublas_v2.h>

__global__ void addLate(float *y, int64_t n) {
  // Slow, so that a kernel of ours that did not wait would show.
  for (long long start = clock64(); clock64() - start < 2000000;) {
  }
  if (threadIdx.x < n)
    y[threadIdx.x] += 100;
}

extern "C" void addThenScale(cudaStream_t stream, int64_t n, float *y) {
  addLate<<<1, 32, 0, stream>>>(y, n);
  cublasHandle_t handle;
  float factor = 3;
  if (cublasCreate(&handle) || cublasSetStream(handle, stream) ||
      cublasSscal(handle, int(n), &factor, y, 1))
    abort();
}
