//===- Threads.cpp - Giving up the GIL, across exit and fork --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Support.h"

#include <atomic>
#include <pthread.h>

using namespace offloadpy;

static std::atomic<int> numWorking;
static bool wasForkedMidway;

bool WithoutGIL::isPossible() { return !wasForkedMidway; }

WithoutGIL::WithoutGIL() {
  if (!isPossible()) {
    Failure failure;
    Failure::record(OffloadErrorDevice, "",
                    "this process was forked while another thread was "
                    "compiling or in a call; start it with 'spawn' instead",
                    &failure);
    failure.raise();
  }
  ++numWorking;
  state = PyEval_SaveThread();
}

WithoutGIL::~WithoutGIL() {
  --numWorking;
  sleepIfEnded([&] { PyEval_RestoreThread(state); });
}

/// LLVM's and OpenMP's exit handlers free what a daemon thread may be using.
/// The wait has a limit, since that thread may never finish.
static void waitForDaemons() {
  for (int milliseconds = 0; numWorking && milliseconds < 10000; ++milliseconds)
    usleep(1000);
}

void offloadpy::watchExitAndFork() {
  Py_AtExit(waitForDaemons);
  pthread_atfork(nullptr, nullptr,
                 [] { wasForkedMidway |= numWorking.exchange(0) != 0; });
}
