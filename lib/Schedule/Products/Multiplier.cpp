//===- Multiplier.cpp - Adding a stage's terms to a thread's sums ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Products/Multiplier.h"

#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;

/// How lanes lie along x and y, if they multiply by themselves.
constexpr int64_t lanesAlong[] = {8, 4};

Multiplier::Multiplier(Emitter &emit, const ProductPlan &plan, Value buffer,
                       Value thread)
    : emit(emit), plan(plan), buffer(buffer),
      lane(emit.rem(thread, shuffleLanes)) {
  Value subgroup = emit.div(thread, shuffleLanes);
  int64_t across = plan.spans[0] / plan.subgroupSpans[0];
  corner[0] = emit.mul(emit.rem(subgroup, across), plan.subgroupSpans[0]);
  corner[1] = emit.mul(emit.div(subgroup, across), plan.subgroupSpans[1]);
}

Values Multiplier::load(ValueRange indices, int64_t count) {
  Value all = vector::LoadOp::create(
      emit, VectorType::get(count, plan.element), buffer, indices,
      /*nontemporal=*/false, llvm::Align(count * 16 / plan.width));
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) -> Value {
    return vector::ExtractOp::create(emit, all, index);
  });
}

int64_t Multiplier::getRun(unsigned axis) const {
  return std::min(plan.width, plan.subgroupSpans[axis] / lanesAlong[axis]);
}

Value Multiplier::locateRun(unsigned axis, int64_t item) {
  Value own =
      axis ? emit.div(lane, lanesAlong[0]) : emit.rem(lane, lanesAlong[0]);
  return emit.add(emit.add(corner[axis], emit.mul(own, getRun(axis))),
                  item * lanesAlong[axis]);
}

Values Multiplier::onLanes(Value stage, ValueRange sums) {
  const Product &product = plan.product;
  auto loop = scf::ForOp::create(emit, emit.index(0), emit.index(plan.depth),
                                 emit.index(1), sums);
  setUnrolling(loop, int32_t(plan.depth));
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Values factors[2], next;
  for (unsigned axis : {0, 1})
    for (int64_t item = 0; item < plan.subgroupSpans[axis] / lanesAlong[axis];
         item += getRun(axis))
      factors[axis].append(
          load(plan.locate(emit, axis, stage, locateRun(axis, item),
                           loop.getInductionVar()),
               getRun(axis)));
  for (Value row : factors[1])
    for (Value column : factors[0]) {
      IRMapping mapping;
      mapping.map(product.factors[0], column);
      mapping.map(product.factors[1], row);
      mapping.map(Value(product.loops.back().getRegionIterArg(0)),
                  Value(loop.getRegionIterArg(next.size())));
      next.push_back(emitAgain(emit, product.add->getResult(0), mapping));
      // LLVM would regroup the terms, at a cost in registers.
      if (auto add = next.back().getDefiningOp<arith::AddFOp>())
        add.setFastmath(add.getFastmath() & ~arith::FastMathFlags::reassoc);
    }
  scf::YieldOp::create(emit, next);
  return loop.getResults();
}

Value Multiplier::loadFragment(unsigned axis, Value stage, Value offset,
                               int64_t term) {
  bool isTransposed = plan.factors[axis].isTransposed;
  auto locate = [&](Value row, Value later) {
    return plan.locate(emit, axis, stage, emit.add(offset, row),
                       emit.add(later, term));
  };
  if (plan.element.getIntOrFloatBitWidth() == 16) {
    // Eight lanes give the rows of each quarter, in the order of its registers.
    Value row = emit.mul(emit.rem(emit.div(lane, 8), 2), 8),
          later = emit.mul(emit.div(lane, 16), 8);
    if (!axis)
      std::swap(row, later);
    Value &varying = isTransposed ? later : row;
    varying = emit.add(varying, emit.rem(lane, 8));
    auto type = VectorType::get(8, plan.element);
    return DealOp::create(
        emit, type,
        vector::LoadOp::create(emit, type, buffer, locate(row, later),
                               /*nontemporal=*/false, llvm::Align(16)),
        isTransposed);
  }
  // Any order of terms will do if both factors take it, so a lane's are
  // neighbours.
  Values elements;
  Value pair = emit.mul(emit.rem(lane, 4), 2);
  for (int64_t half : {0, 8}) {
    Value row = emit.add(emit.div(lane, 4), half);
    if (!isTransposed)
      elements.append(load(locate(row, pair), 2));
    for (int64_t next = 0; isTransposed && next < 2; ++next)
      elements.push_back(emit.load(buffer, locate(row, emit.add(pair, next))));
  }
  if (axis)
    std::swap(elements[1], elements[2]);
  return vector::FromElementsOp::create(emit, VectorType::get(4, plan.element),
                                        elements);
}

Values Multiplier::onSubgroups(Value stage, ValueRange first) {
  Values sums = first;
  for (int64_t term = 0; term < plan.depth;
       term += plan.element.getIntOrFloatBitWidth() == 16 ? 16 : 8) {
    Values fragments[2];
    for (unsigned axis : {0, 1})
      for (int64_t offset = 0; offset < plan.subgroupSpans[axis]; offset += 16)
        fragments[axis].push_back(
            loadFragment(axis, stage, emit.add(corner[axis], offset), term));
    sums = MultiplyOp::create(emit, first.getTypes(), fragments[1],
                              fragments[0], sums)
               .getResults();
  }
  return sums;
}

Values Multiplier::onGroups(Value stage, ValueRange sums) {
  int64_t stages = plan.step.getStages();
  Value rows =
      emit.add(emit.mul(emit.div(corner[1], 64), 64), plan.getStart(1));
  return GroupMultiplyOp::create(emit, sums.getTypes(), buffer, stage,
                                 emit.rem(emit.add(stage, stages - 1), stages),
                                 rows, emit.index(plan.getStart(0)),
                                 plan.factors[1].isTransposed,
                                 plan.factors[0].isTransposed, sums)
      .getResults();
}

Values Multiplier::multiply(Value stage, ValueRange sums) {
  return plan.isOnLanes()                          ? onLanes(stage, sums)
         : plan.step.getUnit() == ProductUnit::Mma ? onSubgroups(stage, sums)
                                                   : onGroups(stage, sums);
}

void Multiplier::store(ValueRange sums, Value tile) {
  int64_t run = plan.isOnLanes() ? getRun(0) : 2;
  auto type = VectorType::get(run, sums[0].getType());
  for (int64_t index = 0; index < countSums(); index += run) {
    Value row, column;
    if (plan.isOnLanes()) {
      int64_t across = plan.subgroupSpans[0] / lanesAlong[0],
              item = index / across;
      row = emit.add(locateRun(1, item - item % getRun(1)), item % getRun(1));
      column = locateRun(0, index % across);
    } else {
      int64_t across = plan.subgroupSpans[0] / 16, block = index / 8;
      row = emit.add(emit.add(corner[1], emit.div(lane, 4)),
                     block / across * 16 + index / 2 % 2 * 8);
      column = emit.add(emit.add(corner[0], emit.mul(emit.rem(lane, 4), 2)),
                        block % across * 16 + index / 4 % 2 * 8);
    }
    vector::StoreOp::create(
        emit,
        vector::FromElementsOp::create(emit, type, sums.slice(index, run)),
        tile, {row, column}, /*nontemporal=*/false,
        llvm::Align(run * type.getElementTypeBitWidth() / 8));
  }
}
