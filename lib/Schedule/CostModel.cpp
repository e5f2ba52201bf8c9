//===- CostModel.cpp - Choosing a kernel's schedule -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/CostModel.h"
#include "Schedule/Geometry.h"
#include "Schedule/Privatize.h"
#include "Schedule/Scratch.h"
#include "Schedule/Totals.h"

#include "Analysis/BufferUses.h"
#include "Analysis/Invariants.h"
#include "Analysis/Loops.h"
#include "Analysis/TiledLoop.h"
#include "Dialect/Values.h"
#include "Host/Interior.h"
#include "Safety/AllowList.h"
#include "Safety/Simplify.h"
#include "Schedule/FastPath.h"
#include "Schedule/LoadEarly.h"
#include "Schedule/Products/Choice.h"
#include "Schedule/Promote.h"
#include "Schedule/Stage.h"
#include "Schedule/Step.h"
#include "Schedule/TeamChoice.h"
#include "Schedule/TeamSize.h"
#include "Schedule/Unroll.h"

using namespace mlir;
using namespace mlir::offload;

/// Copies of a larger body would cost more in registers than they save.
constexpr int64_t maxJammedOps = 1200;
/// A thread that accesses this many bytes hides latency without more items.
constexpr int64_t maxBytesInFlight = 32;
/// A tile is many copies of a body, but they share most of it.
constexpr int64_t maxTiledOps = 3200;
/// LLVM unrolls a shorter loop, and then vectorises across a CPU's threads.
constexpr uint64_t maxUnrolledTrips = 32;
/// A copy for the interior must spare a thread this many.
constexpr int64_t minSavedOps = 24;
/// A block's work on this many sums is light.
constexpr int64_t fewSums = 4;
/// The rounds of a reduction whose loads are in flight at once.
constexpr int64_t foldedRounds = 4;

/// With fewer threads than this, tiles would leave multiprocessors idle.
constexpr int64_t minTiledThreads = 1 << 19;

/// It leaves room for the totals of a reduction.
constexpr int64_t largeStageBytes = 44 << 10;

static Value countThreads(Emitter &emit, LaunchOp launch) {
  ValueRange size = launch.getThreads();
  return emit.mul(emit.mul(size[0], size[1]), size[2]);
}

/// Whether a copy of its allocas for each item could exhaust a thread's memory.
static bool hasLargeAllocas(KernelOp kernel) {
  return countPrivateBytes(kernel) > 1024;
}

/// Whether each thread computes a slow function of the parameters alone.
static bool hasInvariantCall(KernelOp kernel) {
  return llvm::any_of(kernel.front(), [](Operation &op) {
    return isa<math::PowFOp, math::ExpOp, math::LogOp, math::SinOp,
               math::CosOp>(op) &&
           isInvariant(op.getResult(0));
  });
}

/// Whether it has a loop that LLVM will not unroll.
static bool hasOpenLoops(KernelOp kernel) {
  bool found = false;
  kernel.walk([&](LoopLikeOpInterface loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    found |= !trips || trips->ugt(maxUnrolledTrips);
  });
  return found;
}

static bool hasUnevenLoops(KernelOp kernel) {
  bool found = false;
  kernel.walk([&](scf::ForOp loop) {
    Linear trips =
        Linear::of(loop.getUpperBound()) - Linear::of(loop.getLowerBound());
    found |= !llvm::all_of(llvm::make_first_range(trips.terms), isInvariant);
  });
  return found;
}

/// Whether its loops differ only where an edge clips them, and are short or
/// slide along with the threads.
static bool readsWindow(KernelOp kernel) {
  if (!hasOpenLoops(kernel))
    return false;
  Interior interior(kernel);
  if (!interior.hasTests)
    return false;
  KernelOp inner = interior.getKernel();
  simplify(inner);
  Divergence divergence = Divergence::alongAxis(inner, 0);
  auto uses = findBufferUses(inner, divergence);
  return !hasOpenLoops(inner) ||
         (hasUnevenLoops(kernel) && !hasUnevenLoops(inner) &&
          llvm::none_of(uses, [](const BufferUse &use) {
            return use.inLoop && use.steps[0] == Step::Far;
          }));
}

namespace {
class Chooser {
public:
  Chooser(KernelOp kernel, const Hardware &hardware,
          const TuneKernelsPassOptions &allowed);

