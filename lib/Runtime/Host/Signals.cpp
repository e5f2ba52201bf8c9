//===- Signals.cpp - Faults of CPU kernels --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Host/Signals.h"

#include <csetjmp>
#include <csignal>
#include <mutex>
#include <pthread.h>

using namespace offloadrt;

constexpr int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

namespace {
struct Catcher {
  sigjmp_buf exit;
  volatile int signal = 0;
};
} // namespace

/// Unlike a `thread_local`, this allocates nothing when a handler first reads
/// it on someone else's thread.
static pthread_key_t catcherKey;
static struct sigaction earlier[NSIG];

static Catcher *getCatcher() {
  return static_cast<Catcher *>(pthread_getspecific(catcherKey));
}

void offloadrt::passSignalOn(int signal) {
  Catcher *catcher = getCatcher();
  catcher->signal = signal;
  siglongjmp(catcher->exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

static void onSignal(int number, siginfo_t *info, void *context) {
  // A code of 0 or less means that it was sent, not caused.
  bool isCaused = info->si_code > 0;
  if (isCaused && getCatcher())
    passSignalOn(number);
  const struct sigaction next = earlier[number];
  if (next.sa_flags & SA_RESETHAND) {
    earlier[number].sa_flags = 0;
    earlier[number].sa_handler = SIG_DFL;
  }
  if (next.sa_flags & SA_SIGINFO)
    return next.sa_sigaction(number, info, context);
  if (next.sa_handler != SIG_DFL && next.sa_handler != SIG_IGN)
    return next.sa_handler(number);
  if (next.sa_handler == SIG_IGN && !isCaused)
    return;
  signal(number, SIG_DFL);
  raise(number);
}

static void install() {
  pthread_key_create(&catcherKey, nullptr);
  for (int number : faults) {
    sigaction(number, nullptr, &earlier[number]);
    // The earlier handler runs with the mask and the flags that it asked for.
    struct sigaction action = earlier[number];
    action.sa_sigaction = onSignal;
    action.sa_flags =
        (action.sa_flags & (SA_NODEFER | SA_RESTART)) | SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, nullptr);
  }
}

int offloadrt::catchSignals(void (*body)(void *), void *data) {
  static std::once_flag installed;
  std::call_once(installed, install);
  Catcher catcher, *outer = getCatcher();
  pthread_setspecific(catcherKey, &catcher);
  // Saving the mask would cost a system call for each launch.
  if (!sigsetjmp(catcher.exit, 0)) { // NOLINT(modernize-avoid-setjmp-longjmp)
    body(data);
  } else {
    sigset_t blocked = earlier[catcher.signal].sa_mask;
    sigaddset(&blocked, catcher.signal);
    pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  }
  pthread_setspecific(catcherKey, outer);
  return catcher.signal;
}

const char *offloadrt::describeSignal(int signal) {
  return signal == SIGFPE   ? "integer division by zero or overflow"
         : signal == SIGILL ? "illegal instruction"
                            : "illegal address";
}
