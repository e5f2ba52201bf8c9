//===- Promote.cpp - Owned elements in registers --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Promote.h"

#include "Schedule/Step.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PROMOTEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static bool isAccumulator(SliceOp element) {
  auto isRepeated = [&](Operation *user) {
    auto loop = user->getParentOfType<LoopLikeOpInterface>();
    return isa<memref::StoreOp>(user) && loop &&
           loop.isDefinedOutsideOfLoop(element);
  };
  auto source = element.getSource().getDefiningOp<BufferOp>();
  if (element.getType().getRank() || !source ||
      !source.getSource().getType().getPartition().isExclusive())
    return false;
  int64_t slices = 0;
  for (Operation *buffer : source.getSource().getUsers())
    slices += llvm::count_if(buffer->getUsers(),
                             llvm::IsaPred<SliceOp, AssumeLayoutOp>);
  return slices == 1 &&
         llvm::all_of(element->getUsers(),
                      llvm::IsaPred<memref::LoadOp, memref::StoreOp>) &&
         llvm::any_of(element->getUsers(), isRepeated);
}

SmallVector<SliceOp> offload::findAccumulators(KernelOp kernel) {
  SmallVector<SliceOp> found;
  kernel.walk([&](SliceOp element) {
    if (isAccumulator(element))
      found.push_back(element);
  });
  return found;
}

void offload::promoteAccumulators(KernelOp kernel) {
  for (SliceOp element : findAccumulators(kernel)) {
    Emitter emit(element);
    emit.setInsertionPointAfter(element);
    Value variable = memref::AllocaOp::create(
        emit, MemRefType::get({}, element.getType().getElementType()));
    Value uniform =
        element.getType() == variable.getType()
            ? variable
            : memref::CastOp::create(emit, element.getType(), variable);
    element.replaceAllUsesWith(uniform);
    emit.store(emit.load(element), variable);
    emit.setInsertionPoint(element->getBlock()->getTerminator());
    emit.store(emit.load(variable), element);
  }
}

static LogicalResult promote(KernelOp kernel, PromoteAttr) {
  promoteAccumulators(kernel);
  return success();
}

namespace {
struct PromoteStep : offload::impl::PromotePassBase<PromoteStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), promote)))
      signalPassFailure();
  }
};
} // namespace
