//===- TuneKernels.cpp - Give each kernel its schedule --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Simplify.h"
#include "Schedule/CostModel.h"
#include "Schedule/Schedule.h"
#include "Schedule/Step.h"

#include "Analysis/Divergence.h"
#include "Schedule/Autotune.h"
#include "Schedule/Unroll.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/InterleavedRange.h"

#define DEBUG_TYPE "offload-schedule"

namespace mlir::offload {
#define GEN_PASS_DEF_TUNEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {

/// A name in a schedule, and the target that the cost model sees for it.
struct Slot {
  StringRef name;
  const Target *target;
  bool asGpu;
};
using Choices = std::vector<std::pair<StringRef, Choice>>;

struct TuneKernels : offload::impl::TuneKernelsPassBase<TuneKernels> {
  using TuneKernelsPassBase::TuneKernelsPassBase;

  void runOnOperation() override;
  FailureOr<SmallVector<Slot>> findSlots();
  Choices choose(KernelOp kernel, ArrayRef<Slot> slots);
  void report(KernelOp kernel, const Choices &choices);
  /// Returns whether the variant has tiles.
  bool reportTiles(KernelOp kernel, const Choice::Variant &variant);
  /// Returns whether they have taken all the launches.
  bool addVariants(KernelOp kernel, const Choices &choices,
                   SmallVector<LaunchOp, 1> launches, SymbolTable &symbols);
  LogicalResult addRivals(ArrayRef<Slot> slots, SymbolTable &symbols);

  /// The kernels whose steps the cost model has chosen, for every target.
  DenseSet<Operation *> modelled;
};

} // namespace

FailureOr<SmallVector<Slot>> TuneKernels::findSlots() {
  const Slot anyGpu = {"gpu", Target::find("sm_90"), true};
  if (targets.empty())
    return SmallVector<Slot>{anyGpu, {"cpu", Target::find("cpu"), false}};
  SmallVector<Slot> slots;
  for (StringRef arch : targets) {
    const Target *target = findTarget(arch, getOperation().getLoc());
    if (!target)
      return failure();
    slots.push_back(emulateGPU && !target->getHardware().isGpu
                        ? anyGpu
                        : Slot{target->getArch(), target, false});
  }
  return slots;
}

Choices TuneKernels::choose(KernelOp kernel, ArrayRef<Slot> slots) {
  const TuneKernelsPassOptions allowed = {
      items, staging, tiling,   earlyStart,    zigzag,
      {},    false,   teams,    privatization, interior,
      false, "",      products, matrixUnits,   tf32};
  Choices choices;
  if (hasRole(kernel, Role::Fallback))
    return choices;
  auto schedule = getMark<ScheduleAttr>(kernel);
  auto isGiven = [&](const Slot &slot) {
    return slot.asGpu ? schedule && (schedule.getTargets().contains("gpu") ||
                                     schedule.getTargets().contains("any"))
                      : bool(findSteps(kernel, *slot.target, false));
  };
  if (hasBlocks(kernel)) {
    // A CPU does better to loop over the threads as they are.
    auto gpus = llvm::make_filter_range(slots, [](const Slot &slot) {
      return slot.target->getHardware().isGpu;
    });
    if (items && seesBlock(kernel) && !gpus.empty() &&
        llvm::none_of(gpus, isGiven))
      choices.emplace_back("gpu", chooseBlockItems(kernel));
    return choices;
  }
  for (const Slot &slot : slots)
    if (!isGiven(slot))
      choices.emplace_back(
          slot.name,
          chooseSchedule(kernel, slot.target->getHardware(), allowed));
  return choices;
}

static void addToSchedule(KernelOp kernel, const Choices &choices,
                          StringRef variant) {
  Builder builder(kernel);
  auto schedule = getMark<ScheduleAttr>(kernel);
  NamedAttrList entries(schedule ? schedule.getTargets() : nullptr);
  for (const auto &[name, choice] : choices) {
    auto own = llvm::find_if(choice.variants, [&](const Choice::Variant &each) {
      return each.name == variant || llvm::is_contained(each.alsoFor, variant);
    });
    entries.set(name, builder.getArrayAttr(own == choice.variants.end()
                                               ? choice.steps
                                               : own->steps));
  }
  setMark(kernel, builder.getAttr<ScheduleAttr>(
                      entries.getDictionary(kernel.getContext())));
  LDBG() << "kernel " << kernel.getName() << " takes "
         << getMark<ScheduleAttr>(kernel);
}

