//===- Program.h - Loading and calling compiled code --------------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Programs run on the `stream` runtime. Any thread may call these functions.

#ifndef OFFLOAD_C_PROGRAM_H
#define OFFLOAD_C_PROGRAM_H

#include "offload/Runtime/Runtime.h"

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MlirOffloadProgram {
  void *ptr;
} MlirOffloadProgram;

/// A parameter or a result.
typedef struct MlirOffloadValue {
  /// The name in the source, or else "argN" or "resultN".
  const char *name;
  /// The type of a scalar or of a memref's elements, as MLIR prints it.
  const char *elementType;
  /// The bytes of a scalar or of an element; 0 if a call cannot pass the type.
  int64_t elementBytes;
  /// -1 unless it is a memref. A tensor is passed as a memref.
  int64_t rank;
  /// In elements. INT64_MIN stands for a dynamic one.
  const int64_t *sizes, *strides;
  int64_t offset;
  /// Whether the function may write the memref.
  bool isWritten;
  /// Whether host code may touch its elements, which rules out device memory.
  bool isUsedByHost;
} MlirOffloadValue;

/// A public function. It lasts as long as its program.
typedef struct MlirOffloadFunction {
  const char *name;
  intptr_t numParameters, numResults;
  const MlirOffloadValue *parameters, *results;
} MlirOffloadFunction;

/// Says which memrefs of a call are in a device's memory. They are not copied.
typedef struct MlirOffloadDeviceArguments {
  /// The device, such as "cuda:0". It is the selected one during the call.
  const char *device;
  /// One for each parameter.
  const bool *isOnDevice;
  /// A `CUstream` or a `hipStream_t`, or null for the default one. The call
  /// launches on it, and waits for no other. It may be in a capture if no array
  /// is on the host.
  void *stream;
} MlirOffloadDeviceArguments;

/// The kind of device, such as "cuda", whose memory a `DLDeviceType` of DLPack
/// stands for. Null if no device has such memory of its own.
MLIR_CAPI_EXPORTED const char *mlirOffloadGetDeviceKind(int32_t dlpackType);

/// Loads an `MlirOffloadOutputProgram`, whose bytes the caller may then free.
/// It can call the C library, MLIR's runner utilities and `libraries`. On
/// failure it calls `onError` and returns null.
MLIR_CAPI_EXPORTED MlirOffloadProgram mlirOffloadProgramLoad(
    MlirStringRef bytes, intptr_t numLibraries, const MlirStringRef *libraries,
    OffloadErrorHandler onError, void *userData);

static inline bool mlirOffloadProgramIsNull(MlirOffloadProgram program) {
  return !program.ptr;
}

/// Waits for the devices, and unloads the code.
MLIR_CAPI_EXPORTED void mlirOffloadProgramDestroy(MlirOffloadProgram program);

MLIR_CAPI_EXPORTED intptr_t
mlirOffloadProgramGetNumFunctions(MlirOffloadProgram program);
MLIR_CAPI_EXPORTED const MlirOffloadFunction *
mlirOffloadProgramGetFunction(MlirOffloadProgram program, intptr_t position);
/// Null if there is no such public function.
MLIR_CAPI_EXPORTED const MlirOffloadFunction *
mlirOffloadProgramLookup(MlirOffloadProgram program, MlirStringRef name);

/// Calls a function. `values` points to each argument, and then to room for
/// each result. A memref is MLIR's descriptor: the allocated and the aligned
/// pointer, then the offset, sizes and strides as `int64_t`. It is checked
/// against the parameter's type. `onDevice` may be null.
///
/// The first error, a kernel's failed check included, goes to `onError` before
/// the call returns failure. Written buffers are then undefined, and the next
/// call starts afresh. Launches on device memory may still be running after a
/// call succeeds.
MLIR_CAPI_EXPORTED MlirLogicalResult
mlirOffloadCall(const MlirOffloadFunction *function, void *const *values,
                const MlirOffloadDeviceArguments *onDevice,
                OffloadErrorHandler onError, void *userData);

/// Owns the device memory of a result. It may outlive the program.
typedef struct MlirOffloadDeviceMemory {
  void *ptr;
} MlirOffloadDeviceMemory;

/// Gives the memory back for later calls, unless it is null. It neither waits
/// nor calls the driver. Work that uses the memory may still be queued: if
/// `isInStreamOrder`, only on the stream of the call that made it. Otherwise
/// the memory is not used again until the whole device has been waited for.
MLIR_CAPI_EXPORTED void
mlirOffloadDeviceMemoryRelease(MlirOffloadDeviceMemory memory,
                               bool isInStreamOrder);

/// How a call is made. Zero the struct, and set `size` to its `sizeof`, so that
/// fields that are added later take their defaults.
typedef struct MlirOffloadCallOptions {
  size_t size;
  /// If not null, a long call asks this between launches, about every 50 ms,
  /// on its own thread. If it says so, the call launches no more and fails.
  bool (*shouldStop)(void *userData);
  /// Whether the call need not wait for kernels that hold a check. Their faults
  /// then go to the next call that waits, or to `mlirOffloadWait`, as they do
  /// under capture.
  bool defersFaults;
  /// If not null, the device that runs the call unless it has device arguments.
  /// It is spelled as `OFFLOAD_DEVICE` is, and takes the place of that.
  const char *device;
  /// If not null, and the call has `onDevice`, its memref results are left in
  /// that device's memory, in the order of its stream. This has room for an
  /// owner for each result. That is null for a scalar, for a view of an
  /// argument that is on the device, and after a failure.
  MlirOffloadDeviceMemory *deviceResults;
} MlirOffloadCallOptions;

/// `mlirOffloadCall`, with options.
MLIR_CAPI_EXPORTED MlirLogicalResult mlirOffloadCallWithOptions(
    const MlirOffloadFunction *function, void *const *values,
    const MlirOffloadDeviceArguments *onDevice,
    const MlirOffloadCallOptions *options, OffloadErrorHandler onError,
    void *userData);

/// Waits for every device in use, with the streams and graphs that calls have
/// launched on, and reports a fault that no call has. CUDA does not allow
/// that while any stream is being captured.
MLIR_CAPI_EXPORTED MlirLogicalResult
mlirOffloadWait(OffloadErrorHandler onError, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_C_PROGRAM_H
