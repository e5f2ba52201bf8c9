//===- TuneKernels.cpp - Choose each kernel's layout on a GPU -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/BufferUses.h"
#include "Analysis/TiledLoop.h"
#include "Analysis/Tuning.h"
#include "Dialect/Values.h"
#include "Safety/Simplify.h"

namespace mlir::offload {
#define GEN_PASS_DEF_TUNEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// The widest access of a GPU thread.
constexpr int64_t vectorBytes = 16;
/// Copies of a larger body would cost more in registers than they save.
constexpr int64_t maxJammedOps = 1200;
/// A thread that accesses this many bytes hides latency without more items.
constexpr int64_t maxBytesInFlight = 32;
/// A tile is many copies of a body, but they share most of it.
constexpr int64_t maxTiledOps = 3200;
/// With fewer threads than this, tiles would leave multiprocessors idle.
constexpr int64_t minTiledThreads = 1 << 19;
/// LLVM unrolls a shorter loop, and then vectorises across a CPU's threads.
constexpr uint64_t maxUnrolledTrips = 32;

static int64_t countOps(KernelOp kernel) {
  int64_t count = 0;
  kernel.walk([&](Operation *) { ++count; });
  return count;
}

/// Whether a copy of its allocas for each item could exhaust a thread's memory.
static bool hasLargeAllocas(KernelOp kernel) {
  int64_t bytes = 0;
  kernel.walk([&](memref::AllocaOp op) {
    bytes += op.getType().getNumElements() *
             getElementBytes(op.getType().getElementType());
  });
  return bytes > 1024;
}

static bool isPlain(KernelOp kernel) {
  return !contains<InBoundsOp, RequireOp, gpu::PrintfOp>(kernel);
}

/// An input that every row of threads reads alike, each thread along its own
/// row.
static std::optional<unsigned> findInputToStage(KernelOp kernel,
                                                ArrayRef<BufferUse> uses) {
  for (const BufferUse &use : uses) {
    Value parameter = kernel.getArgument(use.parameter);
    auto type = dyn_cast<MemRefType>(parameter.getType());
    if (type && type.getRank() == 2 && use.inLoop && use.steps.size() > 1 &&
        use.elementBytes <= vectorBytes && use.steps[0] == Step::Far &&
        llvm::all_of(ArrayRef(use.steps).drop_front(),
                     [](Step step) { return step == Step::None; }) &&
        (!type.hasStaticShape() ||
         type.getNumElements() * use.elementBytes <= Tuning::stagedBytes) &&
        llvm::all_of(parameter.getUsers(),
                     llvm::IsaPred<memref::LoadOp, memref::DimOp>))
      return use.parameter;
  }
  return std::nullopt;
}

namespace {

struct TuneKernels : offload::impl::TuneKernelsPassBase<TuneKernels> {
  using TuneKernelsPassBase::TuneKernelsPassBase;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (failed(requireMark(kernel, mark::lowered, "offload-lower-views")))
        return signalPassFailure();
      if (kernel->hasAttr(mark::fallback) || Tuning::isSet(kernel))
        continue;
      if (seesBlock(kernel))
        remarkMissed(kernel.getLoc(), "items",
                     "the kernel can see its block, so it keeps its layout");
      else
        tune(kernel, launches, symbols);
    }
  }

  void tune(KernelOp kernel, ArrayRef<LaunchOp> launches, SymbolTable &symbols);
  void widen(KernelOp kernel, ArrayRef<BufferUse> uses,
             ArrayRef<Divergence> divergences, Tuning &tuning);
  void addTiledVersion(KernelOp kernel, Tuning tuning,
                       ArrayRef<LaunchOp> launches, SymbolTable &symbols);
};

} // namespace

