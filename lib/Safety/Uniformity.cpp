//===- Uniformity.cpp - Threads arrive together ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Uniformity.h"

#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::offload;

static LogicalResult check(ArrayRef<Operation *> ops,
                           const Divergence &divergence, StringRef group) {
  for (Operation *op : ops) {
    Operation *split = divergence.findSplitAround(op);
    if (!split)
      continue;
    InFlightDiagnostic error = emitError(op->getLoc())
                               << "'" << op->getName()
                               << "' must be reached by every thread of a "
                               << group << " [workgroup]";
    error.attachNote(split->getLoc())
        << (isa<ViewOp>(split) ? "threads that own nothing skip this view"
                               : "threads may take different paths here");
    return error;
  }
  return success();
}

LogicalResult offload::checkBarriers(KernelOp kernel) {
  SmallVector<Operation *> ops;
  kernel.walk([&](gpu::BarrierOp op) { ops.push_back(op); });
  return check(ops, Divergence::withinBlock(kernel), "block");
}

LogicalResult offload::checkSubgroups(KernelOp kernel,
                                      ArrayRef<int64_t> block) {
  SmallVector<Operation *> ops;
  kernel.walk([&](Operation *op) {
    if (isSubgroupOp(op) && op->getParentOp() != kernel)
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  // Along x alone, a thread's number does not depend on the block's size.
  bool isNumbered = kernel.getBlock() || block[1] * block[2] == 1;
  return check(ops,
               Divergence::withinSubgroup(
                   kernel, isNumbered ? block : ArrayRef<int64_t>()),
               "subgroup");
}
