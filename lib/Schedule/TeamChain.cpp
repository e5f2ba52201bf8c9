//===- TeamChain.cpp - A shared loop that keeps its order -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamChain.h"
#include "Dialect/Values.h"
#include "Safety/Simplify.h"
#include "Schedule/Step.h"
#include "Schedule/TeamPlan.h"
#include "Schedule/Totals.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"

using namespace mlir;
using namespace mlir::offload;

/// Keeps rows aligned for wide loads, and moves each to other banks.
constexpr int64_t padding = 2;

static int64_t countDepth(TeamAttr step) {
  return countChainLanes(step) * step.getItems() * step.getWidth();
}

int64_t offload::countChainBytes(const SharedLoop &shared, TeamAttr step) {
  if (step.getLanes() == 1)
    return 0;
  int64_t bytes = 0;
  for (Value term : shared.terms)
    bytes += getElementBytes(term.getType());
  return bytes * (countDepth(step) + padding) * step.getThreads() /
         countChainLanes(step);
}

static bool onlyReads(Operation *root) {
  return !root->walk([](Operation *op) {
                return isa<memref::LoadOp, scf::ForOp, scf::IfOp>(op) ||
                               isPure(op)
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// Moves what needs the first loop's results behind the second, if it can.
static bool bringTogether(scf::ForOp first, scf::ForOp second) {
  if (first->getBlock() != second->getBlock() ||
      !llvm::equal(first->getOperands().take_front(3),
                   second->getOperands().take_front(3)) ||
      first.getUnsignedCmp() || second.getUnsignedCmp() || !onlyReads(first))
    return false;
  SetVector<Operation *> dependent;
  dependent.insert(first);
  for (Operation *op = first->getNextNode(); op != second->getNextNode();
       op = op->getNextNode()) {
    if (!onlyReads(op))
      return false;
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (dependent.contains(operand.getDefiningOp()))
          dependent.insert(op);
    });
  }
  if (dependent.contains(second))
    return false;
  for (Operation *op : llvm::reverse(dependent.getArrayRef().drop_front()))
    op->moveAfter(second);
  return true;
}

void offload::mergeChains(KernelOp kernel) {
  // The loads of more would not fit in a lane's registers.
  constexpr size_t maxAccesses = 8;
  TeamPlan plan(kernel, /*isAlone=*/false);
  if (!plan.getObstacle().empty())
    return;
  IRRewriter rewriter(kernel.getContext());
  scf::ForOp previous;
  size_t accesses = 0;
  bool hasMerged = false;
  for (const SharedLoop &shared : plan.getLoops()) {
    accesses += shared.accesses.size();
    if (shared.chain.empty()) {
      previous = nullptr;
    } else if (previous && accesses <= maxAccesses &&
               bringTogether(previous, shared.loop)) {
      previous =
          fuseIndependentSiblingForLoops(previous, shared.loop, rewriter);
      hasMerged = true;
    } else {
      previous = shared.loop;
      accesses = shared.accesses.size();
    }
  }
  if (hasMerged)
    simplify(kernel);
}

/// One iteration of the chain.
static Values emitLink(Emitter &emit, const SharedLoop &shared,
                       IRMapping mapping, ValueRange carried,
                       ValueRange terms) {
  mapping.map(shared.loop.getRegionIterArgs(), carried);
  mapping.map(shared.terms, terms);
  for (Operation *op : shared.chain.getArrayRef().drop_back())
    emit.clone(*op, mapping);
  return llvm::map_to_vector(shared.loop.getYieldedValues(),
                             [&](Value next) { return mapping.lookup(next); });
}

static Values emitAlone(Emitter &emit, const SharedLoop &shared,
                        const IRMapping &mapping, int64_t depth, Value trips) {
  auto loop = scf::ForOp::create(
      emit, emit.index(0), trips, emit.index(depth),
      llvm::map_to_vector(shared.loop.getInitArgs(),
                          [&](Value init) { return mapping.lookup(init); }));
  setUnrolling(loop, 1);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Value first = loop.getInductionVar();
  Values carried(loop.getRegionIterArgs()),
      terms = emitTerms(emit, shared, mapping, trips, first, 1, depth);
  size_t each = shared.terms.size();
  for (int64_t item = 0; item < depth; ++item) {
    Value exists =
        item ? emit.lt(emit.add(first, item), trips) : emit.boolean(true);
    Values next = emitLink(emit, shared, mapping, carried,
                           ValueRange(terms).slice(item * each, each));
    for (auto [held, value] : llvm::zip(carried, next))
      held = emit.select(exists, value, held);
  }
  scf::YieldOp::create(emit, carried);
  return loop.getResults();
}

Values offload::emitChain(Emitter &emit, KernelOp kernel,
                          const SharedLoop &shared, const IRMapping &mapping,
                          TeamAttr step, const Team &team, Value trips,
                          Value mask) {
  scf::ForOp loop = shared.loop;
  int64_t lanes = countChainLanes(step), teams = step.getThreads() / lanes,
          depth = countDepth(step);
  if (lanes == 1)
    return emitAlone(emit, shared, mapping, depth, trips);
  Values tiles, held;
  for (Value term : shared.terms)
    tiles.push_back(addWorkgroupBuffer(kernel, {teams, depth + padding},
                                       term.getType(), "terms"));
  for (Type type : loop.getResultTypes())
    held.push_back(addWorkgroupBuffer(kernel, teams, type, "carried"));
  Value live = addWorkgroupBuffer(kernel, teams, emit.getI1Type(), "live");
  // An earlier run of the loop may still be read.
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.eq(team.lane, 0), [&] {
    emit.store(mask, live, team.team);
    for (auto [init, buffer] : llvm::zip(loop.getInitArgs(), held))
      emit.store(mapping.lookup(init), buffer, team.team);
  });

  Value place = emitPlaceInBlock(emit, kernel);
  auto stage = [&](Value first) {
    Values terms =
        emitTerms(emit, shared, mapping, trips, first, lanes, depth / lanes);
    for (int64_t item = 0; item < depth / lanes; ++item)
      storeAll(emit, ValueRange(terms).slice(item * tiles.size(), tiles.size()),
               tiles, {team.team, emit.add(team.lane, item * lanes)});
  };
  auto follow = [&](Value count) {
    auto chain = scf::ForOp::create(emit, emit.index(0), count, emit.index(1),
                                    loadAll(emit, held, place));
    setUnrolling(chain, 8);
    {
      OpBuilder::InsertionGuard guard(emit);
      emit.setInsertionPointToEnd(chain.getBody());
      scf::YieldOp::create(
          emit,
          emitLink(emit, shared, mapping, chain.getRegionIterArgs(),
                   loadAll(emit, tiles, {place, chain.getInductionVar()})));
    }
    storeAll(emit, chain.getResults(), held, place);
  };
  setUnrolling(emit.loop(emit.index(0), trips, depth,
                         [&](Value done) {
                           Value first = emit.add(done, team.lane);
                           emit.ifThen(emit.both(mask, emit.lt(first, trips)),
                                       [&] { stage(first); });
                           gpu::BarrierOp::create(emit);
                           emit.ifThen(emit.lt(place, teams), [&] {
                             Value left = emit.select(emit.load(live, place),
                                                      emit.sub(trips, done), 0);
                             follow(emit.min(left, depth));
                           });
                           gpu::BarrierOp::create(emit);
                         }),
               1);
  gpu::BarrierOp::create(emit);
  return loadAll(emit, held, team.team);
}
