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

namespace {

/// How an access moves from one thread to the next along an axis.
enum class Step : uint8_t { None, Next, Far };

/// An access to a parameter, in terms of the whole buffer.
struct Use {
  unsigned parameter;
  int64_t elementBytes;
  bool inLoop;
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
            {}};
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
      if (seesBlock(kernel))
        remarkMissed(kernel.getLoc(), "items",
                     "the kernel can see its block, so it keeps its layout");
      else
        tune(kernel).set(kernel);
    }
  }

  Tuning tune(KernelOp kernel);
  StringRef chooseItems(KernelOp kernel, ArrayRef<Use> uses,
                        ArrayRef<Divergence> divergences, Tuning &tuning);
};

} // namespace

/// Returns why a thread keeps one item, if it does.
StringRef TuneKernels::chooseItems(KernelOp kernel, ArrayRef<Use> uses,
                                   ArrayRef<Divergence> divergences,
                                   Tuning &tuning) {
  if (contains<InBoundsOp, RequireOp, gpu::PrintfOp>(kernel))
    return "it has checks or prints";
  bool scattered = llvm::any_of(
      uses, [](const Use &use) { return use.steps[0] == Step::Far; });
  // Along y, items share what does not depend on y, and can take what lies side
  // by side along it.
  tuning.axis = scattered && divergences.size() > 1 &&
                llvm::all_of(uses, [](const Use &use) {
                  return use.steps[0] != Step::Far || use.steps[1] != Step::Far;
                });
  if (scattered && tuning.axis == 0)
    return "neighbouring threads access elements that are far apart";
  int64_t widest = 0, size = 0;
  for (const Use &use : uses) {
    if (use.steps[tuning.axis] != Step::Next)
      continue;
    widest = std::max(widest, use.elementBytes);
    if (!llvm::is_contained(tuning.aligned, use.parameter))
      tuning.aligned.push_back(use.parameter);
  }
  int64_t count =
      tuning.axis
          ? 4
          : std::min<int64_t>(8, vectorBytes / std::max<int64_t>(widest, 1));
  bool loopsDiffer = false;
  kernel.walk([&](Operation *op) {
    ++size;
    loopsDiffer |= isa<scf::WhileOp>(op) ||
                   (isa<scf::ForOp>(op) && divergences[tuning.axis].splits(op));
  });
  if (loopsDiffer || size * count > maxJammedOps || count < 2 ||
      (!widest && !tuning.axis)) {
    tuning.aligned.clear();
    return loopsDiffer ? "threads loop for different lengths"
                       : "it would not gain from wider accesses";
  }
  tuning.items = count;
  return "";
}

Tuning TuneKernels::tune(KernelOp kernel) {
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
  if (StringRef why = chooseItems(kernel, uses, divergences, tuning);
      !why.empty()) {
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
