//===- Divergence.cpp - Which values differ between threads ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Divergence.h"
#include "Analysis/BlockValues.h"
#include "Dialect/Threads.h"

#include "Analysis/Kernels.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::offload;

/// A thread's private memory is a source, so what is loaded from it varies. The
/// operands of a reduction's combiner are not followed.
static bool alwaysVaries(Operation *op) {
  return isa<memref::AllocaOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
             AtomicLoadOp, gpu::LaneIdOp, gpu::SubgroupIdOp, scf::ReduceOp,
             ViewOp, ThreadNumberOp, CoverOp>(op) ||
         isSubgroupOp(op);
}

Divergence Divergence::withinBlock(KernelOp kernel) {
  return {kernel, llvm::IsaPred<gpu::ThreadIdOp, gpu::GlobalIdOp>};
}

Divergence Divergence::withinSubgroup(KernelOp kernel,
                                      ArrayRef<int64_t> block) {
  BlockValues values(block);
  uint64_t fewestLanes =
      block.empty() ? 1 : (llvm::product_of(block) - 1) % shuffleLanes + 1;
  auto isUniform = [&](Operation *op) {
    if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
      return reduce.getClusterSize().value_or(shuffleLanes) == shuffleLanes;
    // A thread keeps its own value if the lane is missing.
    if (auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op))
      return !broadcast.getLane() ||
             uint64_t(getConstantIntValue(broadcast.getLane()).value_or(-1)) <
                 fewestLanes;
    if (isa<BallotOp, gpu::SubgroupIdOp>(op))
      return true;
    if (block.empty() || op->getNumResults() != 1)
      return false;
    ArrayRef<APInt> all = values.get(op->getResult(0));
    return !all.empty() && llvm::all_of(llvm::seq(all.size()), [&](size_t i) {
      return all[i] == all[i - i % shuffleLanes];
    });
  };
  return {kernel, llvm::IsaPred<gpu::ThreadIdOp, gpu::GlobalIdOp>, isUniform};
}

Divergence Divergence::withinLaunch(KernelOp kernel) {
  return {kernel, llvm::IsaPred<gpu::GlobalIdOp>};
}

Divergence Divergence::alongAxis(KernelOp kernel, unsigned axis) {
  return {kernel, [&](Operation *op) {
            if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
              return unsigned(id.getDimension()) == axis;
            auto id = dyn_cast<gpu::GlobalIdOp>(op);
            return id && unsigned(id.getDimension()) == axis;
          }};
}

Divergence Divergence::withinPlane(KernelOp kernel) {
  return {kernel, [&](Operation *op) {
            auto id = dyn_cast<gpu::GlobalIdOp>(op);
            return id && id.getDimension() != gpu::Dimension::z;
          }};
}

Divergence Divergence::alongLoop(LoopLikeOpInterface loop) {
  return {loop, [&](Operation *op) { return op == loop; }};
}

Divergence::Divergence(Operation *root,
                       function_ref<bool(Operation *)> isSource,
                       function_ref<bool(Operation *)> isUniform) {
  for (bool changed = true; changed;) {
    changed = false;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<KernelOp>(op) && (!isUniform || !isUniform(op)))
        changed |= update(op, isSource);
    });
  }
}

bool Divergence::splits(Operation *op) const {
  auto anyVaries = [&](ValueRange values) {
    return llvm::any_of(values, [&](Value value) { return varies(value); });
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return anyVaries(loop->getOperands().take_front(3));
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return varies(loop.getConditionOp().getCondition());
  return isa<ViewOp>(op) || anyVaries(op->getOperands());
}

Operation *Divergence::findSplitAround(Operation *op) const {
  while ((op = op->getParentOp()) && !isa<KernelOp>(op))
    if (splits(op))
      return op;
  return nullptr;
}

bool Divergence::update(Operation *op,
                        function_ref<bool(Operation *)> isSource) {
  size_t before = varying.size();
  auto flow = [&](ValueRange from, ValueRange to) {
    for (auto [source, target] : llvm::zip(from, to))
      if (varies(source))
        varying.insert(target);
  };
  if (isSource(op) || alwaysVaries(op) || splits(op)) {
    varying.insert_range(op->getResults());
    for (Region &region : op->getRegions())
      varying.insert_range(region.getArguments());
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    flow(loop.getInitArgs(), loop.getRegionIterArgs());
    flow(loop.getYieldedValues(), loop.getRegionIterArgs());
    flow(loop.getRegionIterArgs(), loop.getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    flow(loop.getInits(), loop.getBeforeArguments());
    flow(loop.getYieldOp().getResults(), loop.getBeforeArguments());
    flow(loop.getConditionOp().getArgs(), loop.getAfterArguments());
    flow(loop.getConditionOp().getArgs(), loop.getResults());
  } else if (isa<scf::ParallelOp>(op)) {
    varying.insert_range(op->getResults());
  } else {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          flow(block.getTerminator()->getOperands(), op->getResults());
  }
  return varying.size() != before;
}
