//===- Guards.h - Guards that a smaller launch makes needless ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SAFETY_GUARDS_H
#define OFFLOAD_SAFETY_GUARDS_H

#include "Analysis/Kernels.h"

namespace mlir::offload {

/// If all that a lowered kernel does lies under `id < n`, its launches end at
/// `n`, and the test goes.
void trimLaunches(KernelOp kernel, ArrayRef<LaunchOp> launches);

} // namespace mlir::offload

#endif // OFFLOAD_SAFETY_GUARDS_H
