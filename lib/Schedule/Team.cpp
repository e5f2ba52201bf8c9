//===- Team.cpp - Lanes that share the loops of a thread ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Step.h"

namespace mlir::offload {
#define GEN_PASS_DEF_TEAMPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult formTeams(KernelOp kernel, TeamAttr step) {
  return refuse(kernel, step, "it has no loop that lanes can share");
}

namespace {
struct TeamStep : offload::impl::TeamPassBase<TeamStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), formTeams)))
      signalPassFailure();
  }
};
} // namespace