/// Returns why a thread keeps one item, if it does.
static StringRef chooseItems(KernelOp kernel, ArrayRef<BufferUse> uses,
                             ArrayRef<Divergence> divergences, Tuning &tuning) {
  // Items along y stay coalesced however rows are aligned, and share rows and
  // index arithmetic. Along x, they pay only through wider accesses.
  unsigned axis = divergences.size() > 1;
  int64_t widest = 0;
  DenseSet<unsigned> streams;
  for (const BufferUse &use : uses) {
    if (use.steps[0] == Step::Far && (axis == 0 || use.steps[1] == Step::Far))
      return "neighbouring threads access elements that are far apart";
    if (use.steps[axis] != Step::Next)
      continue;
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
  int64_t count =
      axis ? (shares                                             ? 4
              : isNarrow && countOps(kernel) * 4 <= maxJammedOps ? 4
                                                                 : 2)
           : std::min<int64_t>(8, vectorBytes / std::max<int64_t>(widest, 1));
  // Items that slide one window along a buffer share most of their loads.
  if (llvm::any_of(uses, [&](const BufferUse &use) {
        return use.sweeps && use.steps[axis] == Step::Next;
      }))
    count = std::max<int64_t>(count, 4);
  bool loopsDiffer = false;
  kernel.walk([&](Operation *op) {
    loopsDiffer |= isa<scf::WhileOp>(op) ||
                   (isa<scf::ForOp>(op) && divergences[axis].splits(op));
  });
  if (hasLargeAllocas(kernel))
    return "each has much memory of its own";
  if (loopsDiffer)
    return "threads loop for different lengths";
  if (countOps(kernel) * count > maxJammedOps ||
      (axis == 0 && int64_t(streams.size()) * widest > maxBytesInFlight))
    return "it has enough accesses in flight, and more would cost registers";
  if (count < 2 || (!widest && !axis))
    return "it has no accesses to widen";
  tuning.axis = axis;
  tuning.items = count;
  if (axis == 0 && contains<ContributeOp>(kernel) &&
      countOps(kernel) * count * 4 <= maxJammedOps) {
    tuning.rounds = 4;
    tuning.halfOccupancy = true;
  }
  return "";
}

/// A loop that one thread runs alone waits for each result in turn. Several at
/// once hide that, and fill vectors if their elements are side by side.
static int64_t chooseCpuItems(KernelOp kernel, ArrayRef<BufferUse> uses,
                              const Divergence &divergence) {
  bool loops = false;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    loops |= !divergence.splits(loop) && !divergence.findSplitAround(loop) &&
             (!trips || trips->ugt(maxUnrolledTrips));
  });
  int64_t count = loops && !hasLargeAllocas(kernel) ? 32 : 1;
  for (const BufferUse &use : uses)
    if (use.inLoop && use.steps[0] != Step::None)
      count =
          std::min(count, use.steps[0] == Step::Far
                              ? 8
                              : std::max<int64_t>(128 / use.elementBytes, 1));
  while (count > 1 && count * countOps(kernel) > maxJammedOps)
    count /= 2;
  return count;
}

/// Returns whether the kernel suits tiles.
static bool chooseTile(KernelOp kernel, Tuning &tuning) {
  std::optional<TiledLoop> loop = TiledLoop::find(kernel);
  if (!loop)
    return false;
  tuning.axis = 1;
  tuning.items = loop->elementBytes > 4 ? 4 : 8;
  tuning.columns = 4;
  return countOps(kernel) * tuning.items * tuning.columns <= maxTiledOps;
}

/// Keeps an element that a loop updates in a variable. LLVM cannot do that once
/// several threads' elements are in one loop.
static void promoteAccumulator(SliceOp element) {
  auto isRepeated = [&](Operation *user) {
    auto loop = user->getParentOfType<LoopLikeOpInterface>();
    return isa<memref::StoreOp>(user) && loop &&
           loop.isDefinedOutsideOfLoop(element);
  };
  auto source = element.getSource().getDefiningOp<BufferOp>();
  if (element.getType().getRank() || !source ||
      !source.getSource().getType().getPartition().isExclusive() ||
      !llvm::all_of(element->getUsers(),
                    llvm::IsaPred<memref::LoadOp, memref::StoreOp>) ||
      llvm::none_of(element->getUsers(), isRepeated) ||
      llvm::count_if(source->getUsers(), llvm::IsaPred<SliceOp>) != 1)
    return;
  Emitter emit(element);
  emit.setInsertionPointAfter(element);
  Value variable = memref::AllocaOp::create(
      emit, MemRefType::get({}, element.getType().getElementType()));
  Value uniform =
      element.getType() == variable.getType()
          ? variable
          : memref::CastOp::create(emit, element.getType(), variable);
  element.replaceAllUsesWith(uniform);
  emit.store(emit.load(element), variable);
  emit.setInsertionPoint(element->getBlock()->getTerminator());
  emit.store(emit.load(variable), element);
}

/// Starts the loads that every thread makes before any branch waits for one.
static void hoistInputLoads(KernelOp kernel) {
  Operation *branch = nullptr;
  for (Operation &op : llvm::make_early_inc_range(kernel.front())) {
    if (!branch && isa<scf::IfOp>(op))
      branch = &op;
    auto load = dyn_cast<memref::LoadOp>(op);
    if (branch && load &&
        llvm::is_contained(kernel.getParameters(), load.getMemref()) &&
        llvm::all_of(load.getIndices(), [&](Value index) {
          return index.getDefiningOp<gpu::GlobalIdOp>();
        }))
      load->moveBefore(branch);
  }
}

