//===- TeamBody.cpp - One thread, run by a team ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamBody.h"
#include "Analysis/Invariants.h"
#include "Dialect/Divisions.h"
#include "Schedule/Folds.h"
#include "Schedule/Step.h"
#include "Schedule/TeamChain.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::offload;

TeamBody::TeamBody(Emitter &emit, const TeamPlan &plan, TeamAttr step,
                   Exchange &exchange, const Team &team, IRMapping mapping,
                   Value limit)
    : emit(emit), plan(plan), step(step), exchange(exchange), team(team),
      mapping(std::move(mapping)), limit(limit), leftAlone(emit.index(0)),
      goesOn(emit.boolean(true)), isReached(goesOn) {}

Values TeamBody::lookup(ValueRange values) const {
  return llvm::map_to_vector(values,
                             [&](Value old) { return mapping.lookup(old); });
}

void TeamBody::flush(Value mask) {
  if (group.empty())
    return;
  Value runs = emit.both(mask, goesOn);
  if (!plan.isForAll(group.front()))
    runs = emit.both(runs, emit.eq(team.lane, 0));
  // A shared loop looks through the values that it uses, so all are kept.
  Values results, fillers;
  for (Operation *op : group)
    llvm::append_range(results, op->getResults());
  for (Value result : results)
    fillers.push_back(emitFiller(emit, result.getType()));
  auto copy = [&] {
    for (Operation *op : group)
      emit.clone(*op, mapping);
    return lookup(results);
  };
  mapping.map(results, emitIf(emit, runs, copy, fillers));
  group.clear();
}

void TeamBody::emitUnit(Operation *op, Value mask) {
  bool isFree =
      isa<memref::AllocaOp>(op) || (canSpeculate(op) && !op->getNumRegions());
  bool waits = llvm::any_of(op->getOperands(), [&](Value operand) {
    return group.contains(operand.getDefiningOp());
  });
  // A view that left a branch would hide its buffer from LLVM.
  bool isView = llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>);
  if (isFree && (!waits || isView)) {
    if (waits)
      flush(mask);
    return emitUnlessBound(emit, *op, mapping);
  }
  if (!isFree && !group.empty() &&
      plan.isForAll(op) != plan.isForAll(group.front()))
    flush(mask);
  group.insert(op);
}

/// The same in all threads, and false only if `condition` is not `wanted`.
Value TeamBody::emitMayBe(Value condition, bool wanted) {
  if (isInvariant(condition))
    return wanted ? mapping.lookup(condition)
                  : emit.negate(mapping.lookup(condition));
  Operation *op = condition.getDefiningOp();
  if (wanted ? isa_and_nonnull<arith::AndIOp>(op)
             : isa_and_nonnull<arith::OrIOp>(op))
    return emit.both(emitMayBe(op->getOperand(0), wanted),
                     emitMayBe(op->getOperand(1), wanted));
  return emit.boolean(true);
}

void TeamBody::emitBranch(scf::IfOp branch, Value mask) {
  Value condition = mapping.lookup(branch.getCondition());
  for (Block *block : plan.getBlocks(branch)) {
    llvm::SaveAndRestore inside(
        isReached,
        emit.select(
            isReached,
            emitMayBe(branch.getCondition(), block == branch.thenBlock()), 0));
    // Unlike `and`, `select` ignores a condition that is poison.
    emitBlock(*block,
              emit.select(mask,
                          block == branch.thenBlock() ? condition
                                                      : emit.negate(condition),
                          0));
  }
  for (auto [at, result] : llvm::enumerate(branch.getResults()))
    mapping.map(result,
                emit.select(condition,
                            mapping.lookup(branch.thenYield().getOperand(at)),
                            mapping.lookup(branch.elseYield().getOperand(at))));
}

void TeamBody::emitLoop(scf::ForOp loop, Value mask) {
  Value first = mapping.lookup(loop.getLowerBound());
  auto copy = scf::ForOp::create(
      emit, first,
      emit.select(isReached, mapping.lookup(loop.getUpperBound()), first),
      mapping.lookup(loop.getStep()), lookup(loop.getInitArgs()));
  copy.setUnsignedCmp(loop.getUnsignedCmp());
  setUnrolling(copy, 1);
  OpBuilder::InsertionGuard guard(emit);
  copy.getBody()->clear();
  emit.setInsertionPointToEnd(copy.getBody());
  mapping.map(loop.getBody()->getArguments(), copy.getBody()->getArguments());
  emitBlock(*loop.getBody(), mask);
  scf::YieldOp::create(emit, lookup(loop.getYieldedValues()));
  mapping.map(loop.getResults(), copy.getResults());
}

void TeamBody::emitShared(const SharedLoop &shared, Value mask) {
  scf::ForOp loop = shared.loop;
  Value by = mapping.lookup(loop.getStep()),
        runs = shared.chain.empty() || step.getLanes() == 1 ? mask : isReached;
  if (!getConstantIntValue(by))
    by = emit.select(runs, by, 1);
  Value trips = emit.select(
      runs,
      emit.convert(emit.countTrips(mapping.lookup(loop.getLowerBound()),
                                   mapping.lookup(loop.getUpperBound()), by,
                                   loop.getUnsignedCmp()),
                   emit.getIndexType(), /*isSigned=*/false),
      0);
  // A loop of more trips never ends unless a check fails, as it will here too.
  trips = arith::MinUIOp::create(emit, trips, emit.index(int64_t(1) << 62));
  if (!shared.chain.empty())
    return mapping.map(loop.getResults(),
                       emitChain(emit, exchange.getKernel(), shared, mapping,
                                 step, team, trips, mask));
  if (limit) {
    goesOn = emit.le(trips, limit);
    leftAlone = emit.select(goesOn, emit.index(0), trips);
    trips = emit.select(goesOn, trips, 0);
  }
  Value lane = team.lane, lanes = team.lanes;
  if (team.parts) {
    lane = emit.add(emit.mul(team.part, lanes), lane);
    lanes = emit.mul(lanes, team.parts);
  }
  bool toAll = llvm::any_of(loop.getResults(),
                            [&](Value total) { return plan.isForAll(total); });
  LoopTotals totals(shared, mapping);
  Values values =
      exchange.combineLanes(team, totals,
                            emitShare(emit, shared, mapping, step, trips, lane,
                                      lanes, plan.keepsPlaces()),
                            toAll);
  if (team.parts) {
    values = exchange.combineParts(team, totals, values, toAll);
    goesOn = emit.both(goesOn, values.pop_back_val());
  }
  mapping.map(loop.getResults(),
              totals.emitCombine(
                  emit, totals.wrap(emit, lookup(loop.getInitArgs())), values));
}

void TeamBody::emitBlock(Block &block, Value mask) {
  for (Operation &op : block) {
    const SharedLoop *shared = plan.findShared(&op);
    bool isLast = &op == block.getTerminator();
    if (isLast || shared || plan.encloses(&op) || plan.waitsAt(&op))
      flush(mask);
    emit.setLoc(op.getLoc());
    if (plan.waitsAt(&op))
      gpu::BarrierOp::create(emit);
    if (isLast)
      return;
    if (shared)
      emitShared(*shared, mask);
    else if (!plan.encloses(&op))
      emitUnit(&op, mask);
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      emitBranch(branch, mask);
    else
      emitLoop(cast<scf::ForOp>(op), mask);
  }
}

Value TeamBody::run(Block &body, Value exists) {
  emitBlock(body, exists);
  return leftAlone;
}
