//===- Distribute.cpp - Threads in blocks ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Distribute.h"
#include "Schedule/Scratch.h"
#include "Schedule/Totals.h"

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
  bindGlobalIds(kernel, ids);
}

void offload::recordTables(KernelOp kernel) {
  Mapping mapping = Mapping::get(kernel);
  mapping.tables.clear();
  for (const Reduction &reduction : findKeyed(kernel))
    for (Value region : reduction.getRegions())
      mapping.tables.push_back(
          int32_t(cast<BlockArgument>(region).getArgNumber()));
  mapping.set(kernel);
}

void offload::bindGlobalIds(KernelOp kernel, ValueRange ids) {
  kernel.walk([&](gpu::GlobalIdOp id) {
    IRRewriter(id).replaceOp(id, ids[unsigned(id.getDimension())]);
  });
}

SmallVector<Value> offload::emitIdsOf(Emitter &emit, KernelOp kernel,
                                      Value number) {
  Values counts = emitThreadCounts(emit, kernel);
  counts.resize(getNumAxes(kernel));
  std::reverse(counts.begin(), counts.end());
  Values ids = fromKey(emit, number, counts);
  std::reverse(ids.begin(), ids.end());
  ids.resize(3, emit.index(0));
  return ids;
}

/// Numbers the threads x fastest, and lays blocks along that one line. Where
/// their order matters, each thread of a block runs a stretch of them.
static void distributeFlat(KernelOp kernel, const Hardware &hardware) {
  recordTables(kernel);
  Operation *first = &kernel.front().front();
  Emitter emit(kernel.getLoc(), first);
  Mapping mapping = Mapping::get(kernel);
  int64_t size = mapping.tables.empty() ? hardware.blockThreads : tableThreads;
  mapping.flat = true;
  mapping.blocks = emit.getAttr<DistributeAttr>(
      emit.getDenseI64ArrayAttr(size), 0, 0,
      mapping.tables.empty() ? hardware.residentBlocks
                             : hardware.summingBlocks / 2);
  mapping.set(kernel);

  Value active = mapping.tables.empty()
                     ? emit.index(size)
                     : Scratch::inKernel(emit, kernel).getTableThreads();
  Values counts = emitThreadCounts(emit, kernel);
  Value thread = emit.id<gpu::ThreadIdOp>(0),
        from = emit.add(emit.mul(emit.id<gpu::BlockIdOp>(0), active), thread),
        step = emit.mul(emit.id<gpu::GridDimOp>(0), active),
        end = emit.mul(emit.mul(counts[0], counts[1]), counts[2]);
  if (hasOrderedReduction(kernel)) {
    Value stretch = emit.ceilDiv(end, std::exchange(step, emit.index(1)));
    from = emit.mul(from, stretch);
    end = emit.min(emit.add(from, stretch), end);
  }
  end = emit.select(emit.lt(thread, active), end, 0);
  emit.loop(from, end, step, [&](Value number) {
    Values ids = emitIdsOf(emit, kernel, number);
    moveBody(kernel, first, emit);
    bindGlobalIds(kernel, ids);
  });
}

void offload::distributeByDefault(KernelOp kernel) {
  if (hasBlocks(kernel))
    return;
  const Target *target = getTarget(kernel);
  Hardware hardware = target ? target->getHardware() : Hardware();
  if (needsFlatBlocks(kernel))
    return distributeFlat(kernel, hardware);
  distribute(kernel, chooseBlocks(kernel, hardware, getSteps(kernel)));
}

static LogicalResult applyDistribute(KernelOp kernel, DistributeAttr step) {
  if (failed(requireOpenBlocks(kernel, step)))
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
