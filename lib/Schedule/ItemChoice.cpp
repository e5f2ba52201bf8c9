//===- ItemChoice.cpp - How many items a GPU thread takes -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Analysis/Combiners.h"
#include "Analysis/Loops.h"
#include "Schedule/Chooser.h"

using namespace mlir;
using namespace mlir::offload;

/// A thread that accesses this many bytes hides latency without more items.
constexpr int64_t maxBytesInFlight = 32;
/// The rounds of a reduction whose loads are in flight at once.
constexpr int64_t foldedRounds = 4;

/// Whether each thread computes a slow function of the parameters alone.
static bool hasInvariantCall(KernelOp kernel) {
  return llvm::any_of(kernel.front(), [](Operation &op) {
    return isa<math::PowFOp, math::ExpOp, math::LogOp, math::SinOp,
               math::CosOp>(op) &&
           isInvariant(op.getResult(0));
  });
}

/// Whether a thread's accesses are too few to hide the memory's latency, and
/// those of several could be in flight together.
bool Chooser::hasFewAccesses() {
  DenseSet<unsigned> written;
  bool moves = false;
  for (const BufferUse &use : uses) {
    Access access = *getAccess(use.op);
    // LLVM cannot move such a load above the stores of another item.
    if (!access.isAtomic() && access.reads && written.contains(use.parameter))
      return false;
    if (access.writes)
      written.insert(use.parameter);
    moves |= use.steps[0] != Step::None;
  }
  return moves && uses.size() <= 12 && numOps <= 200 &&
         !contains<scf::ForOp, scf::WhileOp>(kernel);
}

/// Returns why a thread keeps one item, if it does.
StringRef Chooser::countItems(unsigned axis, int64_t &count) {
  if (contains<gpu::PrintfOp>(kernel))
    return "it prints";
  if (hasOrderedReduction(kernel))
    return "its threads must keep their order";
  int64_t widest = 0;
  DenseSet<unsigned> streams;
  bool gathers = false;
  for (const BufferUse &use : uses) {
    if (use.steps[0] == Step::Far && (axis == 0 || use.steps[1] == Step::Far)) {
      // A permutation needs the cache for its other rows.
      if (axis == 0 || !hasFewAccesses() ||
          llvm::is_contained(use.steps, Step::Next))
        return "neighbouring threads access elements that are far apart";
      gathers = true;
    }
    if (use.steps[axis] != Step::Next)
      continue;
    if (axis == 0 && getAccess(use.op)->isAtomic())
      return "a subgroup's atomic ops should touch neighbouring elements";
    if (axis == 0 && use.shifted)
      return "its accesses are at offsets that may not be aligned";
    widest = std::max(widest, use.elementBytes);
    streams.insert(use.parameter);
  }
  bool shares = llvm::any_of(uses, [](const BufferUse &use) {
    return use.inLoop || use.steps[0] == Step::Far;
  });
  bool isNarrow = llvm::all_of(
      uses, [](const BufferUse &use) { return use.elementBytes <= 4; });
  // Blocks that only store end faster than they can start.
  isNarrow |= uses.size() == 1 && getAccess(uses[0].op)->writes;
  count = axis ? (shares                                   ? 4
                  : isNarrow && numOps * 4 <= maxJammedOps ? 4
                                                           : 2)
               : std::min<int64_t>(8, hardware.vectorBytes /
                                          std::max<int64_t>(widest, 1));
  // Items that slide one window along a buffer share most of their loads.
  if (llvm::any_of(uses, [&](const BufferUse &use) {
        // Further apart, wide elements would cost the cache more than that.
        return use.sweeps && use.steps[axis] == Step::Next &&
               (axis || use.elementBytes <= 4 ||
                use.op->getParentOfType<scf::ForOp>().getStaticTripCount());
      }))
    count = std::max<int64_t>(count, 4);
  if (gathers)
    count = 2;
  if (hasArrays || hasLargeAllocas(kernel))
    return "each has much memory of its own";
  if (loopsDiffer(axis))
    return "threads loop for different lengths";
  if (numOps * count > maxJammedOps ||
      (axis == 0 && int64_t(streams.size()) * widest > maxBytesInFlight))
    return "it has enough accesses in flight, and more would cost registers";
  if (count < 2 || (!widest && !axis))
    return "it has no accesses to widen";
  return "";
}

/// Items that lie a subgroup or a block apart need no alignment, and leave each
/// access as coalesced as it was.
bool Chooser::addSpacedItems(bool hasItems) {
  if (!contended.empty() || hasArrays || hasLargeAllocas(kernel) ||
      contains<gpu::PrintfOp, ContributeOp, AccumulateOp, scf::WhileOp>(kernel))
    return false;
  // Side by side, the windows of wide elements would fill the cache's lines
  // twice.
  bool slides =
      numOps * 4 <= maxJammedOps &&
      llvm::any_of(uses, [](const BufferUse &use) {
        return use.sweeps && use.steps[0] == Step::Next &&
               use.elementBytes > 4 &&
               !use.op->getParentOfType<scf::ForOp>().getStaticTripCount();
      });
  if (hasItems ? !slides : !hasFewAccesses())
    return false;
  int64_t bytes = 0;
  // A scattered store takes a whole sector of the cache.
  for (const BufferUse &use : uses)
    bytes += use.steps[0] == Step::Far && getAccess(use.op)->writes
                 ? maxBytesInFlight
                 : use.elementBytes;
  int64_t items = hasItems || bytes <= maxBytesInFlight / 2 ? 4 : 2;
  add<CoarsenAttr>(LaunchAxis::X, items,
                   hasItems ? shuffleLanes : hardware.blockThreads);
  say("items", true, "runs " + Twine(items) + " elements a thread along x");
  SetVector<unsigned> aligned;
  for (const BufferUse &use : uses)
    if (takesWholeRows(use) && !use.shifted)
      aligned.insert(use.parameter);
  if (!aligned.empty())
    add<VectorizeAttr>(aligned.getArrayRef());
  return true;
}

