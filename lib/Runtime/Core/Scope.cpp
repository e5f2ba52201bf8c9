//===- Scope.cpp - One call that the C API makes --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Scope.h"

#include "Runtime/Core/Platform.h"

#include <algorithm>
#include <ctime>
#include <utility>

using namespace offloadrt;

static thread_local Scope *current;

Scope *Scope::get() { return current; }

bool Scope::isLent(int64_t address) const {
  return std::any_of(lent, lent + numLent, [&](const Span &span) {
    return span.begin <= address && address < span.end;
  });
}

bool Scope::isCancelled() {
  if (!shouldStop)
    return false;
  constexpr int64_t interval = 50;
  timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
  if (now < nextPoll)
    return false;
  return std::exchange(nextPoll, now + interval) && shouldStop(userData);
}

/// Only compiled code, which has no destructors, lies between the two ends.
[[gnu::noinline]] static void run(Scope &scope, void (*body)(void *),
                                  void *argument) {
  if (!_setjmp(scope.exit)) // NOLINT(modernize-avoid-setjmp-longjmp)
    body(argument);
}

void offloadRtAbandon() {
  if (!current)
    die("offload", "the program cannot go on after a failed assertion");
  abi::Call all{nullptr, "offload", "", nullptr, 0, 0, 0, 0};
  offloadRtReclaim(&all, abi::selectedDevice, nullptr);
  _longjmp(current->exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

bool offloadRtRunInScope(const ScopeRequest &request, void (*body)(void *),
                         void *argument) {
  Scope scope{request};
  Scope *outer = std::exchange(current, &scope);
  int outerError = exchangeError(0);
  run(scope, body, argument);
  for (OpenDevice *open : scope.unsettled)
    guard("offload",
          [&] { open->useQueue([](Queue &queue) { queue.settle(); }); });
  if (scope.lender) {
    // The caller may destroy its stream once the call has returned.
    guard("offload", [&] {
      scope.lender->useQueue([](Queue &queue) {
        queue.stream->flush();
        if (!queue.stream->isPermanent())
          queue.mark();
      });
    });
    --scope.queue->numCalls;
  }
  current = outer;
  return exchangeError(outerError) == 0;
}