  Choice forBlocks();
  Choice forLoops();

private:
  template <typename Step, typename... Parameters>
  void add(Parameters... parameters) {
    choice.steps.push_back(Step::get(kernel.getContext(), parameters...));
  }
  /// The steps so far, and these.
  SmallVector<Attribute> endWith(ArrayRef<Attribute> last) const {
    SmallVector<Attribute> steps = choice.steps;
    llvm::append_range(steps, last);
    if (allowed.earlyStart && hardware.startsEarly)
      steps.push_back(EarlyStartAttr::get(kernel->getContext()));
    return steps;
  }
  void say(StringRef optimisation, bool applies, const Twine &text) {
    choice.remarks.push_back(
        {optimisation, applies,
         ("kernel '" + getSourceName(kernel) + "' " + text).str()});
  }

  /// Whether there is room for a fast path and a staged one beside the body.
  bool canCopy() {
    return !hasLargeAllocas(kernel) && numOps * 5 <= maxScheduledOps;
  }
  bool loopsDiffer(unsigned axis) {
    bool differ = false;
    kernel.walk([&](Operation *op) {
      differ |= isa<scf::WhileOp>(op) ||
                (isa<scf::ForOp>(op) && divergences[axis].splits(op));
    });
    return differ;
  }
  bool takesWholeRows(const BufferUse &use) const {
    return use.rowBytes && use.rowBytes % hardware.vectorBytes == 0 &&
           use.steps[0] == Step::Far;
  }
  void findUses();
  void findContended();
  void addInterior();
  bool hasFewAccesses();
  std::optional<unsigned> findInputToStage();
  StringRef countItems(unsigned axis, int64_t &count);
  void addItems(std::optional<unsigned> staged, bool &spreads,
                int64_t &occupancy);
  bool addSpacedItems(bool hasItems);
  bool addTurned();
  void addLayers();
  void addTiles();
  void addSparse();
  void addLargeStage(unsigned input);
  bool addTeams(bool stages);

  KernelOp source, kernel;
  /// If the first steps change the kernel, what they make of it.
  OwningOpRef<KernelOp> promoted;
  const Hardware &hardware;
  const TuneKernelsPassOptions &allowed;
  bool isPlain;
  /// Whether arrays of its own will take many registers.
  bool hasArrays;
  /// Whether it has loops to unroll, which would hide them from teams and
  /// tiles.
  bool batchesLoops;
  /// Whether its larger launches take tiles.
  bool hasTiles = false;
  int64_t numOps;
  SmallVector<Divergence, 3> divergences;
  SmallVector<BufferUse> uses;
  /// The regions whose updates are worth gathering.
  SmallVector<unsigned> contended;
  Choice choice;
};

} // namespace

Chooser::Chooser(KernelOp source, const Hardware &hardware,
                 const TuneKernelsPassOptions &allowed)
    : source(source), kernel(source), hardware(hardware), allowed(allowed),
      isPlain(!hasChecks(source) && !contains<gpu::PrintfOp>(source)) {
  // LLVM unrolls a short loop over a small array by itself.
  hasArrays = hardware.runsBlocks &&
              llvm::any_of(findLoopsOverAllocas(kernel), [&](scf::ForOp loop) {
                return countPrivateBytes(kernel) > 256 || countOps(loop) > 16;
              });
  if (hasArrays || (isPlain && hasAccumulators(kernel))) {
    add<PromoteAttr>();
    promoted = kernel = kernel.clone();
    promoteAccumulators(kernel);
  }
  bool hasLongUpdates = !findLongUpdates(kernel).empty();
  batchesLoops = isPlain && hardware.runsBlocks && hasLongUpdates;
  if (isPlain && !hasLongUpdates &&
      (!findLateLoads(kernel).empty() ||
       (hardware.runsBlocks && !findShortUpdates(kernel).empty())))
    add<LoadEarlyAttr>();
  findUses();
  if (allowed.privatization)
    findContended();
}

void Chooser::findUses() {
  numOps = countOps(kernel);
  divergences.clear();
  for (unsigned axis = 0; axis < getNumAxes(kernel); ++axis)
    divergences.push_back(Divergence::alongAxis(kernel, axis));
  uses = findBufferUses(kernel, divergences);
}

