//===- TuneKernels.cpp - Choose each kernel's layout on a GPU -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Linear.h"
#include "Analysis/Tuning.h"
#include "Dialect/Values.h"
#include "Transforms/PassDetail.h"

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

namespace {

/// How an access moves from one thread to the next along an axis.
enum class Step : uint8_t { None, Next, Far };

/// An access to a parameter, in terms of the whole buffer.
struct Use {
  unsigned parameter;
  int64_t elementBytes;
  bool inLoop;
  /// Whether the last index is a loop's variable, or that plus an id.
  bool sweeps;
  /// Whether the last index has a term that is only known at the launch.
  bool shifted;
  SmallVector<Step, 3> steps;
};

} // namespace

static Step classify(ArrayRef<Linear> indices, unsigned axis,
                     const Divergence &divergence, bool unitStride) {
  Step step = Step::None;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    for (auto [atom, factor] : index.terms) {
      if (!divergence.varies(atom))
        continue;
      // A clamp or a wrap at the edge leaves the other threads side by side.
      Value at = atom;
      while (isa_and_nonnull<arith::MinSIOp, arith::MaxSIOp, arith::AddIOp,
                             scf::IfOp>(at.getDefiningOp())) {
        auto branch = at.getDefiningOp<scf::IfOp>();
        at = branch ? branch.thenYield().getOperand(
                          cast<OpResult>(at).getResultNumber())
                    : at.getDefiningOp()->getOperand(!divergence.varies(
                          at.getDefiningOp()->getOperand(0)));
      }
      auto id = at.getDefiningOp<gpu::GlobalIdOp>();
      if (!id || unsigned(id.getDimension()) != axis || factor != 1 ||
          dim + 1 != indices.size() || !unitStride)
        return Step::Far;
      step = Step::Next;
    }
  }
  return step;
}

static SmallVector<Use> findUses(KernelOp kernel,
                                 ArrayRef<Divergence> divergences) {
  SmallVector<Use> uses;
  kernel.walk([&](Operation *op) {
    std::optional<Access> access = getAccess(op);
    auto parameter =
        access ? dyn_cast<BlockArgument>(getUnderlyingBuffer(access->memref))
               : nullptr;
    if (!parameter || parameter.getOwner() != &kernel.front())
      return;
    auto indices = llvm::map_to_vector(access->indices, Linear::of);
    Value buffer = access->memref;
    if (auto slice = buffer.getDefiningOp<SliceOp>()) {
      auto origin = llvm::map_to_vector(slice.getOrigin(), Linear::of);
      for (auto [dim, index] : llvm::zip(slice.getDims(), indices))
        origin[dim] = origin[dim] + index;
      indices = origin;
      buffer = slice.getSource();
    }
    auto type = cast<MemRefType>(buffer.getType());
    bool unitStride =
        type.isLastDimUnitStride() ||
        kernel.getArgAttr(parameter.getArgNumber(), mark::unitStride);
    Use use{parameter.getArgNumber(),
            getElementBytes(type.getElementType()),
            bool(op->getParentOfType<scf::ForOp>()),
            false,
            false,
            {}};
    for (auto [atom, factor] :
         indices.empty() ? Linear().terms : indices.back().terms) {
      bool counts = bool(scf::getForInductionVarOwner(atom));
      use.sweeps |= counts && factor == 1 && unitStride;
      use.shifted |= !counts && !divergences[0].varies(atom) &&
                     !(divergences.size() > 1 && divergences[1].varies(atom));
    }
    for (auto [axis, divergence] : llvm::enumerate(divergences))
      use.steps.push_back(
          divergence.varies(buffer) || access->isAtomic()
              ? Step::Far
              : classify(indices, axis, divergence, unitStride));
    uses.push_back(use);
  });
  return uses;
}

/// An input that every row of threads reads alike, each thread along its own
/// row.
static std::optional<unsigned> findInputToStage(KernelOp kernel,
                                                ArrayRef<Use> uses) {
  for (const Use &use : uses) {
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
    for (auto kernel : getOperation().getOps<KernelOp>()) {
      if (failed(requireMark(kernel, mark::lowered, "offload-lower-views")))
        return signalPassFailure();
      if (kernel->hasAttr(mark::fallback))
        continue;
      if (seesBlock(kernel))
        remarkMissed(kernel.getLoc(), "items",
                     "the kernel can see its block, so it keeps its layout");
      else
        tune(kernel).set(kernel);
    }
  }

  Tuning tune(KernelOp kernel);
};

} // namespace

