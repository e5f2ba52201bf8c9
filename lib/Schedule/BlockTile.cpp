//===- BlockTile.cpp - A block of threads that run tiles ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The block loads a few iterations' worth of each row and column into workgroup
// memory, and each thread keeps a tile of results in registers. Iterations keep
// their order, so the bits of the results do not change.

#include "Analysis/TiledLoop.h"
#include "Schedule/Geometry.h"
#include "Schedule/Jammer.h"

namespace mlir::offload {
#define GEN_PASS_DEF_BLOCKTILEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// The iterations between two refills of workgroup memory.
constexpr int64_t depth = 16;
/// Keeps rows aligned for wide loads, and moves each to other banks.
constexpr int64_t padding = 4;
constexpr int64_t blockWidth = 32, blockHeight = 8,
                  blockSize = blockWidth * blockHeight;

namespace {

/// Where a block's tiles and a thread's lie, along one axis.
struct Span {
  /// The block's first id, the launch's end, and the thread's id in the block.
  Value first, end, thread;
  int64_t threads, items;
  /// Along x a thread's items are a warp apart, so that its stores coalesce.
  bool isSpread;

  int64_t size() const { return threads * items; }
  Value getId(Emitter &emit, int64_t item) const {
    return emit.add(emit.add(first, emit.mul(thread, isSpread ? 1 : items)),
                    item * (isSpread ? threads : 1));
  }
  /// In workgroup memory a thread's items are side by side.
  Value getSlot(Emitter &emit, Value offset) const {
    return isSpread ? emit.add(emit.mul(emit.rem(offset, threads), items),
                               emit.div(offset, threads))
                    : offset;
  }
};

class TileJammer : public Jammer {
public:
  TileJammer(OldBody &body, ArrayRef<SmallVector<Value>> ids,
             const Divergence &plane, ArrayRef<Span> spans, KernelOp built)
      : Jammer(body, ids, plane), kernel(body.get()),
        tiled(*TiledLoop::find(kernel)), spans(spans) {
    for (ValueRange own : ids)
      live.push_back(emit.both(emit.lt(own[0], spans[0].end),
                               emit.lt(own[1], spans[1].end)));
    for (TiledLoop::Load &load : tiled.loads)
      shared.push_back(addWorkgroupBuffer(
          built, {depth, spans[load.axis].size() + padding}, load.op.getType(),
          load.axis ? "rows" : "columns"));
  }

private:
  bool intercept(Operation *op) override;
  void emitLoop();
  void refill(const TiledLoop::Load &load, Value buffer, Value end);
  void readShared(TiledLoop::Load &load, Value buffer);
  void emitIfLive(Operation *op);

