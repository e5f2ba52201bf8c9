//===- TeamChoice.cpp - The teams that suit a kernel ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamChoice.h"
#include "Analysis/BufferUses.h"
#include "Dialect/Values.h"
#include "Schedule/Promote.h"
#include "Schedule/Step.h"
#include "Schedule/TeamChain.h"
#include "Schedule/TeamSize.h"

using namespace mlir;
using namespace mlir::offload;

/// More copies of a loop's body would cost more in registers than they save.
constexpr int64_t maxRoundOps = 600;
/// A kernel of fewer ops does with 64 registers.
constexpr int64_t fewOps = 100;

/// LLVM keeps a loop's loads apart if a check stands between them. A team of
/// one makes the checks of several iterations at once.
static TeamChoice chooseAlone(KernelOp kernel, const Hardware &hardware) {
  TeamPlan plan(kernel, /*isAlone=*/true);
  int64_t items = countOps(kernel) < fewOps ? 8 : 4;
  auto gains = [&](const SharedLoop &shared) {
    return contains<InBoundsOp>(shared.loop) &&
           countOps(shared.loop) * items <= maxRoundOps;
  };
  if (getNumAxes(kernel) > 1 || plan.isShort() || !plan.getObstacle().empty() ||
      !llvm::all_of(plan.getLoops(), gains))
    return {};
  auto step = TeamAttr::get(kernel.getContext(), TeamLayout::Columns, items, 1,
                            hardware.blockThreads, 1, 0);
  if (countTeamOps(kernel, plan, step) > maxScheduledOps)
    return {};
  return {step, countOps(kernel) < fewOps ? 4 : 2};
}

TeamChoice offload::chooseTeams(KernelOp source, const Hardware &hardware) {
  OwningOpRef<KernelOp> copy = source.clone();
  KernelOp kernel = *copy;
  carryUpdates(kernel);
  mergeChains(kernel);
  TeamPlan plan(kernel, /*isAlone=*/false);
  if (plan.isShort())
    return chooseAlone(kernel, hardware);
  if (!plan.getObstacle().empty())
    return {{}, 0, plan.getObstacle()};

  Divergence divergence = Divergence::alongAxis(kernel, 0);
  auto movesWithThread = [&](Value value) { return divergence.varies(value); };
  DenseSet<Operation *> sideBySide;
  for (const BufferUse &use : findBufferUses(kernel, divergence))
    if (use.steps[0] == Step::Next)
      sideBySide.insert(use.op);
  // What moves with the thread is read well along the loop, or across it.
  int64_t along = 0, across = 0, widest = 1, ops = 1, bytes = 0, loaded = 0;
  for (const SharedLoop &shared : plan.getLoops()) {
    ops = std::max(ops, countOps(shared.loop));
    for (Type type : shared.loop.getResultTypes())
      bytes += getElementBytes(type) + 1;
    for (const Access &access : shared.accesses) {
      loaded += getElementBytes(access.memref.getType().getElementType());
      if (!shared.sweepsRow(access)) {
        across += sideBySide.contains(access.op);
      } else if (movesWithThread(access.memref) ||
                 llvm::any_of(access.indices, movesWithThread)) {
        ++along;
        widest = std::max(
            widest, getElementBytes(access.memref.getType().getElementType()));
      }
    }
  }

  bool isUneven = plan.isUneven() && (along > across || !across),
       byRows = along > across || isUneven;
  int64_t items = 1, width = 8,
          threads = ops > fewOps || bytes > 24 ? hardware.blockThreads : 1024;
  if (plan.hasChains()) {
    items = 4;
    width = 1;
    threads = hardware.blockThreads;
  } else if (isUneven) {
    // Such rows are seldom aligned, and a block waits for its longest.
    std::swap(items, width);
    threads = hardware.blockThreads / 2;
    // More would spill.
    if (loaded > 12)
      items /= 2;
  } else if (byRows) {
    items = 4;
    width = int64_t(llvm::bit_floor(
        uint64_t(std::clamp<int64_t>(hardware.vectorBytes / widest, 1, 8))));
  }
  while (items * width > 1 && items * width * ops > maxRoundOps)
    (items > 1 ? items : width) /= 2;
  auto step = TeamAttr::get(kernel.getContext(),
                            byRows ? TeamLayout::Rows : TeamLayout::Columns,
                            items, width, threads, 0, 0);
  bytes *= threads;
  for (const SharedLoop &shared : plan.getLoops())
    bytes += countChainBytes(shared, step);
  if (countTeamOps(kernel, plan, step) > maxScheduledOps ||
      bytes > maxWorkgroupBytes - hardware.stagedBytes / 4)
    return {{}, 0, "it is too large"};
  int64_t resident = countOps(kernel) >= fewOps     ? 512
                     : plan.hasChains() && ops < 16 ? 1536
                                                    : 1024;
  return {step, std::max<int64_t>(resident / threads, 1), "",
          plan.hasChains() ? describeTeams(kernel, plan, step) : nullptr,
          plan.hasSerialLoops()};
}
