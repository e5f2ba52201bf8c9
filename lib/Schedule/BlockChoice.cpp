//===- BlockChoice.cpp - The items that suit a stated block ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Loops.h"
#include "Safety/AllowList.h"
#include "Schedule/CoarsenBlock.h"
#include "Schedule/CostModel.h"
#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;

/// Whether a good part of its work is to load, from workgroup memory, what the
/// threads along the axis have in common.
static bool sharesLoads(KernelOp kernel, const Divergence &divergence) {
  double all = 0, shared = 0;
  kernel.walk([&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (load && load.getMemRefType().getMemorySpace() &&
        !divergence.varies(load))
      shared += estimateWork(op);
    all += estimateWork(op);
  });
  return shared >= 8 && shared * 8 >= all;
}

/// Why several items would not pay, if they would not.
static StringRef findDrawback(KernelOp kernel, const Divergence &divergence) {
  constexpr int64_t maxOps = 400, maxPrivate = 32, maxCarried = 4;
  if (StringRef why = findBlockObstacle(kernel, divergence); !why.empty())
    return why;
  if (!sharesLoads(kernel, divergence))
    return "its rows load little of the same workgroup memory";
  if (hasChecks(kernel))
    return "a check is left in it";
  if (contains<gpu::PrintfOp, gpu::DynamicSharedMemoryOp, scf::WhileOp>(kernel))
    return "it has a 'while' loop, dynamic shared memory or a print";
  bool isLight =
      countOps(kernel) <= maxOps && countPrivateBytes(kernel) <= maxPrivate;
  kernel.walk(
      [&](scf::ForOp loop) { isLight &= loop.getNumResults() <= maxCarried; });
  return isLight ? "" : "each thread already needs many registers";
}

Choice offload::chooseBlockItems(KernelOp kernel) {
  // About as much as a multiprocessor has for each of 768 threads.
  constexpr int64_t maxBytesEach = 256;
  constexpr int64_t maxItems = 5, fewest = shuffleLanes * 3 / 4;
  std::string name = ("kernel '" + getSourceName(kernel) + "' ").str();
  SmallVector<int64_t> block = getStatedBlock(kernel);
  block.resize(3, 1);
  // Along x it costs as much in small launches as it gains in large ones.
  unsigned axis = block[2] > 1 ? 2 : 1;
  StringRef why =
      block[axis] == 1
          ? "it states no block of several rows"
          : findDrawback(kernel, Divergence::alongAxis(kernel, axis));
  for (int64_t items = maxItems; why.empty() && items > 1; --items) {
    int64_t threads = llvm::product_of(block) / items;
    if (block[axis] % items == 0 && threads >= fewest &&
        countWorkgroupBytes(kernel) <= threads * maxBytesEach)
      return {
          {CoarsenAttr::get(kernel.getContext(), LaunchAxis(axis), items,
                            block[axis] / items)},
          {},
          {{"items", true,
            (name + "runs " + Twine(items) + " of a block's threads along " +
             stringifyLaunchAxis(LaunchAxis(axis)) +
             " as one, since they share loads")
                .str()}}};
  }
  return {{},
          {},
          {{"items", false,
            (name + "can see its block, and keeps its layout: " +
             (why.empty() ? "no smaller block would fill the device" : why))
                .str()}}};
}
