//===- Geometry.cpp - A launch's grid, on both sides ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Geometry.h"
#include "Schedule/Scratch.h"
#include "Schedule/TeamSize.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Dialect/Threads.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

/// No part of a count is negative, which makes its divisions cheap.
static Value emitCount(Emitter &emit, AffineExpr expr, ValueRange threads) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return threads[dim.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return emit.index(constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value a = emitCount(emit, binary.getLHS(), threads),
        b = emitCount(emit, binary.getRHS(), threads);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return emit.add(a, b);
  case AffineExprKind::Mul:
    return emit.mul(a, b);
  case AffineExprKind::Mod:
    return emit.rem(a, b);
  case AffineExprKind::FloorDiv:
    return emit.div(a, b);
  default:
    return emit.ceilDiv(a, b);
  }
}

SmallVector<Value> offload::emitThreadCounts(Emitter &emit,
                                             const Mapping &mapping,
                                             ValueRange threads) {
  return llvm::map_to_vector(
      mapping.threads.getResults(),
      [&](AffineExpr count) { return emitCount(emit, count, threads); });
}

Value offload::roundUpToPowerOfTwo(Emitter &emit, Value count, Value limit) {
  Value below = emit.convert(emit.sub(emit.max(emit.min(count, limit), 1), 1),
                             emit.getI64Type());
  Value bits = emit.sub(emit.constant(emit.getI64Type(), 64),
                        emit.createOrFold<math::CountLeadingZerosOp>(below));
  return emit.toIndex(emit.createOrFold<arith::ShLIOp>(
      emit.constant(emit.getI64Type(), 1), bits));
}

/// Fits a block to the launch's shape. It takes at most half its threads along
/// x, if the launch has rows to spare.
static SmallVector<Value> emitBlock(Emitter &emit, DistributeAttr blocks,
                                    unsigned axes, ValueRange work) {
  if (blocks.getBlock())
    return llvm::map_to_vector(llvm::seq(3u), [&](unsigned axis) {
      return emitBlockExtent(emit, blocks, axis);
    });
  Value all = emit.index(blocks.getThreads()), one = emit.index(1);
  if (axes == 1)
    return {emit.max(roundUpToPowerOfTwo(
                         emit, emit.div(work[0], blocks.getSpread()), all),
                     shuffleLanes),
            one, one};
  Value rows = roundUpToPowerOfTwo(emit, emit.mul(work[1], work[2]), all);
  Value x = roundUpToPowerOfTwo(
      emit, work[0], emit.max(emit.div(all, rows), blocks.getThreads() / 2));
  // A narrower block leaves fewer lanes idle at the end of a short row.
  for (int64_t width = blocks.getThreads() / 2; width > shuffleLanes;
       width /= 2) {
    Value last = emit.rem(emit.sub(work[0], 1), width);
    Value wastes =
        emit.both(emit.lt(last, width / 2), emit.lt(work[0], width * 5));
    x = emit.select(
        emit.both(emit.both(emit.eq(x, width), wastes), emit.ge(work[1], 32)),
        emit.index(width / 2), x);
  }
  Value rest = emit.div(all, x);
  if (axes == 2)
    return {x, rest, one};
  Value y = emit.max(roundUpToPowerOfTwo(emit, work[1], rest),
                     emit.ceilDiv(rest, abi::maxBlockZ));
  return {x, y, emit.div(rest, y)};
}

/// What does not fit along y or z goes to further sheets of blocks along x.
static void foldGrid(Emitter &emit, LaunchOp launch, unsigned axes,
                     MutableArrayRef<Value> grid) {
  for (unsigned axis = 1; axis < axes; ++axis) {
    grid[0] = emit.mul(grid[0], emit.ceilDiv(grid[axis], abi::maxGridYZ));
    grid[axis] = emit.min(grid[axis], abi::maxGridYZ);
  }
  Value fits = emit.le(grid[0], abi::maxGridX);
  if (!isTrue(fits))
    RequireOp::create(
        emit, fits,
        "a launch of ({}, {}, {}) threads is over the device's limit",
        launch.getThreads());
}

