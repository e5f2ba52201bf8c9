//===- Distribute.cpp - Threads in blocks ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Distribute.h"

#include "Schedule/CostModel.h"
#include "Schedule/FastPath.h"
#include "Schedule/Geometry.h"

namespace mlir::offload {
#define GEN_PASS_DEF_DISTRIBUTEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

void offload::distribute(KernelOp kernel, DistributeAttr blocks) {
  assert(!hasBlocks(kernel) && "a kernel gets its blocks once");
  unsigned axes = getNumAxes(kernel);
  bool isCopied = bool(findFastPath(kernel));
  Operation *first = &kernel.front().front();
  Emitter emit(kernel.getLoc(), first);
  // Along one axis, only spreading changes the block's shape.
  if (blocks.getThreads() && axes == 1 && !blocks.getSpread())
    blocks = emit.getAttr<DistributeAttr>(
        emit.getDenseI64ArrayAttr(blocks.getThreads()), 0, 0,
        blocks.getMaxBlocks());
  Mapping mapping = Mapping::get(kernel);
  mapping.blocks = blocks;
  mapping.set(kernel);

  SmallVector<Value> counts = emitThreadCounts(emit, kernel),
                     blockIds = emitBlockIds(emit, blocks, axes, counts),
                     ids(axes);
  for (unsigned axis = axes; axis-- > 0;) {
    Value width = emitBlockExtent(emit, blocks, axis);
    ids[axis] = emit.mul(blockIds[axis], width);
    if (getConstantIntValue(width) != 1)
      ids[axis] = emit.add(ids[axis], emit.id<gpu::ThreadIdOp>(axis));
    if (!blocks.getMaxBlocks()) {
      emit.setInsertionPoint(
          scf::IfOp::create(emit, emit.lt(ids[axis], counts[axis]), false)
              .thenYield());
      continue;
    }
    auto loop =
        scf::ForOp::create(emit, ids[axis], counts[axis],
                           emit.mul(emit.id<gpu::GridDimOp>(axis), width));
    // The body may be many copies already.
    if (isCopied)
      setUnrolling(loop, 1);
    ids[axis] = loop.getInductionVar();
    emit.setInsertionPoint(loop.getBody()->getTerminator());
  }
  moveBody(kernel, first, emit);
  kernel.walk([&](gpu::GlobalIdOp id) {
    IRRewriter(id).replaceOp(id, ids[unsigned(id.getDimension())]);
  });
}

void offload::distributeByDefault(KernelOp kernel) {
  const Target *target = getTarget(kernel);
  if (!hasBlocks(kernel))
    distribute(kernel,
               chooseBlocks(kernel, target ? target->getHardware() : Hardware(),
                            getSteps(kernel)));
}

static LogicalResult applyDistribute(KernelOp kernel, DistributeAttr step) {
  if (failed(requireNoBlocks(kernel, step)))
    return failure();
  unsigned axes = getNumAxes(kernel);
  for (unsigned axis = axes; step.getBlock() && axis < step.getBlock().size();
       ++axis)
    if (step.getBlock()[axis] > 1)
      return refuse(kernel, step,
                    "its launches have one thread along " +
                        stringifyLaunchAxis(LaunchAxis(axis)));
  if (step.getSpread() && axes > 1)
    return refuse(kernel, step, "'spread' is for launches along x alone");
  distribute(kernel, step);
  return success();
}

namespace {
struct DistributeStep : offload::impl::DistributePassBase<DistributeStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), applyDistribute)))
      signalPassFailure();
  }
};
} // namespace
