//===- Signals.h - Faults of CPU kernels ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_HOST_SIGNALS_H
#define OFFLOAD_LIB_RUNTIME_HOST_SIGNALS_H

namespace offloadrt {

/// Runs compiled code on this thread. If it makes a bad access, it ends there,
/// and this returns the signal; otherwise 0. A signal on any other thread, or
/// at any other time, goes to the handler that the process had.
int catchSignals(void (*body)(void *), void *data);

/// Ends the body that this thread runs, as if it had met the signal itself.
[[noreturn]] void passSignalOn(int signal);

const char *describeSignal(int signal);

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_HOST_SIGNALS_H
