//===- Geometry.cpp - The grid that the host chooses ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Geometry.h"

#include "ABI/ABI.h"
#include "Analysis/Tuning.h"
#include "Conversion/Common/ThreadBody.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

/// A block's extent along x, if the launch has rows to spare.
constexpr int64_t blockWidth = 128;
/// About what the largest GPUs run at once. A kernel with work to do once for
/// each block gets no more, and loops.
constexpr int64_t residentBlocks = 1024;
/// If that work is only a few sums, several waves of blocks end more evenly.
/// These are three on an H100 or H200.
constexpr int64_t summingBlocks = 1584;
constexpr int64_t fewSums = 4;

bool offload::limitsBlocks(KernelOp kernel) {
  return countReducedElements(kernel) || Tuning::get(kernel).staged;
}

bool offload::spreads(KernelOp kernel) {
  return Tuning::get(kernel).spreads && !limitsBlocks(kernel);
}

/// The least power of two that is at least `count`, within [1, limit].
static Value roundUpToPowerOfTwo(Emitter &emit, Value count, Value limit) {
  Value below = emit.convert(emit.sub(emit.max(emit.min(count, limit), 1), 1),
                             emit.getI64Type());
  Value bits = emit.sub(emit.constant(emit.getI64Type(), 64),
                        emit.createOrFold<math::CountLeadingZerosOp>(below));
  return emit.toIndex(emit.createOrFold<arith::ShLIOp>(
      emit.constant(emit.getI64Type(), 1), bits));
}

/// Fits blocks to the launch's shape, as wide along x as is useful.
static SmallVector<Value> chooseBlock(Emitter &emit, KernelOp kernel,
                                      ValueRange work) {
  unsigned axes = getNumAxes(kernel);
  Value all = emit.index(blockSize), one = emit.index(1);
  if (Tuning::get(kernel).columns > 1)
    return {emit.index(tileWidth), emit.index(blockSize / tileWidth), one};
  if (axes == 1 && spreads(kernel))
    return {emit.max(roundUpToPowerOfTwo(
                         emit, emit.div(work[0], residentBlocks / 4), all),
                     32),
            one, one};
  if (axes == 1)
    return {all, one, one};
  Value rows = roundUpToPowerOfTwo(emit, emit.mul(work[1], work[2]), all);
  Value x = roundUpToPowerOfTwo(emit, work[0],
                                emit.max(emit.div(all, rows), blockWidth));
  Value rest = emit.div(all, x);
  if (axes == 2)
    return {x, rest, one};
  Value y = emit.max(roundUpToPowerOfTwo(emit, work[1], rest),
                     emit.ceilDiv(rest, abi::maxBlockZ));
  return {x, y, emit.div(rest, y)};
}

SmallVector<Value> offload::emitGeometry(Emitter &emit, KernelOp kernel,
                                         LaunchOp launch) {
  Tuning tuning = Tuning::get(kernel);
  SmallVector<Value> work = launch.getThreads(), block = launch.getBlock(),
                     grid;
  work[tuning.axis] = emit.ceilDiv(work[tuning.axis], tuning.items);
  work[0] = emit.ceilDiv(work[0], tuning.columns);
  if (!seesBlock(kernel))
    block = chooseBlock(emit, kernel, work);
  int64_t maxBlocks = !tuning.staged && countReducedElements(kernel) <= fewSums
                          ? summingBlocks
                          : residentBlocks;
  Value numBlocks = emit.index(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value count = emit.ceilDiv(work[axis], emit.max(block[axis], 1));
    if (!seesBlock(kernel) && limitsBlocks(kernel))
      count = emit.min(count,
                       emit.div(emit.index(maxBlocks), emit.max(numBlocks, 1)));
    grid.push_back(count);
    numBlocks = emit.mul(numBlocks, count);
  }
  // What does not fit along y or z goes to further sheets of blocks along x.
  for (unsigned axis = 1; !seesBlock(kernel) && axis < getNumAxes(kernel);
       ++axis) {
    grid[0] = emit.mul(grid[0], emit.ceilDiv(grid[axis], abi::maxGridYZ));
    grid[axis] = emit.min(grid[axis], abi::maxGridYZ);
  }
  Value fits = emit.le(grid[0], abi::maxGridX);
  if (!seesBlock(kernel) && !isTrue(fits))
    RequireOp::create(
        emit, fits,
        "a launch of ({}, {}, {}) threads is over the device's limit",
        launch.getThreads());

  SmallVector<Value> words = launch.getThreads();
  llvm::append_values(words, grid[0], grid[1], grid[2], block[0], block[1],
                      block[2]);
  words.push_back(launch.getSharedBytes() && seesBlock(kernel)
                      ? launch.getSharedBytes()
                      : emit.index(0));
  words.push_back(emit.mul(emit.max(numBlocks, maxCpuRanges),
                           8 * countReducedElements(kernel)));
  return words;
}
