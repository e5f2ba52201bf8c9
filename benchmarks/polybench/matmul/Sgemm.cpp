//===- Sgemm.cpp - cuBLAS, as offload.launch_external calls it ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cstdlib>
#include <cublas_v2.h>

/// In cuBLAS's default mode, so without TF32.
extern "C" void sgemm(cudaStream_t stream, int n, const float *a,
                      const float *b, float *c) {
  static cublasHandle_t handle;
  const float one = 1;
  // cuBLAS is column-major, so the factors change places.
  if ((!handle && cublasCreate(&handle)) || cublasSetStream(handle, stream) ||
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n,
                  &one, c, n))
    std::abort();
}
