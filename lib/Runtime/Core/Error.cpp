//===- Error.cpp - Reporting a failure ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Error.h"

#include "Runtime/Core/Scope.h"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <unistd.h>
#include <utility>

using namespace offloadrt;

static std::mutex handlerMutex;
static OffloadErrorHandler installedHandler;
static void *installedData;
static thread_local int pendingKind;

void offloadSetErrorHandler(OffloadErrorHandler handler, void *userData) {
  std::lock_guard lock(handlerMutex);
  installedHandler = handler;
  installedData = userData;
}

int offloadrt::exchangeError(int kind) {
  return std::exchange(pendingKind, kind);
}

int offloadClearError() { return exchangeError(0); }

bool offloadrt::hasFailed() { return pendingKind != 0; }

std::string offloadrt::substitute(std::string_view message,
                                  const int64_t *values) {
  std::string text;
  for (int i = 0; i < 4; ++i) {
    size_t at = message.find("{}");
    if (at == std::string_view::npos)
      break;
    text.append(message.substr(0, at)).append(std::to_string(values[i]));
    message.remove_prefix(at + 2);
  }
  return text.append(message);
}

void offloadrt::die(const char *location, const char *message) {
  // Of several failing threads, the first speaks.
  static std::atomic<bool> dying;
  while (dying.exchange(true))
    pause();
  std::fflush(nullptr);
  std::fprintf(stderr, "%s: error: %s\n", location, message);
  // Other threads may be running, and this may be inside an exit handler.
  _exit(1);
}

void offloadrt::report(const Error &error, const char *callLocation) {
  if (hasFailed())
    return;
  const char *location =
      error.location.empty() ? callLocation : error.location.c_str();
  std::unique_lock lock(handlerMutex);
  OffloadErrorHandler handler = installedHandler;
  void *data = installedData;
  lock.unlock();
  if (const Scope *scope = Scope::get()) {
    handler = scope->onError;
    data = scope->userData;
  } else if (!handler) {
    die(location, error.message.c_str());
  }
  pendingKind = error.kind;
  if (handler)
    handler(error.kind, location, error.message.c_str(), data);
}