/// A loop that tests for an edge keeps its items from sharing their loads. The
/// edges are slow in return, so they must be thin.
void Chooser::addInterior() {
  auto interior = std::make_shared<Interior>(kernel);
  if (!interior->hasTests || batchesLoops)
    return;
  TuneKernelsPassOptions plain = allowed;
  plain.interior = plain.tiling = plain.teams = plain.staging = false;
  Chooser inner(source, hardware, plain);
  inner.add<InteriorAttr>(0);
  inner.promoted = inner.kernel = interior->getKernel().clone();
  inner.batchesLoops = false;
  simplify(inner.kernel);
  inner.findUses();
  // Outside loops, it pays if the tests are much of the kernel.
  if (!interior->hasLoops && !readsWindow(kernel) &&
      (!interior->hasRules ||
       numOps - inner.numOps < std::max(minSavedOps, numOps / 5)))
    return;
  choice.variants.push_back(
      {"interior", inner.forBlocks().steps,
       [=](Emitter &emit, LaunchOp launch) {
         Copier copier(emit, interior->getKernel(), launch.getArgs(),
                       launch.getThreads());
         Interior::Box box = interior->emitBox(emit, copier);
         Value isThin = box.exists;
         for (auto [first, end, count] :
              llvm::zip(box.first, box.end, launch.getThreads())) {
           Value margin = emit.div(count, 16);
           if (first)
             isThin = emit.both(isThin, emit.le(first, margin));
           if (end)
             isThin = emit.both(isThin, emit.ge(end, emit.sub(count, margin)));
         }
         return isThin;
       }});
  say("interior", true,
      "tests for an edge only near one, in launches whose edges are thin");
}

/// Threads seldom meet at an index that moves with their ids.
void Chooser::findContended() {
  // Each region's share of workgroup memory would be too small.
  constexpr size_t most = 8;
  if (hardware.runsBlocks && contains<AccumulateOp>(kernel))
    return;
  for (BlockArgument parameter : kernel.getParameters()) {
    auto isContended = [&](const BufferUse &use) {
      return use.parameter == parameter.getArgNumber() &&
             (use.steps[0] != Step::Next ||
              llvm::is_contained(use.steps, Step::None));
    };
    if (contended.size() == most || findBlindUpdates(parameter).empty() ||
        llvm::none_of(uses, isContended))
      continue;
    contended.push_back(parameter.getArgNumber());
    llvm::erase_if(uses, [&](const BufferUse &use) {
      return use.parameter == parameter.getArgNumber();
    });
    say("privatization", true,
        "gathers its updates of '" +
            kernel.getParameterName(parameter.getArgNumber()) +
            "' before it hands them in");
  }
}

