//===- Signals.cpp - Hardware faults in CPU kernels -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Signals.h"

#include "Runtime/Error.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>

using namespace offloadrt;

static std::atomic<const abi::Call *> running;
static struct sigaction earlier[NSIG];

static void onSignal(int number, siginfo_t *info, void *context) {
  if (const abi::Call *call = running.load()) {
    char message[256];
    std::snprintf(message, sizeof message, "kernel '%s' faulted: %s",
                  call->text,
                  number == SIGFPE   ? "integer division by zero or overflow"
                  : number == SIGILL ? "illegal instruction"
                                     : "illegal address");
    die(call->location, message);
  }
  const struct sigaction &next = earlier[number];
  if (next.sa_flags & SA_SIGINFO)
    return next.sa_sigaction(number, info, context);
  sigaction(number, &next, nullptr);
  raise(number);
}

KernelSignalScope::KernelSignalScope(const abi::Call &call) : call(call) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
      sigaction(number, &action, &earlier[number]);
  });
  running.store(&call, std::memory_order_release);
}

KernelSignalScope::~KernelSignalScope() {
  const abi::Call *expected = &call;
  running.compare_exchange_strong(expected, nullptr);
}
