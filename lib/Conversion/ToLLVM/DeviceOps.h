//===- DeviceOps.h - Our own ops in device functions ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_DEVICEOPS_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_DEVICEOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::offload {

class Constants;

/// Lowers our views of buffers and, on a CPU, `gpu.printf`.
void lowerDeviceOps(Operation *deviceModule);

/// Calls the C library for a `gpu.printf` of the host's, and flushes its
/// output.
LogicalResult lowerHostPrintf(Operation *print, Constants &constants);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_DEVICEOPS_H