/// An input that every row of threads reads alike, each thread along its own
/// row.
std::optional<unsigned> Chooser::findInputToStage() {
  for (const BufferUse &use : uses) {
    if (!use.inLoop || use.steps.size() < 2 || use.steps[0] != Step::Far ||
        use.elementBytes > hardware.vectorBytes ||
        llvm::any_of(ArrayRef(use.steps).drop_front(),
                     [](Step step) { return step != Step::None; }))
      continue;
    Value parameter = kernel.getArgument(use.parameter);
    MemRefType type = getBufferType(parameter.getType());
    if (canStage(parameter) && canCopy() &&
        (!type.hasStaticShape() || getBufferBytes(type) <= largeStageBytes))
      return use.parameter;
  }
  return std::nullopt;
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
      hasItems && numOps * 4 <= maxJammedOps &&
      llvm::any_of(uses, [](const BufferUse &use) {
        return use.sweeps && use.steps[0] == Step::Next &&
               use.elementBytes > 4 &&
               !use.op->getParentOfType<scf::ForOp>().getStaticTripCount();
      });
  bool isLight = !hasItems && hasFewAccesses();
  int64_t bytes = 0;
  // A scattered store takes a whole sector of the cache.
  for (const BufferUse &use : uses)
    bytes += use.steps[0] == Step::Far && getAccess(use.op)->writes
                 ? maxBytesInFlight
                 : use.elementBytes;
  if (!slides && !isLight)
    return false;
  int64_t items = slides || bytes <= maxBytesInFlight / 2 ? 4 : 2;
  add<CoarsenAttr>(LaunchAxis::X, items,
                   slides ? shuffleLanes : hardware.blockThreads);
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

void Chooser::addTiles() {
  ProductChoice products = chooseProducts(source, hardware, allowed);
  if (!products.missed.empty())
    say("matrix-units", false,
        "has a product that no matrix unit runs: " + products.missed);
  for (Choice::Variant &variant : products.variants) {
    if (allowed.earlyStart && hardware.startsEarly)
      variant.steps.push_back(EarlyStartAttr::get(kernel.getContext()));
    choice.variants.push_back(variant);
  }
  bool hasProducts = !products.variants.empty();
  std::optional<TiledLoop> loop = TiledLoop::find(kernel);
  if (!loop || (hasProducts &&
                cast<ProductAttr>(products.variants[0].steps[0]).getUnit() !=
                    ProductUnit::Lanes))
    return;
  int64_t rows = loop->elementBytes > 4 ? 4 : 8;
  MLIRContext *context = kernel.getContext();
  auto addTile = [&](StringRef name, int64_t columns, int64_t narrowest,
                     SmallVector<StringRef, 2> alsoFor) {
    if (numOps * rows * columns > maxTiledOps)
      return;
    hasTiles = true;
    // Left alone, ptxas spends registers on a tile's addresses.
    choice.variants.push_back(
        {name,
         endWith({BlockTileAttr::get(context, rows, columns),
                  OccupancyAttr::get(context, columns > 2 ? 3 : 4)}),
         [=](Emitter &emit, LaunchOp launch) {
           ValueRange size = launch.getThreads();
           return emit.both(emit.both(emit.ge(size[0], narrowest),
                                      emit.ge(size[1], 4 * rows)),
                            emit.ge(countThreads(emit, launch),
                                    minTiledThreads * columns / 4));
         },
         std::move(alsoFor)});
  };
  if (!hasProducts) {
    addTile("tiled", 4, 4 * shuffleLanes, {"large", "wide"});
    addTile("slim", 2, shuffleLanes + 1, {});
  }
  addTile("narrow", 1, shuffleLanes / 4, {});
}

/// Threads that make a few updates each seldom meet in a region that is about
/// as large as their launch.
void Chooser::addSparse() {
  // A segment is short as a rule, but a loop to a size may be of any length.
  bool loops = contains<scf::WhileOp>(kernel);
  kernel.walk([&](scf::ForOp loop) {
    loops |= !loop.getStaticTripCount() &&
             !divergences[0].varies(loop.getUpperBound());
  });
  if (loops)
    return;
  TuneKernelsPassOptions plain = allowed;
  plain.privatization = false;
  choice.variants.push_back(
      {"sparse", Chooser(source, hardware, plain).forBlocks().steps,
       [regions = contended](Emitter &emit, LaunchOp launch) {
         constexpr int64_t fewKeys = 1 << 16;
         Value isSparse = emit.boolean(true);
         for (unsigned index : regions) {
           Value keys = countKeys(emit, launch.getArgs()[index]);
           isSparse = emit.both(
               isSparse,
               emit.both(
                   emit.gt(keys, fewKeys),
                   emit.gt(keys, emit.div(countThreads(emit, launch), 4))));
         }
         return isSparse;
       }});
}

/// An input that is too large for the usual copy gets most of workgroup memory.
void Chooser::addLargeStage(unsigned input) {
  SmallVector<Attribute> steps = choice.steps;
  *llvm::find_if(steps, llvm::IsaPred<StageAttr>) =
      StageAttr::get(kernel.getContext(), input, largeStageBytes);
  choice.variants.push_back(
      {"staged", steps,
       [=, usual = hardware.stagedBytes](Emitter &emit, LaunchOp launch) {
         Value matrix = launch.getArgs()[input];
         Value bytes = emit.mul(
             emit.mul(emit.dim(matrix, 0), emit.either(emit.dim(matrix, 1), 1)),
             getElementBytes(getElementTypeOrSelf(matrix)));
         return emit.both(emit.gt(bytes, usual),
                          emit.le(bytes, largeStageBytes));
       }});
}

/// Returns whether teams suit every launch, and not only thin ones.
bool Chooser::addTeams(bool stages) {
  if (hasLargeAllocas(kernel) || !contains<scf::ForOp>(kernel))
    return false;
  TeamChoice teams = chooseTeams(kernel, hardware);
  if (!teams.obstacle.empty())
    say("teams", false, "runs its loops in one lane: " + teams.obstacle);
  if (!teams.step)
    return false;
  // Left alone, ptxas saves registers by starting fewer loads at once.
  SmallVector<Attribute> steps = endWith(
      {teams.step, OccupancyAttr::get(kernel.getContext(), teams.occupancy)});
  bool byRows = teams.step.getLayout() == TeamLayout::Rows && !stages;
  bool isAlone = teams.step.getLanes() == 1;
  if (isAlone || (byRows && !teams.lengths && !teams.isWasteful)) {
    say("teams", true,
        isAlone ? "checks and loads several iterations of its loops at once"
                : "shares its loops among neighbouring lanes");
    choice.steps = steps;
    return true;
  }
  // Other steps save the loads that threads have in common, and teams do not.
  bool reuses = llvm::any_of(uses, [](const BufferUse &use) {
    return use.inLoop && llvm::is_contained(use.steps, Step::None);
  });
  int64_t busy = teams.isWasteful          ? 1 << 9
                 : byRows                  ? 1 << 18
                 : reuses || teams.lengths ? 1 << 15
                                           : 1 << 19;
  choice.variants.push_back(
      {"thin", steps, [=](Emitter &emit, LaunchOp launch) {
         constexpr int64_t manyTrips = 128;
         Value threads = countThreads(emit, launch),
               isThin = emit.lt(threads, busy);
         if (!teams.lengths)
           return isThin;
         Value length =
             emitLength(emit, launch, teams.lengths, emit.max(threads, 1));
         return emit.both(isThin, emit.ge(length, manyTrips));
       }});
  say("teams", true,
      "shares its loops among lanes, in launches of fewer than " + Twine(busy) +
          " threads");
  return false;
}

Choice Chooser::forBlocks() {
  bool isOpen = !needsFlatBlocks(kernel) && contended.empty();
  if (allowed.tiling && isOpen)
    addTiles();
  bool isWindow = isOpen && canCopy() && readsWindow(kernel);
  std::optional<unsigned> staged = allowed.staging && isOpen && !isWindow
                                       ? findInputToStage()
                                       : std::nullopt;
  if (allowed.teams && isOpen && !isWindow && addTeams(staged.has_value()))
    return choice;
  if (allowed.items && isOpen && !batchesLoops)
    addLayers();
  if (batchesLoops && allowed.items && numOps * 11 <= maxJammedOps) {
    add<LoadEarlyAttr>();
    numOps *= 8;
  }
  if (staged)
    say("staging", true,
        "copies '" + kernel.getParameterName(*staged) +
            "' to workgroup memory, if it fits");
  bool spreads = false;
  int64_t occupancy = 0;
  if (allowed.items && isOpen && !staged && addTurned()) {
    choice.steps = endWith({});
    return choice;
  }
  if (allowed.items)
    addItems(staged, spreads, occupancy);
  // Small blocks let a small launch of long loops reach every multiprocessor.
  if (spreads && isOpen && divergences.size() == 1 &&
      !contains<ContributeOp>(kernel))
    add<DistributeAttr>(DenseI64ArrayAttr(), hardware.blockThreads,
                        hardware.residentBlocks / 4, 0);
  // A large body needs many registers, and a block waits for its longest loop.
  if (!occupancy && isOpen && !staged && divergences.size() > 1 && !hasArrays &&
      numOps >= maxJammedOps / 2 && loopsDiffer(/*axis=*/0) &&
      !contains<ContributeOp>(kernel)) {
    add<DistributeAttr>(DenseI64ArrayAttr(), hardware.blockThreads / 2, 0, 0);
    occupancy = 7;
  }
  // Larger blocks have fewer totals to hand in.
  if (!contended.empty() && !needsFlatBlocks(kernel)) {
    add<DistributeAttr>(DenseI64ArrayAttr(), 2 * hardware.blockThreads, 0,
                        hardware.residentBlocks / 2);
    occupancy = 0;
  }
  if (!contended.empty())
    add<PrivatizeAttr>(contended);
  if (staged)
    add<StageAttr>(*staged, hardware.stagedBytes);
  if (hasArrays)
    occupancy = 1;
  if (occupancy)
    add<OccupancyAttr>(occupancy);
  choice.steps = endWith({});
  if (!contended.empty())
    addSparse();
  if (staged && !hasTiles)
    addLargeStage(*staged);
  if (!staged && allowed.interior && isOpen && canCopy())
    addInterior();
  return choice;
}

/// A loop that one thread runs alone waits for each result in turn. Several at
/// once hide that, and fill vectors if their elements are side by side.
Choice Chooser::forLoops() {
  if (!contended.empty())
    add<PrivatizeAttr>(contended);
  bool splits = false;
  if (allowed.interior && contended.empty() && !needsFlatBlocks(kernel) &&
      !contains<gpu::PrintfOp>(kernel) && canCopy() && numOps <= maxJammedOps) {
    Interior interior(kernel);
    splits = interior.hasTests && interior.hasRules;
    if (splits) {
      say("interior", true, "tests for an edge only near one, on a CPU");
      promoted = kernel = interior.getKernel().clone();
      simplify(kernel);
      findUses();
    }
  }
  const Divergence &divergence = divergences[0];
  bool loops = false;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    loops |= !divergence.splits(loop) && !divergence.findSplitAround(loop) &&
             (!trips || trips->ugt(maxUnrolledTrips));
  });
  int64_t count = loops && isPlain && allowed.items &&
                          !hasOrderedReduction(kernel) &&
                          !hasLargeAllocas(kernel)
                      ? 32
                      : 1;
  for (const BufferUse &use : uses)
    if (use.inLoop && use.steps[0] != Step::None)
      count =
          std::min(count, use.steps[0] == Step::Far
                              ? 8
                              : std::max<int64_t>(128 / use.elementBytes, 1));
  while (count > 1 && count * numOps > maxJammedOps)
    count /= 2;
  count = int64_t(llvm::bit_floor(uint64_t(count)));
  // Without items, it takes a loop over the interior to fill vectors.
  if (splits)
    add<InteriorAttr>(count > 1 ? 0 : 512);
  if (count > 1)
    say("items", true, "interleaves " + Twine(count) + " threads on a CPU");
  // In several steps, so that what is left of a row runs in smaller groups.
  if (llvm::Log2_64(count) % 2)
    add<CoarsenAttr>(LaunchAxis::X, 2, 1);
  for (; count >= 4; count /= 4)
    add<CoarsenAttr>(LaunchAxis::X, 4, 1);
  if (allowed.zigzag)
    add<ZigzagAttr>();
  return choice;
}

