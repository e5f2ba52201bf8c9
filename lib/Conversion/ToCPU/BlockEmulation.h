//===- BlockEmulation.h - A GPU's blocks on a CPU ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOCPU_BLOCKEMULATION_H
#define OFFLOAD_LIB_CONVERSION_TOCPU_BLOCKEMULATION_H

#include "Conversion/Common/Constants.h"
#include "Conversion/Common/DeviceModule.h"

namespace mlir::offload {

/// Emits, into a function, a loop that runs the blocks numbered from `first` to
/// `end`, one thread after another. Where the kernel has barriers, each thread
/// is a coroutine, and the loop resumes them in turn.
void emitBlockLoop(Emitter &emit, KernelOp kernel,
                   const DeviceArguments &arguments, Value first, Value end,
                   Constants &constants, bool sanitize);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOCPU_BLOCKEMULATION_H