/// A constant or a scalar of 64 bits may have widened the arithmetic unasked.
static void reportDoubles(KernelOp kernel) {
  unsigned widest = 0;
  for (Type type : kernel.getArgumentTypes())
    if (MemRefType buffer = getBufferType(type);
        buffer && isa<FloatType>(buffer.getElementType()))
      widest = std::max(widest, buffer.getElementTypeBitWidth());
  if (!widest || widest >= 64)
    return;
  Divergence divergence = Divergence::withinBlock(kernel);
  kernel.walk([&](Operation *op) {
    if (!op->getNumOperands() || op->getNumResults() != 1 ||
        !op->getResult(0).getType().isF64() || op->getNumRegions() ||
        !op->getOperand(0).getType().isF64() ||
        !divergence.varies(op->getResult(0)))
      return WalkResult::advance();
    remarkMissed(op->getLoc(), "float64",
                 "kernel '" + getSourceName(kernel) +
                     "' computes in 64-bit floats, though its arrays have " +
                     Twine(widest) +
                     " bits; on a GPU that takes 2 to 64 times as long, so "
                     "convert the scalar that widens this");
    return WalkResult::interrupt();
  });
}

static std::string spell(ArrayRef<Attribute> steps) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::interleaved_array(steps);
  return text;
}

void TuneKernels::report(KernelOp kernel, const Choices &choices) {
  for (const auto &[name, choice] : choices)
    remarkDone(kernel.getLoc(), "schedule",
               "kernel '" + getSourceName(kernel) + "' has the steps " + name +
                   " = " + spell(choice.steps));
  llvm::StringSet<> said;
  for (const Choice &choice : llvm::make_second_range(choices)) {
    for (const Choice::Remark &remark : choice.remarks) {
      if (!said.insert(remark.text).second)
        continue;
      (remark.applies ? remarkDone : remarkMissed)(kernel.getLoc(), remark.name,
                                                   remark.text);
      numWidened += remark.applies && remark.name == "items";
      numStaged += remark.applies && remark.name == "staging";
    }
  }
}

bool TuneKernels::reportTiles(KernelOp kernel, const Choice::Variant &variant) {
  for (Attribute step : variant.steps) {
    std::string text, name = "tiling";
    if (auto product = dyn_cast<ProductAttr>(step)) {
      bool onLanes = product.getUnit() == ProductUnit::Lanes;
      name = onLanes ? name : "matrix-units";
      text = ("a product in tiles of " + Twine(product.getRows()) + " by " +
              Twine(product.getColumns()) + (onLanes ? "" : " on matrix units"))
                 .str();
    } else if (auto tile = dyn_cast<BlockTileAttr>(step)) {
      text = ("a tile of " + Twine(tile.getRows()) + " by " +
              Twine(tile.getColumns()) + " a thread")
                 .str();
    } else {
      continue;
    }
    remarkDone(kernel.getLoc(), name,
               "kernel '" + getSourceName(kernel) + "' runs " + text +
                   ", in its " + variant.name + " launches");
    ++numTiled;
    return true;
  }
  return false;
}

bool TuneKernels::addVariants(KernelOp kernel, const Choices &choices,
                              SmallVector<LaunchOp, 1> launches,
                              SymbolTable &symbols) {
  llvm::StringSet<> seen;
  bool offersTiles = false, takesTiles = false;
  for (const Choice &choice : llvm::make_second_range(choices)) {
    for (const Choice::Variant &variant : choice.variants) {
      if (!seen.insert(variant.name).second)
        continue;
      KernelOp version;
      for (LaunchOp &launch : launches) {
        Emitter emit(launch);
        Value condition = variant.emitCondition(emit, launch);
        if (isFalse(condition))
          continue;
        if (!version) {
          IRMapping mapping;
          version =
              addVersion(kernel, ("_" + variant.name).str(), symbols, mapping);
          addToSchedule(version, choices, variant.name);
          if (modelled.contains(kernel))
            modelled.insert(version);
          remarkDone(kernel.getLoc(), "schedule",
                     "its " + variant.name + " launches take " +
                         spell(variant.steps));
        }
        launch = offload::choose(launch, condition, version);
      }
      llvm::erase(launches, nullptr);
      offersTiles |= llvm::any_of(variant.steps, llvm::IsaPred<BlockTileAttr>);
      takesTiles |= version && reportTiles(kernel, variant);
    }
  }
  if (offersTiles && !takesTiles)
    remarkMissed(kernel.getLoc(), "tiling",
                 "the launches of kernel '" + getSourceName(kernel) +
                     "' are too small for tiles");
  return launches.empty();
}

