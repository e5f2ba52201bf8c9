//===- Threads.h - Giving up the GIL, across exit and fork ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_THREADS_H
#define OFFLOAD_PYTHON_THREADS_H

#include <nanobind/nanobind.h>

#include <cxxabi.h>
#include <unistd.h>

namespace offloadpy {

/// Runs something that may take the GIL. At exit, Python ends a daemon thread
/// that does so by unwinding it, which would run destructors without the GIL.
/// The thread sleeps here instead.
template <typename Body>
auto sleepIfEnded(Body &&body) {
  try {
    return body();
  } catch (abi::__forced_unwind &) {
    while (true)
      pause();
  }
}

/// Gives up the GIL while the compiler or the runtime works.
class WithoutGIL {
public:
  /// Raises DeviceError unless `isPossible`.
  WithoutGIL();
  WithoutGIL(const WithoutGIL &) = delete;
  ~WithoutGIL();

  /// False in a process that was forked while another thread may have held a
  /// lock of the compiler's or the runtime's.
  static bool isPossible();

private:
  PyThreadState *state;
};

void watchExitAndFork();

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_THREADS_H
