//===- GridBody.h - A kernel as one thread of a grid of blocks --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_GRIDBODY_H
#define OFFLOAD_LIB_SCHEDULE_GRIDBODY_H

#include "Conversion/Common/DeviceModule.h"
#include "Conversion/Common/Shuffles.h"

namespace mlir::offload {

/// Emits what each thread of a GPU's grid runs, in terms of the `gpu` dialect.
/// With `startsEarly`, it first waits for the previous kernel (sm_90 and
/// later).
void emitGridBody(Emitter &emit, KernelOp kernel,
                  const DeviceArguments &arguments, bool startsEarly,
                  ShuffleStyle shuffles);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_GRIDBODY_H