void Chooser::addItems(std::optional<unsigned> staged, bool &spreads,
                       int64_t &occupancy) {
  // Items along y stay coalesced however rows are aligned, and share rows and
  // index arithmetic. Along x, they pay only through wider accesses.
  unsigned axis = divergences.size() > 1;
  int64_t items = 1;
  StringRef why = countItems(axis, items);
  if (!axis && addSpacedItems(why.empty()))
    return;
  // Left alone, ptxas saves registers by starting fewer loads at once.
  constexpr int64_t halfOccupancy = 4;
  if (why.empty()) {
    add<CoarsenAttr>(LaunchAxis(axis), items, 1);
    // One block then works while the other copies.
    occupancy = staged ? 2 : 0;
    say("items", true,
        "runs " + Twine(items) + " elements a thread along " +
            stringifyLaunchAxis(LaunchAxis(axis)));
  } else {
    occupancy = isPlain && !batchesLoops && numOps < maxJammedOps / 2
                    ? halfOccupancy
                    : 0;
    kernel.walk(
        [&](scf::ForOp loop) { spreads |= !loop.getStaticTripCount(); });
    say("items", false, "keeps one element a thread: " + why);
  }

  SetVector<unsigned> aligned;
  for (const BufferUse &use : uses) {
    bool sideBySide = why.empty() && use.steps[axis] == Step::Next;
    bool inTurn = isPlain && use.sweeps && use.steps[0] != Step::Next;
    if ((sideBySide || inTurn || takesWholeRows(use)) && !use.shifted &&
        use.parameter != staged)
      aligned.insert(use.parameter);
  }
  if (!canCopy())
    aligned.clear();
  if (axis && (why.empty() || !aligned.empty()))
    add<NarrowAttr>();
  if (!aligned.empty())
    add<VectorizeAttr>(aligned.getArrayRef());
  if (why.empty() && !axis &&
      (contains<ContributeOp, AccumulateOp>(kernel) || !contended.empty()) &&
      numOps * items * foldedRounds <= maxJammedOps) {
    DenseSet<unsigned> loaded;
    for (const BufferUse &use : uses)
      if (use.steps[0] == Step::Next && getAccess(use.op)->reads)
        loaded.insert(use.parameter);
    // More would spill.
    add<CoarsenAttr>(LaunchAxis::X,
                     loaded.size() > 2 ? foldedRounds / 2 : foldedRounds,
                     hardware.blockThreads);
    occupancy = contended.empty() ? halfOccupancy : 0;
  } else if (why.empty() && !axis && hasInvariantCall(kernel) &&
             numOps * items * 2 <= maxJammedOps) {
    add<CoarsenAttr>(LaunchAxis::X, foldedRounds, hardware.blockThreads);
  } else if (why.empty() && !axis && uses.size() == 1 && numOps < 20 &&
             getAccess(uses[0].op)->writes) {
    // Blocks with one store a thread end faster than they can start.
    add<CoarsenAttr>(LaunchAxis::X, 2, hardware.blockThreads);
  }
}

/// If the results lie side by side along y, so must the lanes of a subgroup.
bool Chooser::addTurned() {
  auto writes = llvm::make_filter_range(
      uses, [](const BufferUse &use) { return getAccess(use.op)->writes; });
  if (divergences.size() < 2 || writes.empty() || !isPlain || hasArrays ||
      contains<ContributeOp, AccumulateOp>(kernel) ||
      numOps * 4 > maxJammedOps || !canCopy() ||
      !llvm::all_of(writes, [](const BufferUse &use) {
        return use.steps[0] == Step::Far && use.steps[1] == Step::Next;
      }))
    return false;
  add<CoarsenAttr>(LaunchAxis::X, 4, 1);
  add<NarrowAttr>();
  add<DistributeAttr>(DenseI64ArrayAttr::get(kernel.getContext(), {2, 128}), 0,
                      0, 0);
  say("items", true, "has its lanes lie along y, as its results do");
  return true;
}

/// Where a loop mostly computes what is the same along z, as when one operator
/// applies to a batch, items along z share that.
void Chooser::addLayers() {
  if (divergences.size() < 3 || !isPlain || hasArrays ||
      hasLargeAllocas(kernel) || contains<ContributeOp, AccumulateOp>(kernel) ||
      loopsDiffer(1) || loopsDiffer(2) || numOps * 8 > maxJammedOps)
    return;
  auto countWork = [&](unsigned axis) {
    double work = 0;
    kernel.walk([&](Operation *op) {
      if (op->getNumResults() == 1 &&
          divergences[axis].varies(op->getResult(0)))
        work += estimateWork(op);
    });
    return work;
  };
  constexpr double leastWork = 64;
  double alongY = countWork(1);
  if (alongY < leastWork || countWork(2) * 2 > alongY)
    return;
  MLIRContext *context = kernel.getContext();
  choice.variants.push_back(
      {"deep",
       endWith({CoarsenAttr::get(context, LaunchAxis::Y, 2, 1),
                CoarsenAttr::get(context, LaunchAxis::Z, 4, 1),
                NarrowAttr::get(context), OccupancyAttr::get(context, 2)}),
       [](Emitter &emit, LaunchOp launch) {
         ValueRange size = launch.getThreads();
         return emit.both(emit.both(emit.ge(size[1], 8), emit.ge(size[2], 16)),
                          emit.ge(countThreads(emit, launch), minTiledThreads));
       }});
  say("items", true, "shares work among 4 elements along z, in large launches");
}