/// A block hands in a result for each of its teams, if a team has several.
static Value countTeamBytes(Emitter &emit, TeamsAttr teams, ValueRange grid,
                            ValueRange block) {
  if (!teams || !teams.getSplitBytes())
    return emit.index(0);
  Value each = block[teams.getStep().getLayout() == TeamLayout::Rows];
  return emit.select(emit.gt(grid[1], 1),
                     emit.mul(emit.mul(grid[0], grid[1]),
                              emit.mul(each, teams.getSplitBytes())),
                     0);
}

Value offload::emitTeamBytes(Emitter &emit, const Mapping &mapping) {
  if (!mapping.teams)
    return emit.index(0);
  return countTeamBytes(
      emit, mapping.teams,
      {emit.id<gpu::GridDimOp>(0), emit.id<gpu::GridDimOp>(1)},
      {emit.id<gpu::BlockDimOp>(0), emit.id<gpu::BlockDimOp>(1)});
}

static Value multiply(Emitter &emit, ValueRange extents) {
  return emit.mul(emit.mul(extents[0], extents[1]), extents[2]);
}

/// One block for each tile along x, and for each part of its terms along y.
static void shapeProduct(Emitter &emit, ProductAttr step, ValueRange work,
                         SmallVector<Value> &grid, SmallVector<Value> &block) {
  // Two for each multiprocessor of the largest devices.
  constexpr int64_t enoughBlocks = 264;
  block[0] = emit.index(step.getWarps() * shuffleLanes);
  grid[0] = multiply(emit, {emit.ceilDiv(work[0], step.getColumns()),
                            emit.ceilDiv(work[1], step.getRows()), work[2]});
  Value parts = emit.div(emit.index(enoughBlocks), emit.max(grid[0], 1));
  grid[1] = emit.select(emit.le(grid[0], abi::maxTicketGroups),
                        emit.min(parts, step.getSplits()), 1);
}

/// A block that has a part of the terms hands in its tile, of sums of any type.
static Value countProductBytes(Emitter &emit, ProductAttr step,
                               ValueRange grid) {
  return emit.select(
      emit.gt(grid[1], 1),
      emit.mul(multiply(emit, grid), step.getRows() * step.getColumns() * 8),
      0);
}

/// Sets the grid and the block of a kernel that has blocks.
static void shapeLaunch(Emitter &emit, KernelOp kernel, LaunchOp launch,
                        const Mapping &mapping, Value maxBlocks,
                        SmallVector<Value> &grid, SmallVector<Value> &block) {
  DistributeAttr blocks = mapping.blocks;
  SmallVector<Value> work =
      emitThreadCounts(emit, mapping, launch.getThreads());
  Value one = emit.index(1);
  if (mapping.teams) {
    sizeTeams(emit, launch, mapping, multiply(emit, work), grid, block);
    return foldGrid(emit, launch, 1, grid);
  }
  if (mapping.product) {
    shapeProduct(emit, mapping.product, work, grid, block);
    return foldGrid(emit, launch, 1, grid);
  }
  if (mapping.flat)
    work = {multiply(emit, work), one, one};
  block = blocks ? emitBlock(emit, blocks, getNumAxes(kernel), work)
                 : SmallVector<Value>(launch.getBlock());
  Value most;
  if (blocks && blocks.getMaxBlocks())
    most = emit.index(blocks.getMaxBlocks());
  if (maxBlocks)
    most = emit.min(most, maxBlocks);
  Value numBlocks = one;
  for (auto [count, threads, extent] : llvm::zip(grid, work, block)) {
    count = emit.ceilDiv(threads, emit.max(extent, 1));
    if (most)
      count = emit.min(count, emit.div(most, emit.max(numBlocks, 1)));
    numBlocks = emit.mul(numBlocks, count);
  }
  if (blocks && !most)
    foldGrid(emit, launch, getNumAxes(kernel), grid);
}