/// The rivals are for the first GPU, or else for the first target.
LogicalResult TuneKernels::addRivals(ArrayRef<Slot> slots,
                                     SymbolTable &symbols) {
  FailureOr<llvm::StringMap<unsigned>> recorded = llvm::StringMap<unsigned>();
  if (!choices.empty())
    recorded = readChoices(choices, getOperation().getLoc());
  if (failed(recorded))
    return failure();
  const Slot *gpu = llvm::find_if(
      slots, [](const Slot &slot) { return slot.target->getHardware().isGpu; });
  const Slot &slot = gpu == slots.end() ? slots.front() : *gpu;
  Builder builder(&getContext());
  auto assign = [&](KernelOp kernel, ArrayAttr steps) {
    NamedAttrList entries(getMark<ScheduleAttr>(kernel).getTargets());
    entries.set(slot.name, steps);
    setMark(kernel, builder.getAttr<ScheduleAttr>(
                        entries.getDictionary(&getContext())));
  };
  for (auto &[kernel, launches] : collectKernels(getOperation())) {
    if (!modelled.contains(kernel) || launches.empty())
      continue;
    SmallVector<ArrayAttr> rivals = findRivals(
        kernel,
        getMark<ScheduleAttr>(kernel).getTargets().getAs<ArrayAttr>(slot.name),
        slot.target->getHardware());
    std::string key = getTuningKey(kernel, rivals);
    if (auto known = recorded->find(key);
        known != recorded->end() && known->second < rivals.size()) {
      assign(kernel, rivals[known->second]);
      remarkDone(kernel.getLoc(), "autotune",
                 "kernel '" + getSourceName(kernel) +
                     "' takes the recorded steps " +
                     spell(rivals[known->second].getValue()));
    } else if (autotune && rivals.size() > 1) {
      SmallVector<KernelOp> versions = {kernel};
      for (ArrayAttr steps : llvm::drop_begin(rivals)) {
        IRMapping mapping;
        assign(versions.emplace_back(
                   addVersion(kernel, "_rival", symbols, mapping)),
               steps);
        remarkDone(kernel.getLoc(), "autotune",
                   "schedule " + Twine(versions.size()) + " of kernel '" +
                       getSourceName(kernel) + "' is " +
                       spell(steps.getValue()));
      }
      for (LaunchOp launch : launches)
        pickAmong(launch, versions, key, gpu != slots.end() && !slot.asGpu);
    } else if (rivals.size() > 1) {
      remarkMissed(kernel.getLoc(), "autotune",
                   "'" + choices + "' has no choice for kernel '" +
                       getSourceName(kernel) + "' as it is now");
    }
  }
  return success();
}

void TuneKernels::runOnOperation() {
  FailureOr<SmallVector<Slot>> slots = findSlots();
  KernelMap kernels = collectKernels(getOperation());
  if (failed(slots) || llvm::any_of(kernels.keys(), [](KernelOp kernel) {
        return failed(requireStage(kernel, Stage::Lowered));
      }))
    return signalPassFailure();
  std::vector<Choices> all(kernels.size());
  SymbolTable symbols(getOperation());
  parallelFor(&getContext(), 0, all.size(), [&](size_t i) {
    KernelOp kernel = kernels.begin()[i].first;
    if (items && !getMark<ScheduleAttr>(kernel) &&
        !hasRole(kernel, Role::Fallback) && !hasBlocks(kernel))
      unrollTableLoops(kernel, symbols);
    all[i] = choose(kernel, *slots);
  });
  for (auto [entry, own] : llvm::zip(kernels, all)) {
    report(entry.first, own);
    if (llvm::any_of(*slots, [](const Slot &slot) {
          return slot.target->getHardware().isGpu;
        }))
      reportDoubles(entry.first);
    if (own.empty())
      continue;
    if (!getMark<ScheduleAttr>(entry.first) && !seesBlock(entry.first))
      modelled.insert(entry.first);
    if (addVariants(entry.first, own, entry.second, symbols) &&
        !entry.second.empty() && entry.first.isPrivate()) {
      modelled.erase(entry.first);
      symbols.erase(entry.first);
    } else {
      addToSchedule(entry.first, own, /*variant=*/"");
    }
  }
  if ((autotune || !choices.empty()) && failed(addRivals(*slots, symbols)))
    signalPassFailure();
  modelled.clear();
}
