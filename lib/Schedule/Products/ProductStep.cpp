//===- ProductStep.cpp - A block that computes a tile of a product --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The block streams the factors through a ring of stages, and leaves its sums
// in workgroup memory. Its threads then run the rest of the kernel for each of
// them.

#include "Dialect/Values.h"
#include "Schedule/Jammer.h"
#include "Schedule/Products/Copies.h"
#include "Schedule/Products/Multiplier.h"
#include "Target/Target.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PRODUCTPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Blocks that run at one time take this many rows of tiles, and so share more.
constexpr int64_t bandRows = 8;
/// Moves each row of sums to other banks.
constexpr int64_t padding = 8;
/// A block takes at least this many stages' worth of terms.
constexpr int64_t minShare = 4;
/// The sums that a thread finishes together, so that their loads overlap.
constexpr int64_t finishedItems = 8, maxFinishedOps = 1000;

static Value emitSum(Emitter &emit, Value a, Value b) {
  return isa<FloatType>(a.getType()) ? arith::AddFOp::create(emit, a, b)
                                     : emit.add(a, b);
}

namespace {

/// Runs the kernel's body with the loops' result at hand.
class Finisher : public Jammer {
public:
  Finisher(OldBody &body, ArrayRef<SmallVector<Value>> ids,
           const Divergence &plane, scf::ForOp loop, ValueRange sums,
           bool addsFirst)
      : Jammer(body, ids, plane), loop(loop), sums(sums), addsFirst(addsFirst) {
  }

private:
  bool intercept(Operation *op) override {
    if (op != loop)
      return false;
    for (auto [thread, sum] : llvm::zip(threads, sums))
      thread.map(loop.getResult(0),
                 addsFirst
                     ? emitSum(emit, thread.lookup(loop.getInitArgs()[0]), sum)
                     : sum);
    return true;
  }

  scf::ForOp loop;
  ValueRange sums;
  bool addsFirst;
};

class TileBuilder {
public:
  TileBuilder(KernelOp kernel, OldBody &body, const ProductPlan &plan)
      : kernel(kernel), body(body), emit(body.getEmitter()), plan(plan),
        first(plan.product.loops[0].getInitArgs()[0]),
        addsFirst(plan.product.isOpen && (plan.step.getSplits() > 1 ||
                                          !matchPattern(first, m_Constant()))) {
  }

  void build();

private:
  void placeTile();
  void addBuffers();
  /// Leaves in `tile` the sums of the stages' worth of terms in this range.
  void accumulate(FactorCopier &copier, Value from, Value end);
  /// Gives whether this block is the last of its tile's, and so has the totals.
  Value combineParts(Value parts);
  /// The row and the column of one of the thread's sums.
  Values locateSum(Value item);
  void finish();

  KernelOp kernel;
  OldBody &body;
  Emitter &emit;
  const ProductPlan &plan;
  /// The value that the source's sum starts with, and whether that comes last.
  Value first;
  bool addsFirst;
  TilePlace place;
  Value stages, tile;
};

} // namespace

void TileBuilder::placeTile() {
  place.counts = emitThreadCounts(emit, kernel);
  place.thread = emit.id<gpu::ThreadIdOp>(0);
  Type i32 = emit.getI32Type();
  auto count = [&](unsigned axis) {
    return emit.convert(emit.ceilDiv(place.counts[axis], plan.spans[axis]),
                        i32);
  };
  Value block = emit.convert(emit.id<gpu::BlockIdOp>(0), i32),
        across = count(0), down = count(1), plane = emit.mul(across, down),
        number = emit.rem(block, plane);
  Value top = emit.mul(emit.div(emit.div(number, across), bandRows), bandRows),
        rows = emit.min(emit.sub(down, top), bandRows),
        within = emit.sub(number, emit.mul(top, across));
  auto widen = [&](Value value) {
    return emit.convert(value, emit.getIndexType(), false);
  };
  place.first = {
      emit.mul(widen(emit.div(within, rows)), plan.spans[0]),
      emit.mul(widen(emit.add(top, emit.rem(within, rows))), plan.spans[1]),
      getNumAxes(kernel) > 2 ? widen(emit.div(block, plane)) : emit.index(0)};
  place.own = place.first;
  for (unsigned axis = 0; axis < 2 && plan.movesBack(); ++axis)
    place.first[axis] =
        emit.max(emit.min(place.own[axis],
                          emit.sub(place.counts[axis], plan.spans[axis])),
                 0);
}

