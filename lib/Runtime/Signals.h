//===- Signals.h - Hardware faults in CPU kernels ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_SIGNALS_H
#define OFFLOAD_LIB_RUNTIME_SIGNALS_H

#include "Runtime/ABI.h"

namespace offloadrt {

/// While one exists, a bad address or a division by zero ends the process with
/// a message that names the launch. Other signals go to their earlier handlers.
class KernelSignalScope {
public:
  explicit KernelSignalScope(const abi::Call &call);
  KernelSignalScope(const KernelSignalScope &) = delete;
  ~KernelSignalScope();

private:
  const abi::Call &call;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_SIGNALS_H
