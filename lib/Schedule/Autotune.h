//===- Autotune.h - Several schedules, for the runtime to time --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_AUTOTUNE_H
#define OFFLOAD_SCHEDULE_AUTOTUNE_H

#include "Analysis/Kernels.h"
#include "Target/Target.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::offload {

/// The steps that a kernel may take on a target; the cost model's come first.
SmallVector<ArrayAttr> findRivals(KernelOp kernel, ArrayAttr chosen,
                                  const Hardware &hardware);

/// Names the kernel and its rivals in the record of choices.
std::string getTuningKey(KernelOp kernel, ArrayRef<ArrayAttr> rivals);

/// For each key in such a record, the choice for its largest launches.
FailureOr<llvm::StringMap<unsigned>> readChoices(StringRef file, Location loc);

/// Has each launch ask the runtime which of the versions to run. The first is
/// its own kernel, which is all that a CPU runs if they are `forGpu`.
void pickAmong(LaunchOp launch, ArrayRef<KernelOp> versions, StringRef key,
               bool forGpu);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_AUTOTUNE_H