/// Returns why a thread keeps one item, if it does.
static StringRef chooseItems(KernelOp kernel, ArrayRef<Use> uses,
                             ArrayRef<Divergence> divergences, Tuning &tuning) {
  // Items along y stay coalesced however rows are aligned, and share rows and
  // index arithmetic. Along x, they pay only through wider accesses.
  unsigned axis = divergences.size() > 1;
  int64_t widest = 0, size = 0;
  DenseSet<unsigned> streams;
  for (const Use &use : uses) {
    if (use.steps[0] == Step::Far && (axis == 0 || use.steps[1] == Step::Far))
      return "neighbouring threads access elements that are far apart";
    if (use.steps[axis] != Step::Next)
      continue;
    if (axis == 0 && use.shifted)
      return "its accesses are at offsets that may not be aligned";
    widest = std::max(widest, use.elementBytes);
    streams.insert(use.parameter);
  }
  bool shares = llvm::any_of(uses, [](const Use &use) {
    return use.inLoop || use.steps[0] == Step::Far;
  });
  int64_t count =
      axis ? (shares ? 4 : 2)
           : std::min<int64_t>(8, vectorBytes / std::max<int64_t>(widest, 1));
  // Items that slide one window along a buffer share most of their loads.
  if (llvm::any_of(uses, [&](const Use &use) {
        return use.sweeps && use.steps[axis] == Step::Next;
      }))
    count = std::max<int64_t>(count, 4);
  bool loopsDiffer = false;
  kernel.walk([&](Operation *op) {
    ++size;
    loopsDiffer |= isa<scf::WhileOp>(op) ||
                   (isa<scf::ForOp>(op) && divergences[axis].splits(op));
  });
  if (loopsDiffer)
    return "threads loop for different lengths";
  if (size * count > maxJammedOps ||
      (axis == 0 && int64_t(streams.size()) * widest > maxBytesInFlight))
    return "it has enough accesses in flight, and more would cost registers";
  if (count < 2 || (!widest && !axis))
    return "it has no accesses to widen";
  tuning.axis = axis;
  tuning.items = count;
  return "";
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

Tuning TuneKernels::tune(KernelOp kernel) {
  bool isPlain = !contains<InBoundsOp, RequireOp, gpu::PrintfOp>(kernel);
  if (isPlain) {
    kernel.walk(promoteAccumulator);
    hoistInputLoads(kernel);
  }
  SmallVector<Divergence, 3> divergences;
  for (unsigned axis = 0; axis < getNumAxes(kernel); ++axis)
    divergences.push_back(Divergence::alongAxis(kernel, axis));
  SmallVector<Use> uses = findUses(kernel, divergences);
  std::string name = ("kernel '" + getSourceName(kernel) + "'").str();
  Tuning tuning;
  tuning.startsEarly = earlyStart;
  if (staging)
    tuning.staged = findInputToStage(kernel, uses);
  if (tuning.staged) {
    ++numStaged;
    remarkDone(kernel.getLoc(), "staging",
               name + " copies '" + kernel.getParameterName(*tuning.staged) +
                   "' to workgroup memory, if it fits");
  }
  if (!items)
    return tuning;
  StringRef why = isPlain ? chooseItems(kernel, uses, divergences, tuning)
                          : "it has checks or prints";
  for (const Use &use : uses) {
    bool sideBySide = tuning.items > 1 && use.steps[tuning.axis] == Step::Next;
    bool inTurn = isPlain && use.sweeps && use.steps[0] != Step::Next;
    if ((sideBySide || inTurn) && !use.shifted &&
        use.parameter != tuning.staged &&
        !llvm::is_contained(tuning.aligned, use.parameter))
      tuning.aligned.push_back(use.parameter);
  }
  if (!why.empty()) {
    int64_t size = 0;
    kernel.walk([&](Operation *) { ++size; });
    tuning.halfOccupancy = isPlain && size < maxJammedOps / 2;
    kernel.walk(
        [&](scf::ForOp loop) { tuning.spreads |= !loop.getStaticTripCount(); });
    remarkMissed(kernel.getLoc(), "items",
                 name + " keeps one element a thread: " + why);
    return tuning;
  }
  ++numWidened;
  remarkDone(kernel.getLoc(), "items",
             name + " runs " + Twine(tuning.items) +
                 " elements a thread along " + Twine("xyz"[tuning.axis]));
  return tuning;
}
