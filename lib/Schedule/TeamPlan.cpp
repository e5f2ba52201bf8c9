//===- TeamPlan.cpp - Which lanes of a team run what ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamPlan.h"
#include "Schedule/Step.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// One thread does as well with a shorter loop, which LLVM unrolls.
constexpr uint64_t manyTrips = 33;

static bool sweepsRows(const SharedLoop &shared) {
  return llvm::any_of(shared.accesses, [&](const Access &access) {
    return shared.sweepsRow(access);
  });
}

bool TeamPlan::findLoops(Block &block, uint64_t fewestTrips,
                         std::vector<SharedLoop> &found) {
  size_t before = found.size();
  for (Operation &op : block) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      for (Region &region : branch->getRegions())
        if (!region.empty())
          findLoops(region.front(), fewestTrips, found);
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop)
      continue;
    std::optional<APInt> trips = loop.getStaticTripCount();
    std::optional<SharedLoop> shared;
    if (!trips || trips->uge(fewestTrips))
      shared = SharedLoop::match(loop);
    // Every team of a block must run a loop that encloses equally often, and
    // one that has a chain.
    bool isEven = llvm::all_of(loop->getOperands().take_front(3), isInvariant);
    if (shared && !shared->chain.empty() && !isEven && !isAlone)
      shared.reset();
    std::vector<SharedLoop> inner;
    if ((!shared || !sweepsRows(*shared)) && isEven &&
        getConstantIntValue(loop.getStep()) > 0)
      findLoops(*loop.getBody(), fewestTrips, inner);
    if (shared && llvm::none_of(inner, sweepsRows))
      found.push_back(*shared);
    else
      llvm::append_range(found, inner);
  }
  return found.size() > before;
}

const SharedLoop *TeamPlan::findShared(Operation *op) const {
  auto found = numbers.find(op);
  return found == numbers.end() ? nullptr : &loops[found->second];
}

SmallVector<Block *, 2> TeamPlan::getBlocks(Operation *op) const {
  SmallVector<Block *, 2> blocks;
  for (Region &region : op->getRegions())
    if (!region.empty())
      blocks.push_back(&region.front());
  // No effect of the other branch then comes before the loop.
  if (llvm::none_of(*blocks.front(), [&](Operation &inner) {
        return encloses(&inner) || findShared(&inner);
      }))
    std::reverse(blocks.begin(), blocks.end());
  return blocks;
}

void TeamPlan::listUnits(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (!encloses(&op))
      units.push_back(&op);
    else
      for (Block *inner : getBlocks(&op))
        listUnits(*inner);
  }
  if (isa<scf::ForOp>(block.getParentOp()))
    units.push_back(block.getTerminator());
}

/// Visits the buffer behind each access within the op.
static void forEachAccess(Operation *root,
                          function_ref<void(Value, bool writes)> visit) {
  root->walk([&](Operation *op) {
    if (std::optional<Access> access = getAccess(op))
      visit(getUnderlyingBuffer(access->memref), access->writes);
  });
}

void TeamPlan::findNeeded() {
  SmallVector<Value> pending;
  auto addUnit = [&](Operation *unit) {
    if (!forAll.insert(unit).second)
      return;
    bool isShared = findShared(unit);
    if (!isShared && writesShared(unit))
      obstacle = "a loop depends on an op that also writes";
    llvm::append_range(pending, unit->getOperands().take_front(
                                    isShared ? 3 : unit->getNumOperands()));
    visitUsedValuesDefinedAbove(unit->getRegions(), [&](OpOperand *use) {
      pending.push_back(use->get());
    });
  };
  DenseMap<Value, SmallVector<Operation *>> writers;
  bool hasLoopToCome = false;
  for (Operation *unit : llvm::reverse(units)) {
    hasLoopToCome |= findShared(unit) || isa<scf::YieldOp>(unit);
    // What the lanes do later may rely on a check.
    if (findShared(unit) || (hasLoopToCome && !writesShared(unit) &&
                             contains<InBoundsOp, RequireOp>(unit)))
      addUnit(unit);
    forEachAccess(unit, [&](Value buffer, bool writes) {
      if (writes && buffer.getDefiningOp<memref::AllocaOp>())
        writers[buffer].push_back(unit);
    });
  }
  for (Operation *op : enclosing)
    llvm::append_range(
        pending, op->getOperands().take_front(isa<scf::IfOp>(op) ? 1 : 3));
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!needed.insert(value).second)
      continue;
    // Each lane has its own copy of an alloca that it needs.
    for (Operation *writer : writers.lookup(value))
      addUnit(writer);
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *op =
        argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    if (isa<KernelOp>(op) || (argument && argument.getArgNumber() == 0))
      continue;
    unsigned at = argument ? argument.getArgNumber() - 1
                           : cast<OpResult>(value).getResultNumber();
    if (!encloses(op))
      addUnit(op);
    else
      for (Block *block : getBlocks(op))
        pending.push_back(block->getTerminator()->getOperand(at));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      pending.push_back(loop.getInitArgs()[at]);
  }
}

