//===- BlockLoops.cpp - A block's threads as loops between its barriers ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *stretch* is a run of ops with no barrier in them, and becomes a loop over
// the threads. What a later stretch needs is computed again, or kept in an
// array.

#include "Conversion/ToCPU/BlockLoops.h"

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Dialect/Flow.h"
#include "Dialect/Values.h"
#include "Safety/AllowList.h"

#include "Schedule/Step.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::offload;

/// The arrays lie on a stack.
constexpr int64_t maxKeptBytes = 1 << 20;
/// A longer computation is not repeated.
constexpr int64_t maxRepeatedOps = 24;
/// A row of this many threads is worth a loop on vectors.
constexpr int64_t fullVector = 8;

static bool waits(Operation *op) { return contains<gpu::BarrierOp>(op); }

static bool isStorable(Type type) {
  return type.isIntOrIndexOrFloat() || isa<VectorType, ComplexType>(type);
}

static bool isRepeatable(Operation *op) {
  return !op->getNumRegions() && isMemoryEffectFree(op);
}

/// Adds to `bytes` what a thread may have to keep.
static bool canSplit(Block &block, const Divergence &divergence,
                     int64_t &bytes) {
  DenseSet<Operation *> stretch;
  for (Operation &op : llvm::reverse(block)) {
    bool isWaiting = waits(&op);
    if (isWaiting && !isa<gpu::BarrierOp>(op) &&
        (!isa<scf::ForOp, scf::IfOp>(op) || divergence.splits(&op) ||
         !llvm::all_of(op.getRegions(), [&](Region &region) {
           return region.empty() || canSplit(region.front(), divergence, bytes);
         })))
      return false;
    if (isWaiting)
      stretch.clear();
    for (Value result : op.getResults()) {
      if (!isStorable(result.getType()) && !isRepeatable(&op) &&
          !isa<memref::AllocaOp>(op))
        return false;
      if (isStorable(result.getType()) &&
          llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !stretch.contains(block.findAncestorOpInBlock(*user));
          }))
        bytes += 4 * getElementBytes(result.getType());
    }
    if (!isWaiting)
      stretch.insert(&op);
  }
  return true;
}

bool offload::canLoopBetweenBarriers(KernelOp kernel) {
  bool waitsOtherwise = false;
  kernel.walk([&](Operation *op) {
    waitsOtherwise |=
        isSubgroupOp(op) ||
        isa<gpu::LaneIdOp, gpu::DynamicSharedMemoryOp, EndCopiesOp>(op);
  });
  int64_t bytes = countPrivateBytes(kernel);
  return !waitsOtherwise && waits(kernel) &&
         canSplit(kernel.front(), Divergence::withinBlock(kernel), bytes) &&
         bytes * getMaxBlockThreads(kernel) <= maxKeptBytes;
}

namespace {

class Splitter {
public:
  Splitter(Block &body, ValueRange extents, int64_t maxThreads,
           Operation *outer)
      : body(body), extents(extents), maxThreads(maxThreads), before(outer) {}
  void run();

private:
  Value emitThread(Emitter &emit);
  Value addArray(Type element, ArrayRef<int64_t> shape = {});
  /// Has a loop or a branch that waits keep its values in arrays.
  void dropResults(Operation *op);
  void replaceAlloca(memref::AllocaOp alloca);
  /// Puts each stretch in an op of its own.
  void gather(Block &block);
  bool isCheap(Value value, int64_t &budget);
  /// The value of another stretch, at the emitter. `known` has those so far.
  Value fetch(Emitter &emit, Value value, IRMapping &known);
  void emitLoops(scf::ExecuteRegionOp stretch);

  Block &body;
  ValueRange extents;
  int64_t maxThreads;
  Emitter before;
  SetVector<Operation *> stretches;
  SmallVector<Operation *> waiting;
  DenseMap<Value, Value> arrays;
};

} // namespace

Value Splitter::emitThread(Emitter &emit) {
  Value number = emit.id<gpu::ThreadIdOp>(2);
  for (unsigned axis : {1, 0})
    number = emit.add(emit.mul(number, extents[axis]),
                      emit.id<gpu::ThreadIdOp>(axis));
  return number;
}

Value Splitter::addArray(Type element, ArrayRef<int64_t> shape) {
  SmallVector<int64_t> sizes = {maxThreads};
  llvm::append_range(sizes, shape);
  return memref::AllocaOp::create(before, MemRefType::get(sizes, element),
                                  before.getI64IntegerAttr(64));
}

