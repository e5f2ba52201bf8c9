//===- BlockRun.cpp - Trying every thread of a block ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/BlockRun.h"

#include "Analysis/BlockValues.h"
#include "Analysis/Kernels.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace mlir::offload;

/// The work limit, in steps of one thread.
constexpr int64_t maxSteps = 20'000'000;
/// An access of more elements than this may be anywhere.
constexpr int64_t maxCells = 256;

namespace {

using Number = std::optional<APInt>;
/// A value in each thread; or one for all, or none if nothing is known.
struct Column {
  Number operator[](unsigned thread) const {
    return all.empty() ? Number() : all[all.size() > 1 ? thread : 0];
  }
  SmallVector<Number, 1> all;
};
/// The threads that may be here.
using Mask = llvm::BitVector;

/// Up to two of some threads, which is enough to find one that differs from
/// any.
struct Visitors {
  void add(int64_t thread) {
    if (thread >= 0 && thread != first)
      (first < 0 ? first : second) = thread;
  }
  void add(Visitors other) {
    add(other.first);
    add(other.second);
  }
  int64_t besides(int64_t thread) const {
    return first != thread ? first : second;
  }
  int64_t first = -1, second = -1;
};

/// Where the threads have made one access since the last barrier.
struct Visits {
  DenseMap<uint64_t, Visitors> cells;
  Visitors anywhere, all;
};
using Open = llvm::MapVector<const Touch *, Visits>;

class BlockRun {
public:
  BlockRun(KernelOp kernel, Touches &touches)
      : touches(touches), block(getStatedBlock(kernel)),
        size(llvm::product_of(block)) {}

  void run(Block &body, const Mask &mask);

  Touches &touches;
  SmallVector<int64_t> block;
  unsigned size;
  int64_t steps = 0;
  Meetings meetings;

private:
  void compute(Operation *op);
  SmallVector<uint64_t> locate(const Touch &touch, unsigned thread) const;
  void visit(const Touch &touch, const Mask &mask);
  void runIf(scf::IfOp op, const Mask &mask);
  void runFor(scf::ForOp op, const Mask &mask);
  void runWhile(scf::WhileOp op, Mask mask);
  void runBlindly(Operation *op, const Mask &mask);
  /// Copies the values, in these threads.
  void assign(ValueRange targets, ValueRange sources, const Mask &mask);
  const Column &get(Value value) const {
    static const Column unknown;
    auto found = columns.find(value);
    return found == columns.end() ? unknown : found->second;
  }

  DenseMap<Value, Column> columns;
  Open open;
};

} // namespace

void BlockRun::compute(Operation *op) {
  if (op->getNumResults() != 1 || !getIntegerWidth(op->getResult(0)))
    return;
  bool varies = isa<gpu::GPUDialect>(op->getDialect());
  SmallVector<const Column *> inputs;
  for (Value operand : op->getOperands()) {
    if (inputs.emplace_back(&get(operand))->all.empty())
      return (void)columns.erase(op->getResult(0));
    varies |= inputs.back()->all.size() > 1;
  }
  Column result;
  SmallVector<APInt> operands;
  for (unsigned thread : llvm::seq(varies ? size : 1)) {
    operands.clear();
    for (const Column *input : inputs)
      if (Number number = (*input)[thread])
        operands.push_back(*number);
    result.all.push_back(operands.size() == inputs.size()
                             ? evaluate(op, operands, block, thread)
                             : Number());
  }
  steps += int64_t(result.all.size());
  columns[op->getResult(0)] = std::move(result);
}

void BlockRun::assign(ValueRange targets, ValueRange sources,
                      const Mask &mask) {
  auto copies =
      llvm::map_to_vector(sources, [&](Value source) { return get(source); });
  for (auto [target, copy] : llvm::zip(targets, copies)) {
    if (!getIntegerWidth(target))
      continue;
    steps += size;
    if (!mask.all()) {
      Column merged;
      for (unsigned thread : llvm::seq(size))
        merged.all.push_back((mask[thread] ? copy : get(target))[thread]);
      copy = std::move(merged);
    }
    columns[target] = std::move(copy);
  }
}

/// Empty if it may be anywhere. Two elements may share a cell, but never the
/// reverse.
SmallVector<uint64_t> BlockRun::locate(const Touch &touch,
                                       unsigned thread) const {
  if (touch.first.empty())
    return {};
  SmallVector<uint64_t> cells = {0};
  for (auto [first, extent] : llvm::zip(touch.first, touch.extents)) {
    if (first.overflowed || extent * int64_t(cells.size()) > maxCells)
      return {};
    auto index = uint64_t(first.constant);
    for (auto [atom, factor] : first.terms) {
      Number number = get(atom)[thread];
      if (!number)
        return {};
      index += number->sextOrTrunc(64).getZExtValue() * uint64_t(factor);
    }
    for (uint64_t outer : std::exchange(cells, {}))
      for (int64_t offset = 0; offset < extent; ++offset)
        cells.push_back(((outer << 17) + index + offset) & (UINT64_MAX >> 1));
  }
  return cells;
}

