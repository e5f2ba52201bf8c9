//===- Stack.cpp - Room for a CPU kernel's own arrays ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Host/Stack.h"

#include <cstdint>
#include <memory>
#include <pthread.h>
#include <ucontext.h>

/// A kernel's `alloca`s may take 256 KiB.
constexpr uintptr_t neededBytes = 384 << 10, lentBytes = 1 << 20;

static uintptr_t findLowestAddress() {
  pthread_attr_t attributes;
  void *lowest = nullptr;
  size_t size = 0;
  if (!pthread_getattr_np(pthread_self(), &attributes)) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return uintptr_t(lowest);
}

void offloadrt::runWithRoom(void (*body)(void *), void *data) {
  static thread_local uintptr_t lowest = findLowestAddress();
  if (uintptr_t(__builtin_frame_address(0)) - lowest >= neededBytes)
    return body(data);

  static thread_local struct {
    void (*body)(void *);
    void *data;
  } pending;
  pending = {body, data};
  std::unique_ptr<char[]> stack(new char[lentBytes]);
  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = {stack.get(), 0, lentBytes};
  callee.uc_link = &caller;
  makecontext(&callee, [] { pending.body(pending.data); }, 0);
  swapcontext(&caller, &callee);
}
