//===- Stage.h - A small input in workgroup memory --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_STAGE_H
#define OFFLOAD_LIB_SCHEDULE_STAGE_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Whether the parameter is an input of rank 2 that is only loaded from and
/// measured, so that a copy with other strides can stand in for it.
bool canStage(Value parameter);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_STAGE_H
