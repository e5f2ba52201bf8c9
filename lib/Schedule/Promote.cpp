//===- Promote.cpp - Owned elements in registers --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Promote.h"

#include "Analysis/Accesses.h"
#include "Analysis/Combiners.h"
#include "Analysis/RunPair.h"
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

static SmallVector<SliceOp> findAccumulators(KernelOp kernel) {
  SmallVector<SliceOp> found;
  kernel.walk([&](SliceOp element) {
    if (isAccumulator(element))
      found.push_back(element);
  });
  return found;
}

static bool isElsewhere(memref::LoadOp load, memref::StoreOp store) {
  auto isShared = [](Value) { return true; };
  RunPair run(isShared);
  return llvm::any_of(
      llvm::zip(load.getIndices(), store.getIndices()), [&](auto indices) {
        RunPair::Expr read = run.evaluate(std::get<0>(indices), 0),
                      written = run.evaluate(std::get<1>(indices), 0);
        return run.isAtLeast(read, written + 1) ||
               run.isAtLeast(written, read + 1);
      });
}

/// The load of the element that the store updates in every round, if the loop
/// reads other elements of the thread's part too, as a triangular solve does.
/// LLVM takes the store to change those, so each load waits for the last store.
static memref::LoadOp findPivot(memref::StoreOp store) {
  auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
  Value part = store.getMemref(), buffer = getUnderlyingBuffer(part);
  auto region = dyn_cast<RegionType>(buffer.getType());
  if (!loop || loop.getUnsignedCmp() || !region ||
      !region.getPartition().isExclusive() || !part.getDefiningOp<SliceOp>() ||
      mayRepeatElements(part) ||
      !llvm::all_of(store->getOperands().drop_front(), [&](Value operand) {
        return loop.isDefinedOutsideOfLoop(operand);
      }))
    return nullptr;
  memref::LoadOp pivot;
  SmallVector<memref::LoadOp> others;
  for (Operation &op : *loop.getBody()) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load && &op != store && !isMemoryEffectFree(&op))
      return nullptr;
    if (!load || getUnderlyingBuffer(load.getMemref()) != buffer)
      continue;
    if (load.getMemref() != part)
      return nullptr;
    if (!pivot && load.getIndices() == store.getIndices() &&
        load->isBeforeInBlock(store))
      pivot = load;
    else
      others.push_back(load);
  }
  bool isApart = pivot && !others.empty() &&
                 llvm::all_of(others, [&](memref::LoadOp other) {
                   return isElsewhere(other, store);
                 });
  return isApart ? pivot : nullptr;
}

/// Has the loop carry the element from the load, which comes first, to the
/// store.
static void carry(memref::LoadOp load, memref::StoreOp store) {
  auto loop = cast<scf::ForOp>(store->getParentOp());
  load->moveBefore(loop);
  IRRewriter rewriter(loop);
  auto carrying = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, load.getResult(), /*replaceInitOperandUsesInLoop=*/true,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return Values{store.getValue()};
      }));
  store.getValueMutable().set(carrying.getResults().back());
  store->moveAfter(carrying);
}

/// The element need not exist if the loop never runs.
static void carryPivot(memref::LoadOp pivot, memref::StoreOp store) {
  auto loop = cast<scf::ForOp>(store->getParentOp());
  Emitter emit(loop);
  auto guard =
      scf::IfOp::create(emit, loop.getResultTypes(),
                        emit.lt(loop.getLowerBound(), loop.getUpperBound()),
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop->replaceAllUsesWith(guard);
  emit.setInsertionPointToEnd(guard.elseBlock());
  scf::YieldOp::create(emit, loop.getInitArgs());
  emit.setInsertionPointToEnd(guard.thenBlock());
  loop->moveBefore(scf::YieldOp::create(emit, loop.getResults()));
  carry(pivot, store);
}

bool offload::hasAccumulators(KernelOp kernel) {
  auto stopAtPivot = [](memref::StoreOp store) {
    return findPivot(store) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return !findAccumulators(kernel).empty() ||
         kernel.walk(stopAtPivot).wasInterrupted();
}

void offload::promoteAccumulators(KernelOp kernel) {
  SmallVector<memref::StoreOp> stores;
  kernel.walk([&](memref::StoreOp store) { stores.push_back(store); });
  for (memref::StoreOp store : stores)
    if (memref::LoadOp pivot = findPivot(store))
      carryPivot(pivot, store);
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
  carry(load, store);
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
