//===- Schedule.h - Schedules, and the kernels they give --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_SCHEDULE_H
#define OFFLOAD_LIB_SCHEDULE_SCHEDULE_H

#include "Dialect/Marks.h"
#include "Target/Target.h"

namespace mlir::offload {

/// The steps that the kernel's schedule gives a target; null if it leaves the
/// target out. With `asGpu`, they are those that it gives any GPU.
ArrayAttr findSteps(KernelOp kernel, const Target &target, bool asGpu);

/// The module of the kernels that are scheduled for the target, if there is one
/// and it has not been converted.
ModuleOp findScheduled(ModuleOp host, const Target &target);

/// What scheduling for `arch` made of the host's kernel.
Mapping getMapping(KernelOp kernel, StringRef arch);

/// Some images of a kernel that take the same grid and block.
struct ImageGroup {
  Mapping mapping;
  SmallVector<int64_t> images;
  /// The mappings of those that have no blocks, and so take any.
  std::vector<Mapping> loops = {};
};
FailureOr<SmallVector<ImageGroup>> groupImages(KernelOp kernel,
                                               ArrayRef<ImageOp> images);

/// Tells the built-in steps which passes carry them out.
void registerStepPasses(DialectRegistry &registry);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_SCHEDULE_H
