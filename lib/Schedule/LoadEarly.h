//===- LoadEarly.h - Loads before branches ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_LOADEARLY_H
#define OFFLOAD_LIB_SCHEDULE_LOADEARLY_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// The loads of its own element of an input that every thread makes, but only
/// after a branch.
SmallVector<Operation *> findLateLoads(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_LOADEARLY_H
