//===- CheckSchedule.cpp - The rules, after the steps ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Safety/Simplify.h"
#include "Safety/Uniformity.h"
#include "Safety/WorkgroupRaces.h"
#include "Schedule/Step.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHECKSCHEDULEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult checkInputs(KernelOp kernel) {
  LogicalResult result = success();
  for (Value parameter : kernel.getParameters())
    if (isa<MemRefType>(parameter.getType()))
      forEachUseOfViews(parameter, [&](OpOperand &use) {
        if (std::optional<Access> access = getAccess(use.getOwner());
            access && access->writes)
          result = emitError(access->op->getLoc())
                   << "the schedule writes " << describeBuffer(parameter)
                   << ", which is an input [no-escape]";
      });
  return result;
}

/// A view with other strides has the sizes, and so the checks, of the input
/// that it stands for.
static LogicalResult checkIndices(KernelOp kernel, ArrayRef<int64_t> block,
                                  function_ref<bool(Value)> isProved) {
  return failure(
      kernel
          .walk([&](Operation *op) -> WalkResult {
            std::optional<Access> access = getAccess(op);
            if (!access || !access->memref.getType().getMemorySpace() ||
                isProved(access->memref) ||
                access->memref.getDefiningOp<memref::ReinterpretCastOp>() ||
                staysInside(*access, kernel, block))
              return success();
            return emitError(op->getLoc())
                   << "the schedule's index into "
                   << describeBuffer(access->memref)
                   << " may be out of bounds [in-bounds]";
          })
          .wasInterrupted());
}

/// States the blocks that the steps made, as the source would have.
static SmallVector<int64_t> stateBlock(KernelOp kernel) {
  if (DistributeAttr blocks = Mapping::get(kernel).blocks)
    kernel.setBlockAttr(blocks.getBlock());
  if (kernel.getBlock())
    return getStatedBlock(kernel);
  SmallVector<int64_t> bound(Mapping::get(kernel).teams ? 2
                                                        : getNumAxes(kernel),
                             getMaxBlockThreads(kernel));
  bound.resize(3, 1);
  return bound;
}

/// Matrix units read two whole stages.
static void spellOutReads(GroupMultiplyOp op) {
  Emitter emit(op);
  MemRefType type = op.getMemref().getType();
  for (Value stage : {op.getStage(), op.getPrevious()})
    vector::LoadOp::create(
        emit,
        VectorType::get(type.getShape().drop_front(), type.getElementType()),
        op.getMemref(), {stage, emit.index(0), emit.index(0)});
}

static LogicalResult check(KernelOp kernel) {
  if (failed(requireStage(kernel, Stage::Lowered)) ||
      failed(checkInputs(kernel)))
    return failure();
  if (!hasBlocks(kernel))
    return success();
  // The proofs are stronger once equal values are the same value.
  OwningOpRef<KernelOp> copy = kernel.clone();
  SmallVector<int64_t> block = stateBlock(*copy);
  gatherInvariants(*copy);
  simplify(*copy);
  copy->walk(spellOutReads);
  ArrayRef<BlockArgument> added =
      copy->getWorkgroupBuffers().take_back(Mapping::get(kernel).addedBuffers);
  // The source's own buffers were proved, or waived, with their views in sight.
  auto isProved = [&](Value memref) {
    Value root = getUnderlyingBuffer(memref);
    return seesBlock(kernel) && !root.getDefiningOp<RecycleOp>() &&
           !llvm::is_contained(added, root);
  };
  return failure((!kernel.getUnsafe() && failed(checkBarriers(*copy))) ||
                 (!seesBlock(kernel) && failed(checkSubgroups(*copy, block))) ||
                 failed(checkWorkgroupRaces(*copy, block, isProved)) ||
                 failed(checkIndices(*copy, block, isProved)));
}

namespace {
struct CheckSchedule : offload::impl::CheckSchedulePassBase<CheckSchedule> {
  void runOnOperation() override {
    if (failed(check(getOperation())))
      signalPassFailure();
  }
};
} // namespace