void TuneKernels::widen(KernelOp kernel, ArrayRef<BufferUse> uses,
                        ArrayRef<Divergence> divergences, Tuning &tuning) {
  std::string name = ("kernel '" + getSourceName(kernel) + "'").str();
  bool plain = isPlain(kernel);
  StringRef why = plain ? chooseItems(kernel, uses, divergences, tuning)
                        : "it has checks or prints";
  if (plain)
    tuning.cpuItems = chooseCpuItems(kernel, uses, divergences[0]);
  for (const BufferUse &use : uses) {
    bool sideBySide = tuning.items > 1 && use.steps[tuning.axis] == Step::Next;
    bool inTurn = plain && use.sweeps && use.steps[0] != Step::Next;
    if ((sideBySide || inTurn) && !use.shifted &&
        use.parameter != tuning.staged &&
        !llvm::is_contained(tuning.aligned, use.parameter))
      tuning.aligned.push_back(use.parameter);
  }
  if (!why.empty()) {
    tuning.halfOccupancy = plain && countOps(kernel) < maxJammedOps / 2;
    kernel.walk(
        [&](scf::ForOp loop) { tuning.spreads |= !loop.getStaticTripCount(); });
    return remarkMissed(kernel.getLoc(), "items",
                        name + " keeps one element a thread: " + why);
  }
  ++numWidened;
  remarkDone(kernel.getLoc(), "items",
             name + " runs " + Twine(tuning.items) +
                 " elements a thread along " + Twine("xyz"[tuning.axis]));
}

void TuneKernels::addTiledVersion(KernelOp kernel, Tuning tuning,
                                  ArrayRef<LaunchOp> launches,
                                  SymbolTable &symbols) {
  SmallVector<Value> conditions;
  for (LaunchOp launch : launches) {
    Emitter emit(launch);
    ValueRange size = launch.getThreads();
    conditions.push_back(
        emit.both(emit.both(emit.ge(size[0], 32 * tuning.columns),
                            emit.ge(size[1], 4 * tuning.items)),
                  emit.ge(emit.mul(emit.mul(size[0], size[1]), size[2]),
                          minTiledThreads)));
  }
  if (llvm::all_of(conditions, isFalse))
    return remarkMissed(kernel.getLoc(), "tiling",
                        "the launches of kernel '" + getSourceName(kernel) +
                            "' are too small for tiles");
  IRMapping mapping;
  KernelOp tiled = addVersion(kernel, "_tiled", symbols, mapping);
  tuning.set(tiled);
  for (auto [launch, condition] : llvm::zip(launches, conditions))
    choose(launch, condition, tiled);
  ++numTiled;
  remarkDone(kernel.getLoc(), "tiling",
             "kernel '" + getSourceName(kernel) + "' runs a tile of " +
                 Twine(tuning.items) + " by " + Twine(tuning.columns) +
                 " a thread, in large launches");
}

void TuneKernels::tune(KernelOp kernel, ArrayRef<LaunchOp> launches,
                       SymbolTable &symbols) {
  if (isPlain(kernel)) {
    kernel.walk(promoteAccumulator);
    hoistInputLoads(kernel);
  }
  SmallVector<Divergence, 3> divergences;
  for (unsigned axis = 0; axis < getNumAxes(kernel); ++axis)
    divergences.push_back(Divergence::alongAxis(kernel, axis));
  SmallVector<BufferUse> uses = findBufferUses(kernel, divergences);
  Tuning tuning;
  tuning.startsEarly = earlyStart;
  tuning.zigzags = zigzag;
  if (staging)
    tuning.staged = findInputToStage(kernel, uses);
  if (tuning.staged) {
    ++numStaged;
    remarkDone(kernel.getLoc(), "staging",
               "kernel '" + getSourceName(kernel) + "' copies '" +
                   kernel.getParameterName(*tuning.staged) +
                   "' to workgroup memory, if it fits");
  }
  if (items)
    widen(kernel, uses, divergences, tuning);
  Tuning tiled;
  tiled.startsEarly = earlyStart;
  tiled.zigzags = zigzag;
  tiled.cpuItems = tuning.cpuItems;
  if (tiling && chooseTile(kernel, tiled))
    addTiledVersion(kernel, tiled, launches, symbols);
  tuning.set(kernel);
}