void BlockRun::visit(const Touch &touch, const Mask &mask) {
  open.try_emplace(&touch);
  for (unsigned thread : mask.set_bits()) {
    SmallVector<uint64_t> cells = locate(touch, thread);
    for (auto &[earlier, visits] : open) {
      if (!mayConflict(*earlier, touch))
        continue;
      auto meet = [&, other = earlier](Visitors visitors, bool isExact) {
        if (visitors.besides(thread) >= 0)
          meetings.try_emplace(
              {other, &touch},
              Meeting{visitors.besides(thread), thread, isExact});
      };
      for (uint64_t cell : cells)
        meet(visits.cells.lookup(cell), true);
      meet(cells.empty() ? visits.all : visits.anywhere, false);
    }
    Visits &own = open[&touch];
    own.all.add(thread);
    if (cells.empty())
      own.anywhere.add(thread);
    for (uint64_t cell : cells)
      own.cells[cell].add(thread);
    steps += int64_t((1 + cells.size()) * open.size());
  }
}

/// The regions may run in any order and any number of times, on any values.
void BlockRun::runBlindly(Operation *op, const Mask &mask) {
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      columns.erase(argument);
  // A barrier within may be skipped, so it closes nothing for what follows.
  bool synchronizes = contains<gpu::BarrierOp>(op);
  for (int round = 0; round < 1 + synchronizes; ++round) {
    for (Region &region : op->getRegions()) {
      Open before = synchronizes ? open : Open();
      for (Block &body : region)
        run(body, mask);
      for (auto &[touch, visits] : before) {
        Visits &into = open[touch];
        into.all.add(visits.all);
        into.anywhere.add(visits.anywhere);
        for (auto [cell, visitors] : visits.cells)
          into.cells[cell].add(visitors);
        steps += visits.cells.size();
      }
    }
  }
  for (Value result : op->getResults())
    columns.erase(result);
}

void BlockRun::runIf(scf::IfOp op, const Mask &mask) {
  Mask taken[] = {mask, mask};
  for (unsigned thread : mask.set_bits())
    if (Number condition = get(op.getCondition())[thread])
      taken[condition->isOne()].reset(thread);
  steps += size;
  if (taken[0].any() && taken[1].any() && contains<gpu::BarrierOp>(op))
    return runBlindly(op, mask);
  for (Value result : op.getResults())
    columns.erase(result);
  for (auto [side, region] : llvm::enumerate(op->getRegions())) {
    if (region.empty() || taken[side].none())
      continue;
    run(region.front(), taken[side]);
    Mask sure = taken[side];
    assign(op.getResults(), region.front().getTerminator()->getOperands(),
           sure.reset(taken[1 - side]));
  }
}

void BlockRun::runFor(scf::ForOp op, const Mask &mask) {
  Column end = get(op.getUpperBound()), step = get(op.getStep()), counter;
  for (unsigned thread : llvm::seq(size)) {
    counter.all.push_back(get(op.getLowerBound())[thread]);
    if (mask[thread] && !(counter[thread] && end[thread] && step[thread] &&
                          step[thread]->isStrictlyPositive()))
      return runBlindly(op, mask);
  }
  assign(op.getRegionIterArgs(), op.getInitArgs(), mask);
  bool isUnsigned = op.getUnsignedCmp();
  for (Mask running = mask; steps <= maxSteps; steps += size) {
    for (unsigned thread : mask.set_bits())
      if (running[thread] && (isUnsigned ? counter[thread]->uge(*end[thread])
                                         : counter[thread]->sge(*end[thread])))
        running.reset(thread);
    if (running.none())
      break;
    columns[op.getInductionVar()] = counter;
    run(*op.getBody(), running);
    assign(op.getRegionIterArgs(), op.getYieldedValues(), running);
    // A counter does not wrap.
    for (unsigned thread : running.set_bits())
      counter.all[thread] = isUnsigned
                                ? counter[thread]->uadd_sat(*step[thread])
                                : counter[thread]->sadd_sat(*step[thread]);
  }
  assign(op.getResults(), op.getRegionIterArgs(), mask);
}

void BlockRun::runWhile(scf::WhileOp op, Mask mask) {
  assign(op.getBeforeArguments(), op.getInits(), mask);
  for (scf::ConditionOp test = op.getConditionOp(); steps <= maxSteps;
       steps += size) {
    run(*op.getBeforeBody(), mask);
    assign(op.getResults(), test.getArgs(), mask);
    const Column &condition = get(test.getCondition());
    if (llvm::any_of(mask.set_bits(),
                     [&](unsigned thread) { return !condition[thread]; }))
      return runBlindly(op, mask);
    for (unsigned thread : llvm::seq(size))
      if (mask[thread] && condition[thread]->isZero())
        mask.reset(thread);
    if (mask.none())
      return;
    assign(op.getAfterArguments(), test.getArgs(), mask);
    run(*op.getAfterBody(), mask);
    assign(op.getBeforeArguments(), op.getYieldOp().getResults(), mask);
  }
}

void BlockRun::run(Block &body, const Mask &mask) {
  for (Operation &op : body) {
    if (++steps > maxSteps)
      return;
    if (isa<gpu::BarrierOp>(op))
      open.clear();
    else if (const Touch *touch = touches.get(&op))
      visit(*touch, mask);
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      runIf(branch, mask);
    else if (auto counted = dyn_cast<scf::ForOp>(op))
      runFor(counted, mask);
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      runWhile(loop, mask);
    else if (op.getNumRegions())
      runBlindly(&op, mask);
    else
      compute(&op);
  }
}

std::optional<Meetings> offload::findMeetings(KernelOp kernel,
                                              Touches &touches) {
  BlockRun block(kernel, touches);
  block.run(kernel.front(), Mask(block.size, true));
  if (block.steps > maxSteps)
    return std::nullopt;
  return std::move(block.meetings);
}
