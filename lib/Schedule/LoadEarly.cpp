//===- LoadEarly.cpp - Loads before branches ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/LoadEarly.h"

#include "Analysis/Accesses.h"
#include "Analysis/Linear.h"
#include "Safety/Simplify.h"
#include "Schedule/Step.h"
#include "Schedule/Unroll.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"

namespace mlir::offload {
#define GEN_PASS_DEF_LOADEARLYPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

SmallVector<Operation *> offload::findLateLoads(KernelOp kernel) {
  SmallVector<Operation *> late;
  bool hasBranched = false;
  for (Operation &op : kernel.front()) {
    hasBranched |= isa<scf::IfOp>(op);
    auto load = dyn_cast<memref::LoadOp>(op);
    if (hasBranched && load &&
        llvm::is_contained(kernel.getParameters(), load.getMemref()) &&
        llvm::all_of(load.getIndices(), [&](Value index) {
          return index.getDefiningOp<gpu::GlobalIdOp>();
        }))
      late.push_back(load);
  }
  return late;
}

static bool isParameter(Value buffer) {
  return isa<BlockArgument>(buffer) &&
         isa<KernelOp>(buffer.getParentBlock()->getParentOp());
}

/// Whether the op may change what the load reads. Indices that differ by a
/// constant name different elements of a region, which LLVM cannot know.
static bool mayChange(Operation *op, memref::LoadOp load) {
  if (isa<scf::IfOp>(op))
    return llvm::any_of(op->getRegions(), [&](Region &region) {
      return llvm::any_of(region.getOps(), [&](Operation &inner) {
        return mayChange(&inner, load);
      });
    });
  auto store = dyn_cast<memref::StoreOp>(op);
  if (!store)
    return !isa<memref::LoadOp>(op) && !isMemoryEffectFree(op);
  Value source = getUnderlyingBuffer(load.getMemref()),
        target = getUnderlyingBuffer(store.getMemref());
  // A region overlaps no other parameter.
  if (source != target && isParameter(source) && isParameter(target))
    return false;
  auto region = dyn_cast<RegionType>(source.getType());
  return store.getMemref() != load.getMemref() || !region ||
         mayRepeatElements(load.getMemref()) ||
         !(region.getPartition().isExclusive() ||
           region.getPartition().kind == Partition::Kind::Disjoint) ||
         llvm::all_of_zip(load.getIndices(), store.getIndices(),
                          [](Value a, Value b) {
                            Linear apart = Linear::of(a) - Linear::of(b);
                            return !apart.isConstant() || !apart.constant;
                          });
}

/// Moves the load up as far as it can go, with the pure ops that it needs.
static void raise(memref::LoadOp load) {
  constexpr int maxDistance = 400;
  SetVector<Operation *> moving;
  moving.insert(load);
  Operation *top = nullptr, *op = load->getPrevNode();
  size_t count = 0;
  for (int distance = 0; op && distance < maxDistance;
       op = op->getPrevNode(), ++distance) {
    bool isNeeded = llvm::any_of(
        op->getUsers(), [&](Operation *user) { return moving.contains(user); });
    if (isNeeded ? !isPure(op) || op->getNumRegions() : mayChange(op, load))
      break;
    if (isNeeded) {
      moving.insert(op);
    } else if (isa<memref::StoreOp, scf::IfOp>(op)) {
      top = op;
      count = moving.size();
    }
  }
  for (Operation *each : llvm::reverse(moving.getArrayRef().take_front(count)))
    each->moveBefore(top);
}

static LogicalResult loadEarly(KernelOp kernel, LoadEarlyAttr step) {
  if (failed(requireBlind(kernel, step)))
    return failure();
  if (hasChecks(kernel))
    return refuse(kernel, step,
                  "a check is left in it, which its loads must follow");
  SetVector<Block *> blocks;
  for (scf::ForOp loop : findShortUpdates(kernel)) {
    blocks.insert(loop->getBlock());
    // A loop that stays as it is only stays slower.
    (void)loopUnrollFull(loop);
  }
  for (scf::ForOp loop : findLongUpdates(kernel)) {
    for (int64_t count : {8, 2}) {
      scf::ForOp wide = unrollBefore(loop, count);
      setUnrolling(wide, 1);
      blocks.insert(wide.getBody());
    }
    setUnrolling(loop, 1);
  }
  for (Block *block : blocks)
    for (auto load : llvm::to_vector(block->getOps<memref::LoadOp>()))
      raise(load);
  gatherInvariants(kernel);
  for (Operation *load : findLateLoads(kernel))
    load->moveBefore(*kernel.getOps<scf::IfOp>().begin());
  return success();
}

namespace {
struct LoadEarlyStep : offload::impl::LoadEarlyPassBase<LoadEarlyStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), loadEarly)))
      signalPassFailure();
  }
};
} // namespace
