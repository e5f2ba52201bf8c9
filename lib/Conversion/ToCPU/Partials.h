//===- Partials.h - Reductions over a CPU's ranges --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOCPU_PARTIALS_H
#define OFFLOAD_LIB_CONVERSION_TOCPU_PARTIALS_H

#include "Conversion/Common/DeviceModule.h"
#include "Schedule/Scratch.h"

namespace mlir::offload {

/// The partial results of the ranges of a kernel that has no blocks.
class Partials {
public:
  Partials(Emitter &emit, KernelOp kernel, const DeviceArguments &arguments,
           Value numRanges);

  /// Gathers what the threads contribute that `emitThreads` runs.
  void emitRange(Value range, function_ref<void()> emitThreads);
  /// Combines those of all ranges into the regions, in order.
  void merge();

private:
  Values getPartials(const Reduction &reduction);
  Values getTargets(const Reduction &reduction) const;

  Emitter &emit;
  KernelOp kernel;
  const DeviceArguments &arguments;
  Value numRanges;
  Scratch scratch;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOCPU_PARTIALS_H
