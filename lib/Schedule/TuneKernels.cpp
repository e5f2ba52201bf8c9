//===- TuneKernels.cpp - Give each kernel its schedule --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Simplify.h"
#include "Schedule/CostModel.h"
#include "Schedule/Schedule.h"
#include "Schedule/Step.h"

#include "mlir/IR/Threading.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "offload-schedule"

namespace mlir::offload {
#define GEN_PASS_DEF_TUNEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// With fewer threads than this, tiles would leave multiprocessors idle.
constexpr int64_t minTiledThreads = 1 << 19;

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
  void addTiledVersion(KernelOp kernel, const Choices &choices,
                       SmallVectorImpl<LaunchOp> &launches,
                       SymbolTable &symbols);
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
  const TuneKernelsPassOptions allowed = {items,      staging, tiling,
                                          earlyStart, zigzag,  {},
                                          false,      teams,   privatization};
  Choices choices;
  if (hasRole(kernel, Role::Fallback) || hasBlocks(kernel))
    return choices;
  auto schedule = getMark<ScheduleAttr>(kernel);
  for (const Slot &slot : slots) {
    bool isGiven = slot.asGpu
                       ? schedule && (schedule.getTargets().contains("gpu") ||
                                      schedule.getTargets().contains("any"))
                       : bool(findSteps(kernel, *slot.target, false));
    if (!isGiven)
      choices.emplace_back(
          slot.name,
          chooseSchedule(kernel, slot.target->getHardware(), allowed));
  }
  return choices;
}

static void addToSchedule(KernelOp kernel, const Choices &choices,
                          SmallVector<Attribute> Choice::*version) {
  Builder builder(kernel);
  auto schedule = getMark<ScheduleAttr>(kernel);
  NamedAttrList entries(schedule ? schedule.getTargets() : nullptr);
  for (const auto &[name, choice] : choices)
    entries.set(name, builder.getArrayAttr((choice.*version).empty()
                                               ? choice.steps
                                               : choice.*version));
  setMark(kernel, builder.getAttr<ScheduleAttr>(
                      entries.getDictionary(kernel.getContext())));
  LDBG() << "kernel " << kernel.getName() << " takes "
         << getMark<ScheduleAttr>(kernel);
}

void TuneKernels::report(KernelOp kernel, const Choices &choices) {
  if (seesBlock(kernel) && !hasRole(kernel, Role::Fallback))
    remarkMissed(kernel.getLoc(), "items",
                 "the kernel can see its block, so it keeps its layout");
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

void TuneKernels::addTiledVersion(KernelOp kernel, const Choices &choices,
                                  SmallVectorImpl<LaunchOp> &launches,
                                  SymbolTable &symbols) {
  BlockTileAttr tile;
  for (const Choice &choice : llvm::make_second_range(choices))
    for (Attribute step : choice.tiled)
      if (!tile)
        tile = dyn_cast<BlockTileAttr>(step);
  if (!tile)
    return;
  SmallVector<Value> conditions;
  for (LaunchOp launch : launches) {
    Emitter emit(launch);
    ValueRange size = launch.getThreads();
    conditions.push_back(
        emit.both(emit.both(emit.ge(size[0], 32 * tile.getColumns()),
                            emit.ge(size[1], 4 * tile.getRows())),
                  emit.ge(emit.mul(emit.mul(size[0], size[1]), size[2]),
                          minTiledThreads)));
  }
  if (llvm::all_of(conditions, isFalse))
    return remarkMissed(kernel.getLoc(), "tiling",
                        "the launches of kernel '" + getSourceName(kernel) +
                            "' are too small for tiles");
  IRMapping mapping;
  KernelOp tiled = addVersion(kernel, "_tiled", symbols, mapping);
  addToSchedule(tiled, choices, &Choice::tiled);
  for (auto [launch, condition] : llvm::zip(launches, conditions))
    launch = offload::choose(launch, condition, tiled);
  llvm::erase(launches, nullptr);
  ++numTiled;
  remarkDone(kernel.getLoc(), "tiling",
             "kernel '" + getSourceName(kernel) + "' runs a tile of " +
                 Twine(tile.getRows()) + " by " + Twine(tile.getColumns()) +
                 " a thread, in large launches");
}

static void addThinVersion(KernelOp kernel, const Choices &choices,
                           SmallVectorImpl<LaunchOp> &launches,
                           SymbolTable &symbols) {
  int64_t minBusyThreads = 0;
  for (const Choice &choice : llvm::make_second_range(choices))
    minBusyThreads = std::max(minBusyThreads, choice.thinBelow);
  if (!minBusyThreads)
    return;
  KernelOp thin;
  for (LaunchOp launch : launches) {
    Emitter emit(launch);
    ValueRange size = launch.getThreads();
    Value isThin =
        emit.lt(emit.mul(emit.mul(size[0], size[1]), size[2]), minBusyThreads);
    if (isFalse(isThin))
      continue;
    if (!thin) {
      IRMapping mapping;
      thin = addVersion(kernel, "_thin", symbols, mapping);
      addToSchedule(thin, choices, &Choice::thin);
    }
    choose(launch, isThin, thin);
  }
}

void TuneKernels::runOnOperation() {
  FailureOr<SmallVector<Slot>> slots = findSlots();
  KernelMap kernels = collectKernels(getOperation());
  if (failed(slots) || llvm::any_of(kernels.keys(), [](KernelOp kernel) {
        return failed(requireStage(kernel, Stage::Lowered));
      }))
    return signalPassFailure();
  std::vector<Choices> all(kernels.size());
  parallelFor(&getContext(), 0, all.size(), [&](size_t i) {
    all[i] = choose(kernels.begin()[i].first, *slots);
  });

  SymbolTable symbols(getOperation());
  for (auto [entry, choices] : llvm::zip(kernels, all)) {
    report(entry.first, choices);
    if (choices.empty())
      continue;
    addTiledVersion(entry.first, choices, entry.second, symbols);
    addThinVersion(entry.first, choices, entry.second, symbols);
    addToSchedule(entry.first, choices, &Choice::steps);
  }
}