void TileBuilder::addBuffers() {
  MemRefType sums = getWorkgroupType({plan.spans[1], plan.spans[0] + padding},
                                     plan.product.getSumType());
  SmallVector<int64_t> shape = plan.getStageShape();
  int64_t bytes = llvm::product_of(shape) * getElementBytes(plan.element);
  shape.insert(shape.begin(),
               std::max(plan.step.getStages(),
                        llvm::divideCeilSigned(getBufferBytes(sums), bytes)));
  stages = addWorkgroupBuffer(kernel, shape, plan.element, "factors");
  tile = RecycleOp::create(emit, sums, stages);
}

void TileBuilder::accumulate(FactorCopier &copier, Value from, Value end) {
  // Units for groups are still at the last stage when the next round begins.
  bool onGroups = plan.step.getUnit() == ProductUnit::Wgmma;
  int64_t count = plan.step.getStages(), ahead = count - 1 - onGroups;
  auto fill = [&](Value stage, Value number) {
    emit.ifThen(emit.lt(number, end),
                [&] { copier.fill(stage, emit.mul(number, plan.depth)); });
    EndCopiesOp::create(emit);
  };
  setUnrolling(
      emit.loop(emit.index(0), ahead, 1,
                [&](Value stage) { fill(stage, emit.add(from, stage)); }),
      1);

  Multiplier multiplier(emit, plan, stages, place.thread);
  IRMapping mapping = body.bind(place.first);
  Type type = first.getType();
  Values carried(multiplier.countSums(),
                 !addsFirst ? emitAgain(emit, first, mapping)
                            : arith::ConstantOp::create(
                                  emit, isa<FloatType>(type)
                                            ? emit.getFloatAttr(type, -0.0)
                                            : emit.getZeroAttr(type)));
  carried.push_back(emit.constant(emit.getI32Type(), 0));
  auto loop = scf::ForOp::create(emit, from, end, emit.index(1), carried);
  setUnrolling(loop, 1);
  {
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(loop.getBody());
    Value turn = emit.rem(loop.getRegionIterArgs().back(), count),
          stage = emit.convert(turn, emit.getIndexType(), /*isSigned=*/false);
    AwaitCopiesOp::create(emit, ahead - 1, onGroups);
    gpu::BarrierOp::create(emit);
    fill(emit.rem(emit.add(stage, ahead), count),
         emit.add(loop.getInductionVar(), ahead));
    carried = multiplier.multiply(stage, loop.getRegionIterArgs().drop_back());
    carried.push_back(emit.add(turn, 1));
    scf::YieldOp::create(emit, carried);
  }
  ValueRange sums = loop.getResults().drop_back();
  if (onGroups)
    sums = GroupAwaitOp::create(emit, sums.getTypes(), sums).getResults();
  gpu::BarrierOp::create(emit);
  multiplier.store(sums, tile);
  gpu::BarrierOp::create(emit);
}

Values TileBuilder::locateSum(Value item) {
  int64_t across = plan.spans[0];
  if (across <= plan.threads)
    return {emit.add(emit.div(place.thread, across),
                     emit.mul(item, plan.threads / across)),
            emit.rem(place.thread, across)};
  return {emit.div(item, across / plan.threads),
          emit.add(place.thread, emit.mul(emit.rem(item, across / plan.threads),
                                          plan.threads))};
}

