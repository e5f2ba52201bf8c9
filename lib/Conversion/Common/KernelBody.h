//===- KernelBody.h - A kernel's body in a device function ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_KERNELBODY_H
#define OFFLOAD_LIB_CONVERSION_COMMON_KERNELBODY_H

#include "Conversion/Common/DeviceModule.h"
#include "Conversion/Common/Shuffles.h"

namespace mlir::offload {

/// Copies a scheduled kernel's body to the emitter's position, for the thread
/// with these global ids. Each `offload.contribute` and `offload.accumulate`
/// stays as it is.
void emitThread(Emitter &emit, KernelOp kernel,
                const DeviceArguments &arguments, ValueRange ids);

/// The same for a kernel with blocks, in terms of the `gpu` dialect. Each of
/// its workgroup buffers becomes an alloca, which the caller replaces.
void emitBlockThread(Emitter &emit, KernelOp kernel,
                     const DeviceArguments &arguments, ShuffleStyle shuffles);

/// The memory that the op describes.
Value emitScratch(Emitter &emit, const DeviceArguments &arguments,
                  ScratchOp scratch);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_KERNELBODY_H
