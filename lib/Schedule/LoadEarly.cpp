//===- LoadEarly.cpp - Loads before branches ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/LoadEarly.h"

#include "Safety/Simplify.h"
#include "Schedule/Step.h"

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

static LogicalResult loadEarly(KernelOp kernel, LoadEarlyAttr step) {
  if (failed(requireBlind(kernel, step)))
    return failure();
  if (hasChecks(kernel))
    return refuse(kernel, step,
                  "a check is left in it, which its loads must follow");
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
