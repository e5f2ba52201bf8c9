//===- Privatize.h - Gathering atomic updates close by ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_PRIVATIZE_H
#define OFFLOAD_LIB_SCHEDULE_PRIVATIZE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::offload {

/// The accesses to a parameter, if it is a region and they are all atomics of
/// one kind whose results go unused. Otherwise empty.
SmallVector<memref::AtomicRMWOp> findBlindUpdates(Value parameter);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_PRIVATIZE_H
