//===- Cuda.h - The part of CUDA's driver that is stood in for ----*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shares nothing with the runtime's declarations, so that each checks the
// other.

#ifndef OFFLOAD_TEST_DRIVER_STANDIN_CUDA_H
#define OFFLOAD_TEST_DRIVER_STANDIN_CUDA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum CuResult {
  CuInvalidValue = 1,
  CuOutOfMemory = 2,
  CuNotInitialized = 3,
  CuNoDevice = 100,
  CuInvalidDevice = 101,
  CuInvalidImage = 200,
  CuInvalidContext = 201,
  CuNoBinaryForGpu = 209,
  CuUnsupportedPtx = 222,
  CuInvalidHandle = 400,
  CuIllegalState = 401,
  CuNotFound = 500,
  CuNotReady = 600,
  CuDriverMismatch = 803,
  CuCaptureUnsupported = 900,
  CuCaptureInvalidated = 901,
  CuCaptureMerge = 902,
  CuCaptureUnmatched = 903,
  CuCaptureUnjoined = 904,
  CuCaptureIsolation = 905,
  CuCaptureImplicit = 906,
  CuCapturedEvent = 907,
  CuCaptureWrongThread = 908,
  CuUnknown = 999,
};
enum CuStreamFlags { CuBlocking, CuNonBlocking };
enum CuCaptureMode { CuGlobal, CuThreadLocal, CuRelaxed };
enum CuCaptureStatus { CuNotCapturing, CuCapturing, CuInvalidated };
enum CuMemoryType { CuHostMemory = 1, CuDeviceMemory = 2 };

#define CU_LEGACY_STREAM ((void *)1)
#define CU_PER_THREAD_STREAM ((void *)2)

typedef struct CuRectangle {
  size_t left, top;
  int type;
  char *host, *device;
  void *array;
  size_t pitch;
} CuRectangle;

typedef struct CuCopy2D {
  CuRectangle from, to;
  size_t width, height;
} CuCopy2D;

typedef struct CuLaunchAttribute {
  int id, padding, value, rest[15];
} CuLaunchAttribute;

typedef struct CuLaunch {
  unsigned grid[3], block[3], sharedBytes;
  void *stream;
  CuLaunchAttribute *attributes;
  unsigned numAttributes;
} CuLaunch;

int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);
int cuGetErrorString(int error, const char **text);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDeviceTotalMem_v2(size_t *bytes, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxGetCurrent(void **context);
int cuCtxSetCurrent(void *context);
int cuCtxSynchronize(void);

int cuStreamCreate(void **stream, unsigned flags);
int cuStreamDestroy_v2(void *stream);
int cuStreamGetId(void *stream, unsigned long long *id);
int cuStreamQuery(void *stream);
int cuStreamSynchronize(void *stream);
int cuStreamWaitEvent(void *stream, void *event, unsigned flags);
int cuEventCreate(void **event, unsigned flags);
int cuEventDestroy_v2(void *event);
int cuEventRecord(void *event, void *stream);
int cuEventQuery(void *event);
int cuEventSynchronize(void *event);
int cuEventElapsedTime(float *milliseconds, void *start, void *end);

int cuMemAlloc_v2(void **memory, size_t bytes);
int cuMemFree_v2(void *memory);
int cuMemHostAlloc(void **memory, size_t bytes, unsigned flags);
int cuMemFreeHost(void *memory);
int cuPointerGetAttributes(unsigned count, int *attributes, void **results,
                           const void *pointer);
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream);
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream);
int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream);
int cuMemcpy2DAsync_v2(const CuCopy2D *copy, void *stream);
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, void *stream);

int cuModuleLoadData(void **module, const void *image);
int cuModuleUnload(void *module);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuFuncSetAttribute(void *function, int attribute, int value);
int cuLaunchKernelEx(const CuLaunch *launch, void *function, void **parameters,
                     void **extra);

int cuStreamBeginCapture_v2(void *stream, int mode);
int cuStreamEndCapture(void *stream, void **graph);
int cuStreamIsCapturing(void *stream, int *status);
int cuStreamGetCaptureInfo_v2(void *stream, int *status, uint64_t *id,
                              void **graph, const void **dependencies,
                              size_t *numDependencies);
int cuThreadExchangeStreamCaptureMode(int *mode);
int cuGraphInstantiateWithFlags(void **executable, void *graph,
                                unsigned long long flags);
int cuGraphLaunch(void *executable, void *stream);
int cuGraphDestroy(void *graph);
int cuGraphExecDestroy(void *executable);
int cuUserObjectCreate(void **object, void *data, void (*destroy)(void *),
                       unsigned references, unsigned flags);
int cuUserObjectRelease(void *object, unsigned count);
int cuGraphRetainUserObject(void *graph, void *object, unsigned count,
                            unsigned flags);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_TEST_DRIVER_STANDIN_CUDA_H
