//===- Team.cpp - Lanes that share the loops of a thread ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Threads.h"
#include "Schedule/Distribute.h"
#include "Schedule/Step.h"
#include "Schedule/TeamBody.h"
#include "Schedule/TeamSize.h"
#include "Target/Target.h"

#include "Schedule/Geometry.h"
#include "Schedule/Promote.h"
#include "Schedule/TeamChain.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::offload {
#define GEN_PASS_DEF_TEAMPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// After this many rounds, a larger team would have been sooner done.
constexpr int64_t roundsInSubgroup = 4, roundsInBlock = 8;

namespace {
/// Gives each block groups of threads, with a team for each.
class Teams {
public:
  Teams(KernelOp kernel, OldBody &old, const TeamPlan &plan, TeamAttr step)
      : kernel(kernel), old(old), emit(old.getEmitter()), plan(plan),
        step(step), exchange(emit, kernel, step) {}
  void run();

private:
  Value emitThread(const Team &team, Value number, Value exists,
                   Value limit = {});
  void forEachBit(Value bits, function_ref<void(Value)> body);
  void emitUneven(const Team &team, Value first, Value number, Value exists);

  KernelOp kernel;
  OldBody &old;
  Emitter &emit;
  const TeamPlan &plan;
  TeamAttr step;
  Exchange exchange;
};
} // namespace

Value Teams::emitThread(const Team &team, Value number, Value exists,
                        Value limit) {
  return TeamBody(emit, plan, step, exchange, team,
                  old.bind(emitIdsOf(emit, kernel, number)), limit)
      .run(old.get().front(), exists);
}

void Teams::forEachBit(Value bits, function_ref<void(Value)> body) {
  auto loop = scf::ForOp::create(
      emit, emit.index(0), emit.toIndex(math::CtPopOp::create(emit, bits)),
      emit.index(1), bits);
  setUnrolling(loop, 1);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Value left = loop.getRegionIterArg(0);
  body(emit.toIndex(math::CountTrailingZerosOp::create(emit, left)));
  scf::YieldOp::create(emit, emit.both(left, emit.sub(left, 1)));
}

/// A team leaves a long loop to its subgroup, and a longer one to its block.
void Teams::emitUneven(const Team &team, Value first, Value number,
                       Value exists) {
  int64_t round = step.getItems() * step.getWidth();
  Value place = exchange.getPlace(), size = emitBlockSize(emit),
        never = emit.index(INT64_MAX), one = emit.index(1),
        subgroup = emit.index(shuffleLanes), lane = emit.rem(place, subgroup);
  Value longest = emit.select(
      emit.lt(team.lanes, size),
      emit.mul(emit.max(team.lanes, subgroup), round * roundsInBlock), never);
  Value limit =
      emit.select(emit.lt(team.lanes, subgroup),
                  emit.mul(team.lanes, round * roundsInSubgroup), longest);
  Value trips = emitThread(team, number, exists,
                           emit.select(emit.gt(team.parts, 1), never, limit));
  Value waits = emit.both(emit.gt(trips, 0), emit.eq(team.lane, 0)),
        isLongest = emit.gt(trips, longest);
  auto takeOver = [&](const Team &larger, Value bits, Value origin) {
    forEachBit(bits, [&](Value bit) {
      emitThread(larger,
                 emit.add(first, emit.div(emit.add(origin, bit), team.lanes)),
                 emit.boolean(true));
    });
  };
  takeOver({lane, subgroup, one, subgroup},
           BallotOp::create(emit, emit.both(waits, emit.negate(isLongest))),
           emit.sub(place, lane));

  int64_t most = step.getThreads() / shuffleLanes;
  Value waiting =
            addWorkgroupBuffer(kernel, most, emit.getI32Type(), "waiting"),
        bits = BallotOp::create(emit, emit.both(waits, isLongest));
  emit.ifThen(emit.eq(lane, 0),
              [&] { emit.store(bits, waiting, emit.div(place, subgroup)); });
  gpu::BarrierOp::create(emit);
  scf::ForOp loop = emit.loop(
      emit.index(0), emit.min(emit.div(size, subgroup), most), 1, [&](Value i) {
        takeOver({place, size, one, size}, emit.load(waiting, i),
                 emit.mul(i, subgroup));
      });
  setUnrolling(loop, 1);
}

void Teams::run() {
  bool splits = plan.canRestart();
  unsigned across = step.getLayout() == TeamLayout::Rows;
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  Value extents[] = {emitBlockExtent(emit, blocks, 0),
                     emitBlockExtent(emit, blocks, 1)},
        teams = extents[across], own = emit.id<gpu::ThreadIdOp>(across);
  Team team = {emit.id<gpu::ThreadIdOp>(1 - across),
               extents[1 - across],
               across ? emit.index(1) : extents[0],
               across ? extents[0] : emit.mul(extents[0], extents[1]),
               own,
               teams};
  if (splits) {
    team.part = emit.id<gpu::BlockIdOp>(1);
    team.parts = emit.id<gpu::GridDimOp>(1);
  }
  Values counts = emitThreadCounts(emit, kernel);
  Value count = emit.mul(emit.mul(counts[0], counts[1]), counts[2]);
  auto emitGroup = [&](Value first) {
    Value number = emit.add(first, own), exists = emit.lt(number, count);
    if (across && plan.isUneven())
      emitUneven(team, first, number, exists);
    else
      emitThread(team, number, exists);
  };
  Value first = emit.mul(emit.id<gpu::BlockIdOp>(0), teams);
  if (!blocks.getMaxBlocks())
    return emitGroup(first);
  setUnrolling(emit.loop(first, count,
                         emit.mul(emit.id<gpu::GridDimOp>(0), teams),
                         [&](Value next) {
                           emitGroup(next);
                           // The next group uses the same workgroup memory.
                           if (splits)
                             gpu::BarrierOp::create(emit);
                         }),
               1);
}

static LogicalResult formTeams(KernelOp kernel, TeamAttr step) {
  if (failed(requireOpenBlocks(kernel, step)))
    return failure();
  carryUpdates(kernel);
  mergeChains(kernel);
  OldBody old(kernel);
  TeamPlan plan(old.get(), step.getLanes() == 1);
  if (!plan.getObstacle().empty())
    return refuse(kernel, step, plan.getObstacle());
  if (step.getBlocks() > 1 && !plan.canRestart())
    return refuse(kernel, step,
                  "several blocks can share only a thread that has one loop, "
                  "and writes nothing before it");
  if (countTeamOps(old.get(), plan, step) > maxScheduledOps)
    return refuse(kernel, step,
                  "it would have more than " + Twine(maxScheduledOps) + " ops");

  Emitter &emit = old.getEmitter();
  Mapping mapping = Mapping::get(kernel);
  DenseI64ArrayAttr block;
  if (plan.hasChains()) {
    int64_t lanes = countChainLanes(step), teams = step.getThreads() / lanes;
    block = step.getLayout() == TeamLayout::Rows
                ? emit.getDenseI64ArrayAttr({lanes, teams})
                : emit.getDenseI64ArrayAttr({teams, lanes});
  }
  mapping.blocks = emit.getAttr<DistributeAttr>(
      block, block ? 0 : step.getThreads(), 0,
      contains<ContributeOp>(old.get()) ? Hardware().summingBlocks : 0);
  mapping.teams = describeTeams(old.get(), plan, step);
  mapping.set(kernel);
  Teams(kernel, old, plan, step).run();
  return success();
}

namespace {
struct TeamStep : offload::impl::TeamPassBase<TeamStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), formTeams)))
      signalPassFailure();
  }
};
} // namespace