Choice offload::chooseSchedule(KernelOp kernel, const Hardware &hardware,
                               const TuneKernelsPassOptions &allowed) {
  assert(!hasBlocks(kernel) && "its threads must stay as they are");
  Chooser chooser(kernel, hardware, allowed);
  return hardware.runsBlocks ? chooser.forBlocks() : chooser.forLoops();
}

DistributeAttr offload::chooseBlocks(KernelOp kernel, const Hardware &hardware,
                                     ArrayRef<Attribute> steps) {
  // A kernel with work to do once for each block gets no more than run at once.
  // If that work is light, several waves of blocks end more evenly.
  int64_t sums = 0;
  for (const Total &total : findTotals(kernel))
    sums += total.reduction.getType().getBuffer().getNumElements() *
            int64_t(total.reduction.getRegions().size());
  int64_t most = llvm::any_of(steps, llvm::IsaPred<StageAttr, PrivatizeAttr>) ||
                         sums > fewSums
                     ? hardware.residentBlocks
                 : sums ? hardware.summingBlocks
                        : 0;
  // Several totals cost more to hand in, and one wave with many loads in flight
  // fills the memory's queues.
  if (sums > 1 && findFastPath(kernel) &&
      llvm::none_of(steps, llvm::IsaPred<StageAttr, PrivatizeAttr>))
    most = hardware.summingBlocks / 3;
  return DistributeAttr::get(kernel.getContext(), nullptr,
                             hardware.blockThreads, 0, most);
}

int64_t offload::chooseGrain(KernelOp kernel) {
  int64_t grain = contains<scf::WhileOp>(kernel) ? 1 : minSimpleThreads;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    auto cost = int64_t(trips ? trips->getLimitedValue(grain) : grain);
    grain /= std::max<int64_t>(cost, 1);
  });
  return grain;
}
