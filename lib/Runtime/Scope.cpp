//===- Scope.cpp - One call that the C API makes --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Scope.h"

#include "Runtime/Platform.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

static thread_local Scope *current;

Scope *Scope::get() { return current; }

bool Scope::isLent(int64_t address) const {
  return std::any_of(lent, lent + numLent, [&](const Span &span) {
    return span.begin <= address && address < span.end;
  });
}

bool offloadRtRunInScope(const ScopeRequest &request, void (*body)(void *),
                         void *argument) {
  Scope scope{request};
  Scope *outer = std::exchange(current, &scope);
  int outerError = exchangeError(0);
  body(argument);
  for (OpenDevice *open : scope.unsettled)
    guard("offload", [&] {
      open->use([](Device &device, Residency &) { device.settle(); });
    });
  if (scope.lender && scope.stream)
    guard("offload", [&] {
      scope.lender->use([&](Device &device, Residency &) {
        device.backend->runBefore(scope.stream);
      });
    });
  current = outer;
  return exchangeError(outerError) == 0;
}
