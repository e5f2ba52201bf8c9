//===- Narrow.cpp - Ids and strides of 31 bits ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/FastPath.h"

namespace mlir::offload {
#define GEN_PASS_DEF_NARROWPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// A product of two such numbers is one instruction.
static LogicalResult narrow(KernelOp kernel, NarrowAttr step) {
  if (failed(requireNoBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, 2)))
    return failure();
  scf::IfOp fastPath = getFastPath(kernel);
  Emitter emit(fastPath);
  Value bits = emit.index(0);
  for (unsigned axis = 0; axis < getNumAxes(kernel); ++axis)
    bits = emit.either(bits, ThreadCountOp::create(emit, axis));
  addCondition(fastPath, emit.le(bits, INT32_MAX));

  SmallVector<int64_t> most =
      Mapping::get(kernel).threads.compose({INT32_MAX, INT32_MAX, INT32_MAX});
  for (auto id : kernel.getOps<gpu::GlobalIdOp>())
    refineWithin(fastPath, id, [&](Emitter &inside) {
      return inside.both(
          id,
          int64_t(llvm::PowerOf2Ceil(most[unsigned(id.getDimension())])) - 1);
    });
  for (BlockArgument parameter : kernel.getParameters())
    if (MemRefType type = getBufferType(parameter.getType());
        type && type.getRank() > 1)
      assumeLayout(fastPath, parameter, BufferLayout::Narrow);
  return success();
}

namespace {
struct NarrowStep : offload::impl::NarrowPassBase<NarrowStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), narrow)))
      signalPassFailure();
  }
};
} // namespace