SmallVector<Value> offload::emitGeometry(Emitter &emit, KernelOp kernel,
                                         LaunchOp launch,
                                         const Mapping &mapping,
                                         ArrayRef<Mapping> loops) {
  SmallVector<Value> grid(3, emit.index(1)), block = grid;
  auto getScratch = [&](const Mapping &of) {
    return Scratch(emit, kernel, of, launch.getArgs(), launch.getThreads());
  };
  Value bytes = emit.index(0);
  if (mapping.blocks || seesBlock(kernel)) {
    Scratch scratch = getScratch(mapping);
    shapeLaunch(emit, kernel, launch, mapping, scratch.getMaxWorkers(), grid,
                block);
    bytes = scratch.layOut(
        emit, multiply(emit, grid),
        mapping.product ? countProductBytes(emit, mapping.product, grid)
                        : countTeamBytes(emit, mapping.teams, grid, block));
  } else if (loops.empty()) {
    loops = mapping;
  }
  for (const Mapping &each : seesBlock(kernel) ? ArrayRef<Mapping>() : loops) {
    Scratch scratch = getScratch(each);
    Value ranges = emit.index(maxCpuRanges);
    if (Value most = scratch.getMaxWorkers())
      ranges = emit.min(ranges, most);
    bytes = emit.max(bytes, scratch.layOut(emit, ranges, emit.index(0)));
  }
  SmallVector<Value> words = launch.getThreads();
  llvm::append_range(words, llvm::concat<Value>(grid, block));
  words.push_back(launch.getSharedBytes() && seesBlock(kernel)
                      ? launch.getSharedBytes()
                      : emit.index(mapping.dynamicBytes));
  words.push_back(bytes);
  return words;
}

Value offload::emitBlockExtent(Emitter &emit, DistributeAttr blocks,
                               unsigned axis) {
  DenseI64ArrayAttr block = blocks.getBlock();
  if (!block)
    return emit.id<gpu::BlockDimOp>(axis);
  return emit.index(axis < block.size() ? block[axis] : 1);
}

SmallVector<Value> offload::emitBlockIds(Emitter &emit, DistributeAttr blocks,
                                         unsigned axes, ValueRange counts) {
  SmallVector<Value> ids;
  for (unsigned axis = 0; axis < axes; ++axis)
    ids.push_back(emit.id<gpu::BlockIdOp>(axis));
  if (axes == 1 || blocks.getMaxBlocks())
    return ids;
  Value folded = emit.boolean(false);
  for (unsigned axis = 1; axis < axes; ++axis)
    folded = emit.either(
        folded, emit.eq(emit.id<gpu::GridDimOp>(axis), abi::maxGridYZ));
  auto op = scf::IfOp::create(emit, ValueRange(ids).getTypes(), folded, true);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(emit, ids);
  emit.setInsertionPointToEnd(op.thenBlock());
  Type i32 = emit.getI32Type();
  Value rest = emit.convert(ids[0], i32);
  for (unsigned axis = 0; axis < axes; ++axis) {
    Value width = emitBlockExtent(emit, blocks, axis), count;
    // A fitted width is a power of two, which spares a division of 64 bits.
    if (blocks.getBlock())
      count = emit.ceilDiv(counts[axis], width);
    else
      count = arith::ShRUIOp::create(
          emit, emit.add(counts[axis], emit.sub(width, 1)),
          emit.toIndex(math::CountTrailingZerosOp::create(
              emit, emit.convert(width, i32))));
    count =
        emit.convert(axis ? emit.ceilDiv(count, abi::maxGridYZ) : count, i32);
    Value digit = emit.toIndex(emit.rem(rest, count));
    rest = emit.div(rest, count);
    ids[axis] =
        axis ? emit.add(ids[axis], emit.mul(digit, abi::maxGridYZ)) : digit;
  }
  scf::YieldOp::create(emit, ids);
  return op.getResults();
}
