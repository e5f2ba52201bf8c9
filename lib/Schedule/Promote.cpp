//===- Promote.cpp - Owned elements in registers --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Promote.h"

#include "Analysis/Accesses.h"
#include "Analysis/Combiners.h"
#include "Schedule/Step.h"
#include "Schedule/Unroll.h"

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

static void carryUpdate(memref::StoreOp store) {
  auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
  Value buffer = getUnderlyingBuffer(store.getMemref());
  auto region = dyn_cast<RegionType>(buffer.getType());
  // An element without indices exists, even if the loop never runs.
  if (!loop || !store.getIndices().empty() ||
      !loop.isDefinedOutsideOfLoop(store.getMemref()) ||
      (region ? !region.getPartition().isExclusive() ||
                    !store.getMemref().getDefiningOp<SliceOp>()
              : getWholeBuffer(store.getMemref()) != buffer ||
                    !buffer.getDefiningOp<memref::AllocaOp>() ||
                    cast<MemRefType>(buffer.getType()).getRank()))
    return;
  SmallVector<Operation *> accesses;
  forEachUseOfViews(store.getMemref(), [&](OpOperand &use) {
    if (loop->isAncestor(use.getOwner()))
      accesses.push_back(use.getOwner());
  });
  bool isAlone = accesses.size() == 2;
  loop.walk([&](Operation *op) {
    if (std::optional<Access> access = getAccess(op))
      isAlone &= getUnderlyingBuffer(access->memref) != buffer ||
                 access->memref == store.getMemref();
  });
  auto load = isAlone ? dyn_cast<memref::LoadOp>(accesses[accesses[0] == store])
                      : nullptr;
  if (!load || load->getBlock() != store->getBlock() ||
      !load->isBeforeInBlock(store))
    return;
  load->moveBefore(loop);
  IRRewriter rewriter(loop);
  auto carrying = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, load.getResult(), /*replaceInitOperandUsesInLoop=*/true,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return Values{store.getValue()};
      }));
  store.getValueMutable().set(carrying.getResults().back());
  store->moveAfter(carrying);
  carryUpdate(store);
}

void offload::carryUpdates(KernelOp kernel) {
  SmallVector<memref::StoreOp> stores;
  kernel.walk([&](memref::StoreOp store) { stores.push_back(store); });
  llvm::for_each(stores, carryUpdate);
}

static LogicalResult promote(KernelOp kernel, PromoteAttr) {
  promoteAccumulators(kernel);
  llvm::for_each(findLoopsOverAllocas(kernel), unrollLater);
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
