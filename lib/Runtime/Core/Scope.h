//===- Scope.h - One call that the C API makes ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_SCOPE_H
#define OFFLOAD_LIB_RUNTIME_CORE_SCOPE_H

#include "Runtime/Core/Error.h"
#include "Runtime/Core/Verdicts.h"

#include <csetjmp>
#include <memory>
#include <vector>

namespace offloadrt {

/// A claim on device memory that the caller has been given.
struct Claim;

/// A result that the caller wants in the lender's memory.
struct DeviceResult {
  /// -1 for a scalar.
  int64_t rank, elementBytes;
  /// Null until it has been handed over, and for one in lent memory.
  Claim *claim = nullptr;
  /// A byte's address on the device, less its address on the host.
  int64_t shift = 0;
  /// Whether the function allocated it, and has left the host's pages alone.
  bool isAllocated = false, isUntouched = false;
};

/// What the caller says about a call into compiled code.
struct ScopeRequest {
  OffloadErrorHandler onError;
  void *userData;
  /// The device whose memory `lent` is in, such as "cuda:0"; or null.
  const char *device = nullptr;
  struct Span {
    int64_t begin, end;
  };
  const Span *lent = nullptr;
  size_t numLent = 0;
  /// The caller's stream on that device; null for the default one.
  void *stream = nullptr;
  /// Whether the call also takes or returns an array on the host.
  bool hasHostArrays = false;
  /// Whether it leaves the faults of its kernels to the next wait.
  bool defersFaults = false;
  /// Says whether the call should stop; or null.
  bool (*shouldStop)(void *userData) = nullptr;
  /// What takes the place of `OFFLOAD_DEVICE`; or null.
  const char *wantedDevice = nullptr;
  /// One for each result, if they are to stay on `device`; or null.
  DeviceResult *results = nullptr;
  size_t numResults = 0;
  /// The allocated pointers of the arguments, which are not the function's.
  void *const *borrowed = nullptr;
  size_t numBorrowed = 0;
};

struct DeviceGroup;
struct OpenDevice;
class Queue;

/// A kind of device, and the one of them for an op that names none.
struct Selection {
  const DeviceGroup *group = nullptr;
  int index = 0;
};

/// While it lasts, the thread's errors go to the caller, and lent memory is
/// used where it is.
struct Scope : ScopeRequest {
  /// This thread's, or null.
  static Scope *get();

  bool isLent(int64_t address) const;
  /// Asks `shouldStop`, if it has not been asked for a while.
  bool isCancelled();

  /// What `device` or `wantedDevice` names, once the call has needed it.
  Selection selection;
  /// The device that `device` names and the queue of `stream`, once the call
  /// has used them.
  OpenDevice *lender = nullptr;
  std::shared_ptr<Queue> queue;
  /// Whether it has put memory of the host's on a device.
  bool usesHostMemory = false;
  bool hasHandedOver = false;
  /// An address in the last buffer to leave a device, if the host has touched
  /// none of that.
  int64_t untouched = 0;
  /// The devices that have run a kernel that may have failed a check.
  std::vector<OpenDevice *> unsettled;
  /// Those on lent lists, which the caller may change once the call returns.
  Verdicts verdicts;
  /// When to ask `shouldStop` next, in milliseconds; 0 before the first look.
  int64_t nextPoll = 0;
  /// Where a call that cannot go on returns to.
  std::jmp_buf exit;
};

} // namespace offloadrt

// Compiled code calls none of these, so they are no part of the ABI.

/// Runs `body` in a scope. Returns whether it met no error.
extern "C" OFFLOAD_RUNTIME_API bool
offloadRtRunInScope(const offloadrt::ScopeRequest &request,
                    void (*body)(void *), void *argument);

/// Once a call has succeeded, frees the host's memory of a result that it has
/// handed over.
extern "C" OFFLOAD_RUNTIME_API void offloadRtFreeResult(void *allocated,
                                                        bool isUntouched);
/// See `mlirOffloadDeviceMemoryRelease`.
extern "C" OFFLOAD_RUNTIME_API void offloadRtRelease(offloadrt::Claim *claim,
                                                     bool isInStreamOrder);

/// The name of the kind that has this `dlpackType`, or null.
extern "C" OFFLOAD_RUNTIME_API const char *offloadRtGetDeviceKind(int type);

#endif // OFFLOAD_LIB_RUNTIME_CORE_SCOPE_H
