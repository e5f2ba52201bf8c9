//===- CoarsenBlock.cpp - Fewer threads in a stated block -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/CoarsenBlock.h"

#include "Safety/Simplify.h"
#include "Schedule/Jammer.h"

using namespace mlir;
using namespace mlir::offload;

namespace {
class BlockJammer : public Jammer {
public:
  using Jammer::Jammer;

private:
  bool intercept(Operation *op) override {
    if (isa<gpu::BarrierOp>(op))
      emit.clone(*op);
    return isa<gpu::BarrierOp>(op);
  }
};
} // namespace

StringRef offload::findBlockObstacle(KernelOp kernel,
                                     const Divergence &divergence) {
  if (!kernel.getBlock())
    return "it can see its block, and does not state its size";
  if (kernel.getUnsafe() || hasRole(kernel, Role::MayAlias))
    return "it can see its block, and is not proved free of races";
  StringRef why;
  kernel.walk([&](Operation *op) {
    if (isSubgroupOp(op) || isa<gpu::LaneIdOp, gpu::SubgroupIdOp,
                                gpu::NumSubgroupsOp, ThreadNumberOp>(op))
      why = "it can see its subgroups";
    if (isa<ContributeOp, AccumulateOp>(op))
      why = "it can see its block, and has a reduction";
    if (isa<gpu::BarrierOp>(op))
      while ((op = op->getParentOp()) != kernel)
        if (!isa<scf::ForOp, scf::IfOp>(op) || divergence.splits(op))
          why = "a barrier lies in a 'while' loop, or in control flow that "
                "depends on the thread";
  });
  return why;
}

/// Leaves only the thread's id to say where it is along the axis.
static void spellOutIds(KernelOp kernel, unsigned axis, int64_t extent) {
  kernel.walk([&](Operation *op) {
    Emitter emit(op);
    if (auto size = dyn_cast<gpu::BlockDimOp>(op);
        size && unsigned(size.getDimension()) == axis)
      IRRewriter(op).replaceOp(op, emit.index(extent));
    else if (auto id = dyn_cast<gpu::GlobalIdOp>(op);
             id && unsigned(id.getDimension()) == axis)
      IRRewriter(op).replaceOp(
          op, emit.add(emit.mul(emit.id<gpu::BlockIdOp>(axis), extent),
                       emit.id<gpu::ThreadIdOp>(axis)));
  });
}

LogicalResult offload::coarsenBlock(KernelOp kernel, CoarsenAttr step) {
  auto axis = unsigned(step.getAxis());
  int64_t items = step.getItems(), apart = step.getApart();
  if (StringRef why =
          findBlockObstacle(kernel, Divergence::alongAxis(kernel, axis));
      !why.empty())
    return refuse(kernel, step, why);
  SmallVector<int64_t> block = getStatedBlock(kernel);
  int64_t extent = block[axis];
  if (extent % (items * apart))
    return refuse(
        kernel, step,
        Twine(Mapping::get(kernel).blocks ? "after the steps before, " : "") +
            "its block's extent along " + stringifyLaunchAxis(step.getAxis()) +
            " is " + Twine(extent) + ", which is no multiple of " +
            Twine(items * apart));
  if (failed(requireRoom(kernel, step, items)))
    return failure();
  block[axis] /= items;

  spellOutIds(kernel, axis, extent);
  OldBody old(kernel);
  Emitter &emit = old.getEmitter();
  Value first =
      block[axis] == 1 ? emit.index(0) : emit.id<gpu::ThreadIdOp>(axis);
  if (block[axis] > apart)
    first = emitFirstItem(emit, first, step);
  std::vector<IRMapping> threads(items, old.bind());
  for (auto id : old.get().getOps<gpu::ThreadIdOp>())
    if (unsigned(id.getDimension()) == axis)
      for (auto [item, thread] : llvm::enumerate(threads))
        thread.map(id.getResult(), emit.add(first, int64_t(item) * apart));
  Divergence divergence = Divergence::alongAxis(old.get(), axis);
  BlockJammer(emit, std::move(threads), divergence).jam(old.get().front());
  simplify(kernel);

  kernel.setBlock(block);
  Mapping mapping = Mapping::get(kernel);
  mapping.blocks = emit.getAttr<DistributeAttr>(kernel.getBlockAttr(), 0, 0, 0);
  mapping.set(kernel);
  remapThreads(kernel, axis, [&](AffineExpr count) {
    return count.ceilDiv(extent) * block[axis];
  });
  return success();
}
