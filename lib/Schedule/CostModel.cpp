//===- CostModel.cpp - Choosing a kernel's schedule -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/CostModel.h"
#include "Schedule/Chooser.h"
#include "Schedule/Geometry.h"
#include "Schedule/Privatize.h"
#include "Schedule/Scratch.h"
#include "Schedule/Totals.h"

#include "Analysis/BufferUses.h"
#include "Analysis/Invariants.h"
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

/// A tile is many copies of a body, but they share most of it.
constexpr int64_t maxTiledOps = 3200;
/// LLVM unrolls a shorter loop, and then vectorises across a CPU's threads.
constexpr uint64_t maxUnrolledTrips = 32;
/// A copy for the interior must spare a thread this many.
constexpr int64_t minSavedOps = 24;
/// A block's work on this many sums is light.
constexpr int64_t fewSums = 4;
/// It leaves room for the totals of a reduction.
constexpr int64_t largeStageBytes = 44 << 10;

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

Chooser::Chooser(KernelOp source, const Hardware &hardware,
                 const TuneKernelsPassOptions &allowed)
    : source(source), kernel(source), hardware(hardware), allowed(allowed),
      isPlain(!hasChecks(source) && !contains<gpu::PrintfOp>(source)) {
  // LLVM unrolls a short loop over a small array by itself. A CPU loses much
  // only where the trips vary, as in a triangle.
  hasArrays = llvm::any_of(findLoopsOverAllocas(kernel), [&](scf::ForOp loop) {
    if (!hardware.runsBlocks)
      return !loop.getStaticTripCount();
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
  bool hasTiles =
      llvm::any_of(choice.variants, [](const Choice::Variant &variant) {
        return llvm::any_of(variant.steps, llvm::IsaPred<BlockTileAttr>);
      });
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
