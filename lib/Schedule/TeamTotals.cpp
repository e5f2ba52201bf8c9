//===- TeamTotals.cpp - Combining the results of a team's lanes -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamTotals.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"
#include "Schedule/Folds.h"
#include "Schedule/Step.h"
#include "Schedule/Totals.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::offload;

/// Keeps each array in scratch memory aligned.
static int64_t getSlotBytes(Type type) {
  return int64_t(llvm::alignTo(getElementBytes(type), 16));
}

int64_t offload::countSplitBytes(const SharedLoop &shared) {
  int64_t bytes = getSlotBytes(IntegerType::get(shared.loop.getContext(), 1));
  for (Type type : shared.loop.getResultTypes())
    bytes += getSlotBytes(type);
  return bytes;
}

Exchange::Exchange(Emitter &emit, KernelOp kernel, TeamAttr step)
    : emit(emit), kernel(kernel), byRows(step.getLayout() == TeamLayout::Rows),
      boardSize(step.getThreads() / (byRows ? shuffleLanes : 1)),
      place(emitPlaceInBlock(emit, kernel)) {}

Values Exchange::getBoards(TypeRange types) {
  Values found;
  DenseMap<Type, size_t> taken;
  for (Type type : types) {
    Values &own = boards[type];
    if (taken[type] == own.size())
      own.push_back(addWorkgroupBuffer(kernel, boardSize, type, "lanes"));
    found.push_back(own[taken[type]++]);
  }
  return found;
}

/// Adds `load(i)` to `values` for each step from `from` up to `end`.
static Values accumulate(Emitter &emit, const LoopTotals &totals,
                         ValueRange values, Value from, Value end, Value step,
                         function_ref<Values(Value)> load) {
  if (values.empty())
    return {};
  auto loop = scf::ForOp::create(emit, from, end, step, values);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Values more = load(loop.getInductionVar());
  scf::YieldOp::create(
      emit, totals.emitCombine(emit, loop.getRegionIterArgs(), more));
  setUnrolling(loop, totals.isFlagged() ? 1 : 4);
  return loop.getResults();
}

Values Exchange::combineSubgroups(const Team &team, const LoopTotals &totals,
                                  ValueRange values, bool toAll) {
  Values shared = getBoards(values.getTypes());
  // By rows, all the lanes of a subgroup hold the same values.
  int64_t alike = byRows ? shuffleLanes : 1;
  emit.ifThen(emit.eq(emit.rem(place, alike), 0),
              [&] { storeAll(emit, values, shared, emit.div(place, alike)); });
  gpu::BarrierOp::create(emit);
  Value stride = emit.max(team.low, shuffleLanes),
        first = emit.both(place, emit.sub(emit.sub(stride, team.high), 1)),
        end = toAll ? team.high
                    : emit.select(emit.eq(team.lane, 0), team.high, 0);
  first = byRows ? emit.both(first, -shuffleLanes) : first;
  Values total = accumulate(
      emit, totals, totals.emitEmpty(emit), emit.index(0), end, stride,
      [&](Value offset) {
        return loadAll(
            emit, shared,
            emit.rem(emit.div(emit.add(first, offset), alike), boardSize));
      });
  gpu::BarrierOp::create(emit);
  return total;
}

Values Exchange::combineLanes(const Team &team, const LoopTotals &totals,
                              Values values, bool toAll) {
  if (values.empty())
    return values;
  auto log = [&](Value power) -> Value {
    return math::CountTrailingZerosOp::create(
        emit, emit.convert(emit.min(power, shuffleLanes), emit.getI32Type()));
  };
  Value one = emit.constant(emit.getI32Type(), 1);
  auto loop =
      scf::ForOp::create(emit, log(team.low), log(team.high), one, values);
  if (!getConstantIntValue(team.high))
    setUnrolling(loop, 1);
  {
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(loop.getBody());
    Value bit = arith::ShLIOp::create(emit, one, loop.getInductionVar());
    Values own(loop.getRegionIterArgs()), others;
    for (Value value : own)
      others.push_back(emitSwap(emit, value, bit).first);
    // Both lanes then round alike, whatever the combiner.
    if (totals.isFlagged()) {
      Value isFirst = emit.eq(emit.both(place, emit.toIndex(bit)), 0);
      for (auto [a, b] : llvm::zip(own, others))
        std::tie(a, b) =
            std::pair(emit.select(isFirst, a, b), emit.select(isFirst, b, a));
    }
    scf::YieldOp::create(emit, totals.emitCombine(emit, own, others));
  }
  values = loop.getResults();
  return emitIf(
      emit, emit.gt(team.high, emit.max(team.low, shuffleLanes)),
      [&] { return combineSubgroups(team, totals, values, toAll); }, values);
}

Values Exchange::combineParts(const Team &team, const LoopTotals &totals,
                              Values values, bool toAll) {
  auto split = [&] {
    Value group = emit.id<gpu::BlockIdOp>(0),
          rows = emit.mul(emit.id<gpu::GridDimOp>(0), team.parts),
          first = emit.mul(group, team.parts);
    Values slots;
    int64_t bytes = 0;
    for (Type type : ValueRange(values).getTypes()) {
      slots.push_back(ScratchOp::create(
          emit,
          MemRefType::get({ShapedType::kDynamic, ShapedType::kDynamic}, type),
          emit.mul(emit.mul(rows, team.teams), bytes),
          ValueRange{rows, team.teams}));
      bytes += getSlotBytes(type);
    }
    emit.ifThen(emit.eq(team.lane, 0), [&] {
      storeAll(emit, values, slots, {emit.add(first, team.part), team.team});
    });
    gpu::BarrierOp::create(emit);
    Value flag = addWorkgroupBuffer(kernel, {}, emit.getI1Type(), "last");
    emit.ifThen(emit.eq(place, 0), [&] {
      emit.store(FinishBlockOp::create(emit, team.parts, group), flag);
    });
    gpu::BarrierOp::create(emit);
    Value isLast = emit.load(flag);
    Values results = emitIf(
        emit, isLast,
        [&] {
          Values own = accumulate(
              emit, totals, totals.emitEmpty(emit), team.lane, team.parts,
              team.lanes, [&](Value part) {
                return loadAll(emit, slots, {emit.add(first, part), team.team});
              });
          return combineLanes(team, totals, own, toAll);
        },
        values);
    results.push_back(isLast);
    return results;
  };
  Values whole = values;
  whole.push_back(emit.boolean(true));
  return emitIf(emit, emit.gt(team.parts, 1), split, whole);
}