namespace {
/// What one unit does to one region.
struct Touch {
  Value region;
  bool writes, byLeader;
  /// The key is that of a shared loop, unless a chain deals out its iterations.
  scf::ForOp loop;
  std::optional<SharedLoop::Key> key;

  bool meets(const Touch &other) const {
    return region == other.region && (writes || other.writes) &&
           !(byLeader && other.byLeader);
  }
  /// Equal loops can give each lane the same iterations.
  bool matches(Touch &other) {
    return key && key == other.key &&
           loop.getUnsignedCmp() == other.loop.getUnsignedCmp() &&
           llvm::equal(loop->getOperands().take_front(3),
                       other.loop->getOperands().take_front(3));
  }
};
} // namespace

void TeamPlan::findBarriers() {
  std::vector<Touch> recent;
  for (Operation *unit : units) {
    if (isa<scf::YieldOp>(unit)) {
      // The next trip may give an element to another lane.
      DenseSet<Value> written, shared;
      for (Operation *inner : units)
        if (unit->getParentOp()->isAncestor(inner))
          forEachAccess(inner, [&](Value buffer, bool writes) {
            if (writes && isa<RegionType>(buffer.getType()))
              written.insert(buffer);
            if (isForAll(inner))
              shared.insert(buffer);
          });
      if (llvm::any_of(written, [&](Value v) { return shared.contains(v); }))
        barriers.insert(unit);
      continue;
    }
    llvm::MapVector<Value, bool> regions;
    forEachAccess(unit, [&](Value buffer, bool writes) {
      if (isa<RegionType>(buffer.getType()))
        regions[buffer] |= writes;
    });
    const SharedLoop *shared = findShared(unit);
    std::vector<Touch> own;
    for (auto [region, writes] : regions)
      own.push_back({region, writes, !isForAll(unit),
                     shared ? shared->loop : nullptr,
                     shared && shared->chain.empty() ? shared->findKey(region)
                                                     : std::nullopt});
    for (Touch &touch : own)
      for (Touch &earlier : recent) {
        if (!earlier.meets(touch))
          continue;
        if (earlier.matches(touch))
          keepsKeys = true;
        else
          barriers.insert(unit);
      }
    // A loop that encloses may not run at all, and nor may its barriers.
    if (waitsAt(unit) && !unit->getParentOfType<scf::ForOp>())
      recent.clear();
    for (Touch &touch : own)
      if (!touch.byLeader || llvm::none_of(recent, [&](const Touch &t) {
            return t.byLeader && t.region == touch.region &&
                   t.writes == touch.writes;
          }))
        recent.push_back(touch);
  }
}

bool TeamPlan::hasChains() const {
  return llvm::any_of(
      loops, [](const SharedLoop &shared) { return !shared.chain.empty(); });
}

bool TeamPlan::hasSerialLoops() const {
  bool found = false;
  for (Operation *unit : units)
    if (!findShared(unit))
      unit->walk([&](LoopLikeOpInterface loop) {
        std::optional<APInt> trips = loop.getStaticTripCount();
        found |= !trips || trips->uge(manyTrips);
      });
  return found;
}

TeamPlan::TeamPlan(KernelOp kernel, bool isAlone) : isAlone(isAlone) {
  onlyShort = !findLoops(kernel.front(), manyTrips, loops);
  if (onlyShort && !findLoops(kernel.front(), 0, loops)) {
    obstacle = "it has no loop that lanes can share";
    return;
  }
  kernel.getBody().walk([&](Operation *op) {
    std::optional<Access> access = getAccess(op);
    Value buffer = access ? getUnderlyingBuffer(access->memref) : nullptr;
    if (buffer && !llvm::is_contained(kernel.getParameters(), buffer) &&
        !isa_and_nonnull<memref::AllocaOp, memref::GetGlobalOp>(
            buffer.getDefiningOp()))
      obstacle = "it chooses between buffers";
    if (isa<gpu::PrintfOp>(op))
      obstacle = "it prints";
  });
  if (!obstacle.empty())
    return;
  for (auto [number, shared] : llvm::enumerate(loops)) {
    numbers[shared.loop] = number;
    for (Operation *op = shared.loop->getParentOp(); op != kernel;
         op = op->getParentOp())
      enclosing.insert(op);
  }
  listUnits(kernel.front());
  findNeeded();
  findBarriers();
  scf::ForOp first = loops.front().loop;
  restarts =
      loops.size() == 1 && !hasChains() && barriers.empty() &&
      !first->getParentOfType<scf::ForOp>() &&
      std::none_of(units.begin(), llvm::find(units, first.getOperation()),
                   writesShared);
  uneven = restarts &&
           llvm::any_of((Linear::of(first.getUpperBound()) -
                         Linear::of(first.getLowerBound()))
                            .terms,
                        [](auto term) { return !isInvariant(term.first); });
}
