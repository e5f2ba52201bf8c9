//===- BatchLaunches.cpp - Mark loops that only launch --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/HostEffects.h"
#include "Safety/Simplify.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::offload {
#define GEN_PASS_DEF_BATCHLAUNCHESPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Whether the op only provides for a temporary, or asks about the device.
static bool movesNothing(Operation *op) {
  if (auto to = dyn_cast<ToOp>(op))
    return to.getUninit();
  if (auto from = dyn_cast<FromOp>(op))
    return from.getDiscard();
  return isa<memref::AllocOp, memref::DeallocOp, FreshOp, TryReserveOp, OnGpuOp,
             PickOp>(op);
}

namespace {
struct BatchLaunches : offload::impl::BatchLaunchesPassBase<BatchLaunches> {
  /// Whether nothing in `root` could notice, or wait for, a launch held back.
  bool onlyLaunches(Operation *root, HostAnalysis &analysis) {
    auto [known, isNew] = verdicts.try_emplace(root, false);
    if (!isNew)
      return known->second;
    WalkResult result = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      // The loop that stands in for a launch only touches what is reclaimed.
      if (hasRole(op, Role::SparesLent))
        return WalkResult::skip();
      // The check of a list is rare, and its transfers release what is held.
      if (auto branch = dyn_cast<scf::IfOp>(op);
          branch && branch.getCondition().getDefiningOp<TryScanListOp>())
        return WalkResult::skip();
      func::FuncOp callee = analysis.getCallee(op);
      if (movesNothing(op))
        return WalkResult::advance();
      bool quiet =
          callee ? onlyLaunches(callee, analysis)
                 : op == root || HostAnalysis::isSequential(op) ||
                       isa<LaunchOp, RequireOp, ScanListOp, TryScanListOp,
                           ReclaimOp, BatchOp, HasFailedOp, LocateOp>(op) ||
                       (op->getNumRegions() == 0 && isMemoryEffectFree(op));
      return quiet ? WalkResult::advance() : WalkResult::interrupt();
    });
    return verdicts[root] = !result.wasInterrupted();
  }

  void runOnOperation() override {
    HostAnalysis analysis(getOperation());
    verdicts.clear();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      function.walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface loop) {
        if (!analysis.launches(loop) ||
            isa_and_nonnull<BatchOp>(loop->getPrevNode()))
          return WalkResult::skip();
        if (!HostAnalysis::isSequential(loop) ||
            !onlyLaunches(loop, analysis)) {
          remarkMissed(loop.getLoc(), "graphs",
                       "the loop does more than launch, so it is not replayed "
                       "as a graph");
          return WalkResult::advance();
        }
        Emitter emit(loop);
        BatchOp::create(emit, /*end=*/false);
        emit.setInsertionPointAfter(loop);
        BatchOp::create(emit, /*end=*/true);
        ++numBatched;
        remarkDone(loop.getLoc(), "graphs",
                   "launches that repeat in this loop are replayed as a graph");
        return WalkResult::skip();
      });
    }
  }

  DenseMap<Operation *, bool> verdicts;
};
} // namespace
