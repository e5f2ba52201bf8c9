//===- Chooser.h - The cost model's state -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_CHOOSER_H
#define OFFLOAD_SCHEDULE_CHOOSER_H

#include "Analysis/BufferUses.h"
#include "Safety/AllowList.h"
#include "Schedule/CostModel.h"
#include "Schedule/Step.h"

namespace mlir::offload {

/// Copies of a larger body would cost more in registers than they save.
constexpr int64_t maxJammedOps = 1200;
/// With fewer threads than this, tiles would leave multiprocessors idle.
constexpr int64_t minTiledThreads = 1 << 19;

inline Value countThreads(Emitter &emit, LaunchOp launch) {
  ValueRange size = launch.getThreads();
  return emit.mul(emit.mul(size[0], size[1]), size[2]);
}

/// Whether a copy of its allocas for each item could exhaust a thread's memory.
inline bool hasLargeAllocas(KernelOp kernel) {
  return countPrivateBytes(kernel) > 1024;
}

/// What the cost model knows of one kernel, and has chosen for it so far.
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
  int64_t numOps;
  SmallVector<Divergence, 3> divergences;
  SmallVector<BufferUse> uses;
  /// The regions whose updates are worth gathering.
  SmallVector<unsigned> contended;
  Choice choice;
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_CHOOSER_H