  KernelOp kernel;
  TiledLoop tiled;
  ArrayRef<Span> spans;
  SmallVector<Value> live, shared;
  /// The first iteration that workgroup memory holds, and which of those runs.
  Value start, current;
};

} // namespace

/// Past the launch's edge or the loop's end, it repeats the last real load.
void TileJammer::refill(const TiledLoop::Load &load, Value buffer, Value end) {
  const Span &span = spans[load.axis];
  Value thread =
      emit.add(emit.mul(spans[1].thread, spans[0].threads), spans[0].thread);
  // Neighbouring threads take neighbouring elements.
  int64_t width = std::min(load.sweeps ? depth : span.size(), blockSize);
  Value minor = emit.rem(thread, width), major = emit.div(thread, width);
  SmallVector<std::array<Value, 3>> loaded;
  for (int64_t done = 0; done < depth * span.size(); done += blockSize) {
    Value row = emit.add(major, done / width);
    Value step = load.sweeps ? minor : row, offset = load.sweeps ? row : minor;
    IRMapping mapping = threads[0];
    mapping.map(tiled.loop.getInductionVar(),
                emit.min(emit.add(start, step), emit.sub(end, 1)));
    for (auto id : kernel.getOps<gpu::GlobalIdOp>())
      if (unsigned(id.getDimension()) == load.axis)
        mapping.map(id.getResult(), emit.min(emit.add(span.first, offset),
                                             emit.sub(span.end, 1)));
    for (Operation *op : load.slice)
      emit.clone(*op, mapping);
    loaded.push_back({mapping.lookup(load.slice.back()->getResult(0)), step,
                      span.getSlot(emit, offset)});
  }
  for (auto [value, step, slot] : loaded)
    emit.store(value, buffer, {step, slot});
}

void TileJammer::emitLoop() {
  scf::ForOp loop = tiled.loop;
  Value end = threads[0].lookup(loop.getUpperBound());
  Value first = threads[0].lookup(loop.getLowerBound()),
        trips = emit.select(emit.lt(first, end), emit.sub(end, first), 0);
  auto outer = scf::ForOp::create(emit, emit.index(0), trips, emit.index(depth),
                                  gather(loop.getInitArgs()));
  setUnrolling(outer, 1);
  OpBuilder::InsertionGuard guard(emit);
  outer.getBody()->clear();
  emit.setInsertionPointToEnd(outer.getBody());
  start = emit.add(first, outer.getInductionVar());
  for (auto [load, buffer] : llvm::zip(tiled.loads, shared))
    refill(load, buffer, end);
  gpu::BarrierOp::create(emit);
  scf::ForOp inner =
      jamLoop(loop, emit.index(0),
              emit.min(emit.sub(trips, outer.getInductionVar()), depth),
              outer.getRegionIterArgs(), [&](Value counter) {
                current = counter;
                return emit.add(start, counter);
              });
  setUnrolling(inner, 4);
  gpu::BarrierOp::create(emit);
  scf::YieldOp::create(emit, inner.getResults());
  scatter(loop.getResults(), outer.getResults());
}

void TileJammer::readShared(TiledLoop::Load &load, Value buffer) {
  const Span &span = spans[load.axis];
  SmallVector<Value> values;
  for (int64_t item = 0; item < span.items; ++item)
    values.push_back(emit.load(
        buffer, {current, emit.add(emit.mul(span.thread, span.items), item)}));
  for (auto [index, thread] : llvm::enumerate(threads))
    thread.map(
        load.op.getResult(),
        values[load.axis ? index / spans[0].items : index % spans[0].items]);
}

/// A thread past the edge helps to refill, but touches nothing of its own.
void TileJammer::emitIfLive(Operation *op) {
  for (auto [thread, isLive] : llvm::zip(threads, live)) {
    OpBuilder::InsertionGuard guard(emit);
    auto branch =
        scf::IfOp::create(emit, op->getResultTypes(), isLive,
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    emit.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(emit, emit.clone(*op, thread)->getResults());
    emit.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(
        emit,
        llvm::map_to_vector(op->getResultTypes(), [&](Type type) -> Value {
          return ub::PoisonOp::create(emit, type);
        }));
    thread.map(op->getResults(), branch.getResults());
  }
}

bool TileJammer::intercept(Operation *op) {
  if (op == tiled.loop) {
    emitLoop();
    return true;
  }
  for (auto [load, buffer] : llvm::zip(tiled.loads, shared)) {
    if (op == load.op) {
      readShared(load, buffer);
      return true;
    }
  }
  if (isa<scf::IfOp>(op) && divergence.splits(op)) {
    emitIfLive(op);
    return true;
  }
  bool stores = isa<memref::StoreOp>(op);
  if ((!stores &&
       !(isa<memref::LoadOp>(op) && divergence.varies(op->getResult(0)))) ||
      getUnderlyingBuffer(op->getOperand(stores))
          .getDefiningOp<memref::AllocaOp>())
    return false;
  emitIfLive(op);
  return true;
}

static LogicalResult tile(KernelOp kernel, BlockTileAttr step) {
  int64_t rows = step.getRows(), columns = step.getColumns();
  if (failed(requireOpenBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, rows * columns)))
    return failure();
  if (hasChecks(kernel))
    return refuse(kernel, step, "a check is left in it");
  OldBody old(kernel);
  Emitter &emit = old.getEmitter();
  if (!TiledLoop::find(old.get())) {
    kernel.getBody().takeBody(old.get().getBody());
    return refuse(
        kernel, step,
        "it needs a launch along x and y, and a loop that all threads run "
        "alike, by steps of 1 and not plainly fewer than 8 times. The loop "
        "stores nothing, and loads at most 20 bytes, each the same for a row "
        "of threads or for a column. If it updates an element in place, put "
        "#offload.promote first. The rest of the kernel has no reduction, "
        "atomic op or branch round the loop that threads take differently, "
        "such as "
        "#offload.coarsen makes");
  }

  SmallVector<Value> size = emitThreadCounts(emit, kernel);
  remapThreads(kernel, 0,
               [&](AffineExpr count) { return count.ceilDiv(columns); });
  remapThreads(kernel, 1,
               [&](AffineExpr count) { return count.ceilDiv(rows); });
  Mapping mapping = Mapping::get(kernel);
  mapping.blocks = emit.getAttr<DistributeAttr>(
      emit.getDenseI64ArrayAttr({blockWidth, blockHeight}), 0, 0, 0);
  mapping.set(kernel);
  SmallVector<Value> place = emitBlockIds(
      emit, mapping.blocks, getNumAxes(kernel), emitThreadCounts(emit, kernel));
  if (place.size() == 3)
    emit.setInsertionPoint(
        scf::IfOp::create(emit, emit.lt(place[2], size[2]), false).thenYield());
  place.resize(3, emit.index(0));

  Span spans[] = {
      {{}, size[0], emit.id<gpu::ThreadIdOp>(0), blockWidth, columns, true},
      {{}, size[1], emit.id<gpu::ThreadIdOp>(1), blockHeight, rows, false}};
  for (unsigned axis : {0, 1})
    spans[axis].first = emit.mul(place[axis], spans[axis].size());
  SmallVector<SmallVector<Value>> ids;
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      ids.push_back(
          {spans[0].getId(emit, column), spans[1].getId(emit, row), place[2]});
  Divergence plane = Divergence::withinPlane(old.get());
  TileJammer(old, ids, plane, spans, kernel).jam(old.get().front());
  return success();
}

namespace {
struct BlockTileStep : offload::impl::BlockTilePassBase<BlockTileStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), tile)))
      signalPassFailure();
  }
};
} // namespace
