//===- EarlyStart.cpp - A kernel that waits by itself ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Distribute.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EARLYSTARTPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult startEarly(KernelOp kernel, EarlyStartAttr step) {
  if (failed(requireBlind(kernel, step)))
    return failure();
  distributeByDefault(kernel);
  Operation *first = &kernel.front().front();
  Emitter emit(kernel.getLoc(), first);
  emit.ifThen(AwaitPreviousOp::create(emit),
              [&] { moveBody(kernel, first, emit); });
  Mapping mapping = Mapping::get(kernel);
  mapping.startsEarly = true;
  mapping.set(kernel);
  return success();
}

namespace {
struct EarlyStartStep : offload::impl::EarlyStartPassBase<EarlyStartStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), startEarly)))
      signalPassFailure();
  }
};
} // namespace