Value TileBuilder::combineParts(Value parts) {
  int64_t items = plan.spans[0] * plan.spans[1] / plan.threads,
          open = ShapedType::kDynamic;
  Value group = emit.id<gpu::BlockIdOp>(0),
        partials = ScratchOp::create(
            emit, MemRefType::get({open, open, open, open}, first.getType()),
            emit.index(0),
            ValueRange{emit.id<gpu::GridDimOp>(0), emit.id<gpu::GridDimOp>(1),
                       emit.index(items), emit.index(plan.threads)});
  emit.loop(emit.index(0), items, 1, [&](Value item) {
    emit.store(emit.load(tile, locateSum(item)), partials,
               {group, emit.id<gpu::BlockIdOp>(1), item, place.thread});
  });
  gpu::BarrierOp::create(emit);
  Value flag = addWorkgroupBuffer(kernel, {}, emit.getI1Type(), "last");
  emit.ifThen(emit.eq(place.thread, 0), [&] {
    emit.store(FinishBlockOp::create(emit, parts, group), flag);
  });
  gpu::BarrierOp::create(emit);
  Value isLast = emit.load(flag);
  // The parts come in one order, whichever block is last.
  auto add = [&](Value start) {
    auto load = [&](Value part) {
      return llvm::map_to_vector(llvm::seq(finishedItems), [&](int64_t item) {
        return emit.load(partials,
                         {group, part, emit.add(start, item), place.thread});
      });
    };
    auto loop = scf::ForOp::create(emit, emit.index(1), parts, emit.index(1),
                                   load(emit.index(0)));
    setUnrolling(loop, 4);
    for (auto [item, total] : llvm::enumerate(loop.getResults()))
      emit.store(total, tile, locateSum(emit.add(start, int64_t(item))));
    emit.setInsertionPointToEnd(loop.getBody());
    Values totals = load(loop.getInductionVar());
    for (auto [total, before] : llvm::zip(totals, loop.getRegionIterArgs()))
      total = emitSum(emit, before, total);
    scf::YieldOp::create(emit, totals);
  };
  emit.ifThen(isLast, [&] {
    setUnrolling(emit.loop(emit.index(0), items, finishedItems, add), 1);
  });
  gpu::BarrierOp::create(emit);
  return isLast;
}

void TileBuilder::finish() {
  scf::ForOp loop = plan.product.loops[0];
  Divergence plane = Divergence::withinPlane(body.get());
  auto run = [&](Value start, int64_t count, function_ref<void()> otherwise) {
    SmallVector<Values> ids, places;
    for (int64_t item = 0; item < count; ++item) {
      const Values &at = places.emplace_back(locateSum(emit.add(start, item)));
      ids.push_back({emit.add(place.first[0], at[1]),
                     emit.add(place.first[1], at[0]), place.first[2]});
    }
    // The items lie between the first and the last, along each axis.
    Value areInside = emit.both(emit.lt(ids.back()[0], place.counts[0]),
                                emit.lt(ids.back()[1], place.counts[1]));
    for (unsigned axis = 0; axis < 2 && plan.movesBack(); ++axis)
      areInside =
          emit.both(areInside, emit.ge(ids.front()[axis], place.own[axis]));
    auto together = [&] {
      Values sums = llvm::map_to_vector(
          places, [&](ValueRange at) { return emit.load(tile, at); });
      Finisher(body, ids, plane, loop, sums, addsFirst).jam(body.get().front());
    };
    emit.ifElse(areInside, together, otherwise);
  };
  auto inTurn = [&](Value start, int64_t count) {
    setUnrolling(
        emit.loop(emit.index(0), count, 1,
                  [&](Value item) { run(emit.add(start, item), 1, [] {}); }),
        1);
  };
  int64_t items = plan.spans[0] * plan.spans[1] / plan.threads,
          count = finishedItems;
  while (count > 1 &&
         count * (countOps(body.get()) - countOps(loop)) > maxFinishedOps)
    count /= 2;
  if (count == 1 || contains<gpu::PrintfOp, memref::AllocaOp>(body.get()))
    return inTurn(emit.index(0), items);
  setUnrolling(emit.loop(emit.index(0), items / count, 1,
                         [&](Value batch) {
                           Value start = emit.mul(batch, count);
                           run(start, count, [&] { inTurn(start, count); });
                         }),
               1);
}