void Splitter::dropResults(Operation *op) {
  Emitter emit(op);
  Values kept = llvm::map_to_vector(op->getResultTypes(),
                                    [&](Type type) { return addArray(type); });
  auto store = [&](ValueRange values) {
    for (auto [value, array] : llvm::zip(values, kept))
      emit.store(value, array, emitThread(emit));
  };
  auto load = [&](ValueRange values) {
    for (auto [value, array] : llvm::zip(values, kept))
      Value(value).replaceAllUsesWith(emit.load(array, emitThread(emit)));
  };
  auto loop = dyn_cast<scf::ForOp>(op);
  if (loop) {
    store(loop.getInitArgs());
    emit.setInsertionPointToStart(loop.getBody());
    load(loop.getRegionIterArgs());
    loop.getBody()->eraseArguments(1, kept.size());
  }
  for (Region &region : op->getRegions()) {
    emit.setInsertionPoint(region.front().getTerminator());
    store(region.front().getTerminator()->getOperands());
    region.front().getTerminator()->setOperands({});
  }
  emit.setInsertionPointAfter(op);
  load(op->getResults());
  OperationState state(op->getLoc(), op->getName(),
                       op->getOperands().take_front(loop ? 3 : 1), {},
                       op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  OpBuilder(op).create(state);
  op->erase();
}

void Splitter::replaceAlloca(memref::AllocaOp alloca) {
  MemRefType type = alloca.getType();
  if (type.getMemorySpace()) {
    alloca.setAlignment(64);
    return alloca->moveBefore(&*before.getInsertionPoint());
  }
  // LLVM keeps one that lasts for a stretch in registers.
  Operation *last = alloca;
  forEachUseOfViews(alloca, [&](OpOperand &use) {
    Operation *user =
        alloca->getBlock()->findAncestorOpInBlock(*use.getOwner());
    last = last->isBeforeInBlock(user) ? user : last;
  });
  if (std::none_of(alloca->getIterator(), std::next(last->getIterator()),
                   [](Operation &op) { return waits(&op); }))
    return;
  Emitter emit(alloca);
  Values origin(type.getRank() + 1, emit.index(0));
  origin[0] = emitThread(emit);
  IRRewriter(alloca).replaceOp(
      alloca,
      SliceOp::create(
          emit, type, addArray(type.getElementType(), type.getShape()), origin,
          emit.dims(alloca),
          llvm::to_vector(llvm::seq<int32_t>(1, int32_t(origin.size())))));
}

void Splitter::gather(Block &block) {
  auto list = [&] {
    return llvm::to_vector(
        llvm::make_pointer_range(block.without_terminator()));
  };
  for (Operation *op : list())
    if (op->getNumResults() && waits(op))
      dropResults(op);
  for (auto alloca : llvm::to_vector(block.getOps<memref::AllocaOp>()))
    replaceAlloca(alloca);
  Block *stretch = nullptr;
  for (Operation *op : list()) {
    if (waits(op)) {
      stretch = nullptr;
      waiting.push_back(op);
      for (Region &region : op->getRegions())
        if (!region.empty())
          gather(region.front());
      continue;
    }
    if (!stretch) {
      Emitter emit(op);
      auto holder = scf::ExecuteRegionOp::create(emit, TypeRange());
      stretches.insert(holder);
      stretch = &holder.getRegion().emplaceBlock();
    }
    op->moveBefore(stretch, stretch->end());
  }
}

bool Splitter::isCheap(Value value, int64_t &budget) {
  Operation *op = value.getDefiningOp();
  if (!op || !stretches.contains(op->getParentOp()))
    return true;
  return --budget >= 0 && isRepeatable(op) &&
         llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isCheap(operand, budget); });
}

Value Splitter::fetch(Emitter &emit, Value value, IRMapping &known) {
  Operation *op = value.getDefiningOp();
  if (!op || !stretches.contains(op->getParentOp()) || known.contains(value))
    return known.lookupOrDefault(value);
  if (int64_t budget = maxRepeatedOps;
      !isStorable(value.getType()) || isCheap(value, budget)) {
    for (Value operand : op->getOperands())
      fetch(emit, operand, known);
    emit.clone(*op, known);
    return known.lookup(value);
  }
  Value &array = arrays[value];
  if (!array) {
    array = addArray(value.getType());
    Emitter after(op);
    after.setInsertionPointAfter(op);
    after.store(value, array, emitThread(after));
  }
  known.map(value, emit.load(array, emitThread(emit)));
  return known.lookup(value);
}

void Splitter::emitLoops(scf::ExecuteRegionOp stretch) {
  Emitter emit(stretch);
  emit.loopNest({extents[2], extents[1], extents[0]}, [&](ValueRange ids) {
    // Once it was unrolled, LLVM could not make masks of its branches.
    if (getConstantIntValue(extents[0]) >= fullVector &&
        contains<scf::IfOp>(stretch))
      setUnrolling(cast<scf::ForOp>(emit.getBlock()->getParentOp()), 1);
    stretch.walk([&](gpu::ThreadIdOp id) {
      IRRewriter(id).replaceOp(id, ids[2 - unsigned(id.getDimension())]);
    });
    emit.getBlock()->getOperations().splice(
        emit.getInsertionPoint(), stretch.getRegion().front().getOperations());
  });
  stretch.erase();
}

void Splitter::run() {
  gather(body);
  for (Operation *stretch : stretches) {
    SmallVector<OpOperand *> uses;
    stretch->walk([&](Operation *op) {
      for (OpOperand &use : op->getOpOperands())
        if (!stretch->isAncestor(use.get().getParentRegion()->getParentOp()))
          uses.push_back(&use);
    });
    Emitter emit(&stretch->getRegion(0).front().front());
    IRMapping known;
    for (OpOperand *use : uses)
      use->set(fetch(emit, use->get(), known));
  }
  // All threads agree on the way through these, so the first decides.
  for (Operation *op : waiting) {
    Emitter emit(op);
    IRMapping known;
    for (OpOperand &use : op->getOpOperands())
      use.set(fetch(emit, use.get(), known));
  }
  for (Operation *stretch : stretches)
    emitLoops(cast<scf::ExecuteRegionOp>(stretch));
  body.walk([](Operation *op) {
    if (isa<gpu::ThreadIdOp>(op))
      IRRewriter(op).replaceOp(op, Emitter(op).index(0));
    else if (isa<gpu::BarrierOp>(op))
      op->erase();
  });
}

void offload::loopBetweenBarriers(Block &body, ValueRange extents,
                                  int64_t maxThreads, Operation *outer) {
  Splitter(body, extents, maxThreads, outer).run();
}
