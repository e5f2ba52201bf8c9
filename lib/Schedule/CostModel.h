//===- CostModel.h - Choosing a kernel's schedule ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_COSTMODEL_H
#define OFFLOAD_LIB_SCHEDULE_COSTMODEL_H

#include "Dialect/Emitter.h"
#include "Target/Target.h"
#include "offload/Transforms/Passes.h"

namespace mlir::offload {

/// What the cost model says of a kernel that cannot see its block.
struct Choice {
  SmallVector<Attribute> steps;

  /// Other steps, for the launches that meet a condition.
  struct Variant {
    /// Ends the name of its kernel. Variants of one name have one condition.
    StringRef name;
    SmallVector<Attribute> steps;
    std::function<Value(Emitter &, LaunchOp)> emitCondition;
    /// The variants of other targets whose launches its steps suit as well.
    SmallVector<StringRef, 2> alsoFor = {};
  };
  /// A launch takes the first that it can.
  std::vector<Variant> variants;

  struct Remark {
    /// The optimisation's name, as for `--disable`.
    StringRef name;
    bool applies;
    std::string text;
  };
  SmallVector<Remark> remarks;
};

Choice chooseSchedule(KernelOp kernel, const Hardware &hardware,
                      const TuneKernelsPassOptions &allowed);

/// For a kernel that sees its block: the step that spares it many loads from
/// workgroup memory, if any. It is the same on every GPU, as `omptarget` needs.
Choice chooseBlockItems(KernelOp kernel);

/// The blocks for a kernel that has none, and has `steps` still to come.
DistributeAttr chooseBlocks(KernelOp kernel, const Hardware &hardware,
                            ArrayRef<Attribute> steps);

/// The `grain` of the kernel's `Mapping`.
int64_t chooseGrain(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_COSTMODEL_H