void TileBuilder::build() {
  placeTile();
  addBuffers();
  FactorCopier copier(body, plan, place, stages);
  Value count = emit.ceilDiv(copier.terms, plan.depth);
  if (plan.step.getSplits() == 1) {
    accumulate(copier, emit.index(0), count);
    return finish();
  }
  // The host does not know the number of terms, so some blocks may have none.
  Value share =
            emit.max(emit.ceilDiv(count, emit.id<gpu::GridDimOp>(1)), minShare),
        parts = emit.max(emit.ceilDiv(count, share), 1),
        part = emit.id<gpu::BlockIdOp>(1);
  emit.ifThen(emit.lt(part, parts), [&] {
    Value from = emit.mul(part, share);
    accumulate(copier, from, emit.min(emit.add(from, share), count));
    Value hasTotals = emitChoice(
        emit, emit.gt(parts, 1), [&] { return Values{combineParts(parts)}; },
        emit.boolean(true))[0];
    emit.ifThen(hasTotals, [&] { finish(); });
  });
}

static std::string findMisfit(KernelOp kernel,
                              const std::optional<Product> &product,
                              ProductAttr step) {
  if (!llvm::all_of(getSteps(kernel).drop_front(),
                    llvm::IsaPred<OccupancyAttr, EarlyStartAttr, ZigzagAttr>))
    return "only occupancy, early_start and zigzag may follow it";
  if (getNumAxes(kernel) < 2 || hasChecks(kernel) ||
      contains<ContributeOp, AccumulateOp>(kernel))
    return "it needs a launch along x and y, and no check or reduction left in "
           "the kernel";
  if (!product)
    return "it needs loops, outside any branch, that only add up products in "
           "f32, f64 or i32. The "
           "factors come from inputs: one is the same for a row of threads, "
           "and one for a column. "
           "Without fastmath<reassoc>, the sum must start alike in all threads";
  ProductUnit unit = step.getUnit();
  if (!product->isOpen && (unit != ProductUnit::Lanes || step.getSplits() > 1))
    return "its sum must keep its order; use scf.parallel, or "
           "fastmath<reassoc>";
  Type type = product->getFactorType();
  if (unit != ProductUnit::Lanes &&
      (!isa<FloatType>(type) ||
       (unit == ProductUnit::Wgmma && type.getIntOrFloatBitWidth() != 16)))
    return "that unit does not take factors of their type";
  const Target *target = getTarget(kernel);
  if (target && target->getHardware().isGpu &&
      unit > target->getHardware().productUnit)
    return ("target '" + target->getArch() + "' has no such unit" +
            (unit == ProductUnit::Wgmma ? "; it needs sm_90a"
                                        : "; it needs sm_80 or later"))
        .str();
  return "";
}

static LogicalResult tileProduct(KernelOp kernel, ProductAttr step) {
  if (failed(requireOpenBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, 3)))
    return failure();
  if (std::string misfit = findMisfit(kernel, exposeProduct(kernel), step);
      !misfit.empty())
    return refuse(kernel, step, misfit);
  OldBody body(kernel);
  ProductPlan plan(*Product::find(body.get()), step);
  TileBuilder(kernel, body, plan).build();
  Mapping mapping = Mapping::get(kernel);
  Builder builder(kernel);
  mapping.product = step;
  mapping.blocks = builder.getAttr<DistributeAttr>(
      builder.getDenseI64ArrayAttr(plan.threads), 0, 0, 0);
  // An early start takes a little. Units for groups need more than 16 bytes'
  // alignment.
  if (int64_t bytes = countWorkgroupBytes(kernel);
      bytes >= maxWorkgroupBytes || step.getUnit() == ProductUnit::Wgmma)
    mapping.dynamicBytes = bytes;
  mapping.set(kernel);
  return success();
}

namespace {
struct ProductStep : offload::impl::ProductPassBase<ProductStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), tileProduct)))
      signalPassFailure();
  }
};
} // namespace
