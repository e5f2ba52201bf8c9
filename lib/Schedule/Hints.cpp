//===- Hints.cpp - Steps that leave the body as it is ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Step.h"

namespace mlir::offload {
#define GEN_PASS_DEF_OCCUPANCYPASS
#define GEN_PASS_DEF_ZIGZAGPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult setOccupancy(KernelOp kernel, OccupancyAttr step) {
  Mapping mapping = Mapping::get(kernel);
  mapping.occupancy = step.getBlocks();
  mapping.set(kernel);
  return success();
}

static LogicalResult setZigzag(KernelOp kernel, ZigzagAttr) {
  Mapping mapping = Mapping::get(kernel);
  mapping.zigzags = true;
  mapping.set(kernel);
  return success();
}

namespace {
struct OccupancyStep : offload::impl::OccupancyPassBase<OccupancyStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), setOccupancy)))
      signalPassFailure();
  }
};

struct ZigzagStep : offload::impl::ZigzagPassBase<ZigzagStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), setZigzag)))
      signalPassFailure();
  }
};
} // namespace
