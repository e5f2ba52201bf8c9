//===- Runtime.h - What a host program can ask of the runtime -----*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiled modules need none of this. It is for programs that link the `stream`
// runtime and want to survive an error, or to use pinned or device memory.

#ifndef OFFLOAD_RUNTIME_RUNTIME_H
#define OFFLOAD_RUNTIME_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OFFLOAD_RUNTIME_API __attribute__((visibility("default")))

enum OffloadErrorKind {
  /// No such device, no image for it, or a driver failure.
  OffloadErrorDevice = 1,
  /// The device is out of memory.
  OffloadErrorMemory = 2,
  /// A launch or a transfer breaks a rule. Nothing has run.
  OffloadErrorInvalid = 3,
  /// A kernel failed while it ran.
  OffloadErrorFault = 4,
};

/// Receives an error on the thread that met it. The strings last for the call.
typedef void (*OffloadErrorHandler)(enum OffloadErrorKind kind,
                                    const char *location, const char *message,
                                    void *userData);

/// Replaces the default, which prints the error and exits with status 1. Null
/// restores it. After a handler returns, that thread skips its launches and
/// reports nothing more until it calls `offloadClearError`.
OFFLOAD_RUNTIME_API void offloadSetErrorHandler(OffloadErrorHandler handler,
                                                void *userData);

/// Lets this thread launch again. Returns the kind of its error, or 0 if none.
OFFLOAD_RUNTIME_API int offloadClearError(void);

/// Waits for every device in use, and reports a fault of any kernel.
OFFLOAD_RUNTIME_API void offloadSynchronize(void);

/// Allocates host memory that a GPU copies at full speed, aligned to 256 bytes.
/// It is ordinary memory if no GPU is in use. Returns null on failure.
OFFLOAD_RUNTIME_API void *offloadAllocPinned(size_t bytes);
OFFLOAD_RUNTIME_API void offloadFreePinned(void *memory);

#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_RUNTIME_RUNTIME_H
