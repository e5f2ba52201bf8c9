//===- ThreadBody.h - Copies of a kernel's body -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_THREADBODY_H
#define OFFLOAD_LIB_CONVERSION_COMMON_THREADBODY_H

#include "Conversion/Common/DeviceModule.h"

namespace mlir::offload {

/// Copies a lowered kernel's body into a device function.
class ThreadBody {
public:
  /// Starts each reduction's running total, at the emitter's position.
  ThreadBody(Emitter &emit, KernelOp kernel, const DeviceArguments &arguments);

  /// Emits the body for the thread with these three global ids. With none, the
  /// kernel's own id ops stay.
  void emitOne(ValueRange ids = {});

  /// The same in steps: a thread's values at the start, and one of its ops.
  IRMapping bind(ValueRange ids);
  void emitOp(Operation *op, IRMapping &mapping);

  /// Gives a parameter another value in later copies.
  void substitute(unsigned parameter, Value value);

  /// What the threads emitted so far have contributed to a `reduce` region.
  struct Total {
    RegionType type;
    Value target, sum;
  };
  SmallVector<Total> totals;
  KernelOp kernel;
  /// The kernel's workgroup buffers.
  SmallVector<Value> workgroup;

private:
  Emitter &emit;
  const DeviceArguments &arguments;
  SmallVector<Value> parameters;
  DenseMap<Value, Value> sums;
};

/// How many numbers the kernel's reductions produce.
int64_t countReducedElements(KernelOp kernel);

MemRefType getWorkgroupType(ArrayRef<int64_t> shape, Type element);

/// A buffer that the block's threads share. Each target replaces the op.
Value allocateWorkgroup(Emitter &emit, ArrayRef<int64_t> shape, Type element);

/// Scratch memory for `count` partial results of each element of a total. The
/// element's indices come first.
SmallVector<Value> getPartials(Emitter &emit, const DeviceArguments &arguments,
                               ArrayRef<ThreadBody::Total> totals, Value count);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_THREADBODY_H
