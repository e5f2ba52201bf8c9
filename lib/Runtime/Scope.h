//===- Scope.h - One call that the C API makes ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_SCOPE_H
#define OFFLOAD_LIB_RUNTIME_SCOPE_H

#include "Runtime/Error.h"

#include <csetjmp>
#include <vector>

namespace offloadrt {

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
  /// The caller's queue on that device, or null.
  void *stream = nullptr;
  /// Says whether the call should stop; or null.
  bool (*shouldStop)(void *userData) = nullptr;
};

struct OpenDevice;

/// While it lasts, the thread's errors go to the caller, and lent memory is
/// used where it is.
struct Scope : ScopeRequest {
  /// This thread's, or null.
  static Scope *get();

  bool isLent(int64_t address) const;
  /// Asks `shouldStop`, if it has not been asked for a while.
  bool isCancelled();

  /// The device that `device` names, once the call has used it.
  OpenDevice *lender = nullptr;
  /// The devices that have run a kernel that may have failed a check.
  std::vector<OpenDevice *> unsettled;
  /// When to ask `shouldStop` next, in milliseconds; 0 before the first look.
  int64_t nextPoll = 0;
  /// Where a call that cannot go on returns to.
  std::jmp_buf exit;
};

} // namespace offloadrt

/// Runs `body` in a scope. Returns whether it met no error. Compiled code does
/// not call this, so it is no part of the ABI.
extern "C" OFFLOAD_RUNTIME_API bool
offloadRtRunInScope(const offloadrt::ScopeRequest &request,
                    void (*body)(void *), void *argument);

#endif // OFFLOAD_LIB_RUNTIME_SCOPE_H
