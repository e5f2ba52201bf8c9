//===- Stack.h - Room for a CPU kernel's own arrays -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_HOST_STACK_H
#define OFFLOAD_LIB_RUNTIME_HOST_STACK_H

namespace offloadrt {

/// Calls `body`, which does not throw, on this thread. If the thread's stack
/// has too little left for a kernel, it gets another for the call.
void runWithRoom(void (*body)(void *), void *data);

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_HOST_STACK_H
