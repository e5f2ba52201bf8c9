//===- GpuDriver.h - What GPUs' drivers have in common ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUDRIVER_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUDRIVER_H

#include "Runtime/Core/Backend.h"

#include <dlfcn.h>

namespace offloadrt::gpu {

/// 0 for success.
using Result = int;
using Handle = void *;

// The drivers agree on these values.
constexpr Result outOfMemory = 2, notReady = 600;
constexpr Result illegalAddress = 700, launchTimeout = 702, assertion = 710,
                 launchFailed = 719;
constexpr unsigned nonBlockingStream = 1, untimedEvent = 2, portableMemory = 1;
/// A capture mode in which no call of this thread's harms a capture.
constexpr int relaxedCapture = 2;
constexpr int activeCapture = 1;
/// The handles that stand for the default stream, and for the thread's own.
constexpr uintptr_t legacyStream = 1, threadStream = 2;

/// Destroys its handle. A failure to do so leaves nothing to be done.
struct Destroyer {
  void operator()(void *handle) const { destroy(handle); }
  Result (*destroy)(void *);
};
/// A stream, an event or a graph.
using Owned = std::unique_ptr<void, Destroyer>;
using PinnedMemory = std::unique_ptr<char, Destroyer>;

/// Says whether the library has the function.
template <typename Function>
bool bind(Function *&function, void *library, const char *symbol) {
  function = reinterpret_cast<Function *>(dlsym(library, symbol));
  return function;
}

/// A driver that was opened at run time. Its back end fills in the functions
/// that all drivers have, and overrides what each spells in its own way.
class Driver {
public:
  virtual ~Driver() = default;

  Result (*deviceCount)(int *);
  Result (*deviceGet)(int *, int);
  Result (*deviceAttribute)(int *, int, int);
  Result (*deviceMemory)(size_t *, int);
  Result (*waitContext)();
  Result (*exchangeCaptureMode)(int *);
  Result (*getCapture)(Handle, int *, uint64_t *, Handle *, const Handle **,
                       size_t *);
  Result (*createStream)(Handle *, unsigned);
  Result (*destroyStream)(Handle);
  Result (*waitStream)(Handle);
  Result (*streamAfterEvent)(Handle, Handle, unsigned);
  Result (*createEvent)(Handle *, unsigned);
  Result (*destroyEvent)(Handle);
  Result (*recordEvent)(Handle, Handle);
  Result (*queryEvent)(Handle);
  Result (*waitEvent)(Handle);
  Result (*elapsedTime)(float *, Handle, Handle);
  Result (*allocate)(char **, size_t);
  Result (*deallocate)(char *);
  Result (*allocatePinned)(char **, size_t, unsigned);
  Result (*deallocatePinned)(void *);
  Result (*pointerAttributes)(unsigned, int *, void **, const void *);
  Result (*fill)(char *, unsigned char, size_t, Handle);
  Result (*copyToDevice)(char *, const char *, size_t, Handle);
  Result (*copyFromDevice)(char *, const char *, size_t, Handle);
  Result (*copyWithin)(char *, const char *, size_t, Handle);
  Result (*loadModule)(Handle *, const void *);
  Result (*unloadModule)(Handle);
  Result (*getFunction)(Handle *, Handle, const char *);

  /// A context names the device that the thread's calls go to.
  virtual Result getContext(Handle &context) const = 0;
  virtual Result setContext(Handle context) const = 0;
  /// Has read pageable memory when it returns, as `copyToDevice` has.
  virtual Result copyRows(const Copy &copy, bool toDevice,
                          Handle stream) const = 0;
  virtual bool isPinned(const void *host) const = 0;
  virtual std::string describe(Result result) const = 0;
  /// Whether it comes from a kernel. It surfaces in whichever call follows.
  virtual bool isFault(Result result) const;

  /// Throws unless the driver succeeded. `action` completes "cannot ...".
  void check(Result result, const char *action) const {
    if (result != 0)
      failWith(result, action);
  }
  [[noreturn]] void failWith(Result result, const char *action) const;

  int getDevice(int index) const;
  int getAttribute(int device, int attribute) const;
  Owned makeStream(bool orderedWithDefault) const;
  Owned makeEvent(bool isTimed = false) const;
  bool hasHappened(const Owned &event) const;
  PinnedMemory makePinned(size_t bytes) const;
  /// The id of the capture that one of the caller's streams is in, if any.
  std::optional<uint64_t> findCapture(Handle stream) const;

  /// Why the driver cannot be used. Empty if it can.
  std::string problem;
  /// Whether that is more than the lack of a driver or of a device.
  bool isBroken = false;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUDRIVER_H
