//===- TeamSize.cpp - How many lanes a launch gives each thread -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamSize.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Dialect/Threads.h"
#include "Schedule/Geometry.h"

#include "Schedule/Step.h"
#include "Schedule/TeamTotals.h"
#include "mlir/Dialect/Affine/Utils.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

/// About as many threads as the largest devices run at once.
constexpr int64_t residentThreads = 132 * 2048;
/// Blocks of this size come and go evenly.
constexpr int64_t usualThreads = 256;
/// The rounds of a lane, where a typical loop of uneven length is shared.
constexpr int64_t unevenRounds = 2;

/// The first symbol of a parameter. Those of the launch's threads come last.
static unsigned findSymbol(KernelOp kernel, unsigned parameter) {
  unsigned symbol = 0;
  for (Type type : kernel.getArgumentTypes().take_front(parameter))
    symbol += getBufferType(type) ? getBufferType(type).getRank() : 1;
  return symbol;
}

static unsigned countSymbols(KernelOp kernel) {
  return findSymbol(kernel, kernel.getParameters().size()) + 3;
}

/// Estimates a value of the kernel from what the host knows, in the terms of
/// `TeamsAttr`. Null if it depends on a thread or on memory.
static AffineExpr estimate(KernelOp kernel, Value value, unsigned depth = 0);

static AffineExpr estimateSize(KernelOp kernel, Value buffer,
                               unsigned dimension) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (type && !type.isDynamicDim(dimension))
    return getAffineConstantExpr(type.getDimSize(dimension),
                                 kernel.getContext());
  if (llvm::is_contained(kernel.getParameters(), buffer))
    return getAffineSymbolExpr(
        findSymbol(kernel, cast<BlockArgument>(buffer).getArgNumber()) +
            dimension,
        kernel.getContext());
  Operation *op = buffer.getDefiningOp();
  if (auto slice = dyn_cast_or_null<SliceOp>(op))
    return estimate(kernel, slice.getSizes()[dimension]);
  return isa_and_nonnull<BufferOp, memref::CastOp, AssumeLayoutOp>(op)
             ? estimateSize(kernel, op->getOperand(0), dimension)
             : nullptr;
}

static AffineExpr estimate(KernelOp kernel, Value value, unsigned depth) {
  MLIRContext *context = kernel.getContext();
  if (std::optional<int64_t> number = getSignedConstant(value))
    return getAffineConstantExpr(
        std::clamp<int64_t>(*number, INT32_MIN, INT32_MAX), context);
  if (llvm::is_contained(kernel.getParameters(), value))
    return value.getType().isSignlessIntOrIndex()
               ? getAffineSymbolExpr(
                     findSymbol(kernel,
                                cast<BlockArgument>(value).getArgNumber()),
                     context)
               : nullptr;
  Operation *op = value.getDefiningOp();
  if (!op || depth > 8)
    return nullptr;
  if (auto count = dyn_cast<ThreadCountOp>(op))
    return getAffineSymbolExpr(countSymbols(kernel) - 3 + count.getAxis(),
                               context);
  if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex())
    return estimateSize(kernel, dim.getSource(), *dim.getConstantIndex());
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op))
    return estimate(kernel, op->getOperand(0), depth + 1);
  if (op->getNumOperands() < 2 || !isa<arith::ArithDialect>(op->getDialect()))
    return nullptr;
  AffineExpr a = estimate(kernel, op->getOperands().take_back(2)[0], depth + 1),
             b = estimate(kernel, op->getOperands().back(), depth + 1);
  auto isNumber = llvm::IsaAndPresentPred<AffineConstantExpr>;
  // A number that bounds a length from above says more than one from below.
  if (isa<arith::MinSIOp, arith::MinUIOp>(op))
    return !a || isNumber(b) ? b : a;
  if (isa<arith::MaxSIOp, arith::MaxUIOp, arith::SelectOp>(op))
    return isNumber(a) ? b : a;
  if (!a || !b)
    return nullptr;
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return isa<arith::AddIOp>(op)   ? a + b
           : isa<arith::SubIOp>(op) ? a - b
                                    : a * b;
  auto divisor = dyn_cast<AffineConstantExpr>(b);
  return isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp>(op) &&
                 divisor && divisor.getValue() > 0
             ? a.floorDiv(b)
             : nullptr;
}

/// The size of a dimension that the loop runs along.
static AffineExpr estimateSweep(KernelOp kernel, const SharedLoop &shared,
                                bool &isFlat) {
  for (const Access &access : shared.accesses)
    for (size_t dim = 0; dim < access.indices.size(); ++dim)
      if (shared.sweeps(access, dim)) {
        Value buffer = access.memref;
        // A segment may be a view, of a size that was loaded.
        if (!estimateSize(kernel, buffer, dim) &&
            getBufferType(getUnderlyingBuffer(buffer).getType()).getRank() == 1)
          buffer = getUnderlyingBuffer(buffer);
        isFlat =
            getBufferType(getUnderlyingBuffer(buffer).getType()).getRank() == 1;
        if (AffineExpr size = estimateSize(kernel, buffer, dim))
          return size;
      }
  return nullptr;
}

/// Whether the value may come from memory.
static bool isLoaded(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  return op && depth < 8 &&
         (getAccess(op) ||
          llvm::any_of(
              op->getOperands(),
              [&](Value operand) { return isLoaded(operand, depth + 1); }));
}

TeamsAttr offload::describeTeams(KernelOp kernel, const TeamPlan &plan,
                                 TeamAttr step) {
  MLIRContext *context = kernel.getContext();
  // The loops whose bounds say how long they are, and the segments of a buffer.
  SmallVector<AffineExpr> lengths, segments;
  for (const SharedLoop &shared : plan.getLoops()) {
    scf::ForOp loop = shared.loop;
    AffineExpr length = getAffineConstantExpr(0, context);
    Linear span =
        Linear::of(loop.getUpperBound()) - Linear::of(loop.getLowerBound());
    for (auto [atom, factor] : span.terms) {
      AffineExpr term = estimate(kernel, atom);
      length = length && term ? length + term * factor : nullptr;
    }
    int64_t by = getConstantIntValue(loop.getStep()).value_or(1);
    bool isFlat = false;
    if (length)
      lengths.push_back(
          (length + std::clamp<int64_t>(span.constant, INT32_MIN, INT32_MAX))
              .floorDiv(std::max<int64_t>(by, 1)));
    else if (AffineExpr size = estimateSweep(kernel, shared, isFlat))
      (isFlat && isLoaded(loop.getUpperBound()) ? segments : lengths)
          .push_back(size);
  }
  bool inAll = lengths.empty() && !segments.empty();
  if (lengths.empty())
    lengths =
        inAll ? segments
              : SmallVector<AffineExpr>{getAffineConstantExpr(256, context)};
  return TeamsAttr::get(
      context, step,
      AffineMapAttr::get(
          AffineMap::get(0, countSymbols(kernel), lengths, context)),
      inAll, plan.isUneven(),
      plan.canRestart() ? countSplitBytes(plan.getLoops().front()) : 0,
      int64_t(plan.getLoops().size()));
}

int64_t offload::countTeamOps(KernelOp kernel, const TeamPlan &plan,
                              TeamAttr step) {
  int64_t ops = countOps(kernel);
  for (const SharedLoop &shared : plan.getLoops())
    ops += countOps(shared.loop) * step.getItems() * step.getWidth() *
               (step.getWidth() > 1 ? 2 : 1) +
           40 * int64_t(shared.totals.size());
  return plan.isUneven() ? 3 * ops : ops;
}

Value offload::emitLength(Emitter &emit, LaunchOp launch, TeamsAttr teams,
                          Value owners) {
  SmallVector<Value> symbols;
  for (Value argument : launch.getArgs()) {
    if (isa<MemRefType>(argument.getType()))
      llvm::append_range(symbols, emit.dims(argument));
    else
      symbols.push_back(argument.getType().isSignlessIntOrIndex()
                            ? emit.toIndex(argument)
                            : emit.index(0));
  }
  llvm::append_range(symbols, launch.getThreads());
  Value length = emit.index(1);
  for (AffineExpr expr : teams.getLengths().getValue().getResults())
    length = emit.max(length, affine::expandAffineExpr(emit, emit.getLoc(),
                                                       expr, {}, symbols));
  length = emit.min(length, int64_t(1) << 40);
  return teams.getInAll() ? emit.ceilDiv(length, owners) : length;
}

void offload::sizeTeams(Emitter &emit, LaunchOp launch, const Mapping &mapping,
                        Value owners, MutableArrayRef<Value> grid,
                        MutableArrayRef<Value> block) {
  TeamsAttr teams = mapping.teams;
  TeamAttr step = teams.getStep();
  bool byRows = step.getLayout() == TeamLayout::Rows;
  auto fit = [&](Value count, Value limit) {
    return roundUpToPowerOfTwo(emit, count, limit);
  };
  owners = emit.max(owners, 1);
  Value most = emit.index(step.getThreads()),
        usual = emit.min(most, usualThreads);
  // The lanes that have a round of work each, and those that fill the device.
  Value busy = emit.ceilDiv(
            emit.div(emitLength(emit, launch, teams, owners), step.getWidth()),
            step.getItems()),
        wanted = emit.ceilDiv(emit.index(residentThreads * 3 / 4), owners);
  // Neighbouring columns fill a subgroup's access.
  Value fewest = byRows ? emit.index(1) : fit(owners, emit.index(shuffleLanes));
  Value lanes;
  if (step.getLanes())
    lanes = emit.index(step.getLanes());
  else if (!byRows)
    lanes = fit(emit.min(busy, wanted), emit.div(most, fewest));
  else if (teams.getUneven()) // A lane has much to do before its loop.
    lanes = fit(emit.min(emit.ceilDiv(busy, unevenRounds),
                         emit.max(wanted, shuffleLanes)),
                most);
  else // A row that is read again should meet few others in the cache.
    lanes = fit(teams.getPasses() > 1 ? busy
                                      : emit.min(busy, emit.max(wanted, usual)),
                most);
  Value count =
      emit.max(emit.min(fewest, emit.div(most, lanes)), emit.div(usual, lanes));
  if (DenseI64ArrayAttr fixed = mapping.blocks.getBlock()) {
    lanes = emit.index(fixed[!byRows]);
    count = emit.index(fixed[byRows]);
  }
  block[!byRows] = lanes;
  block[byRows] = count;
  grid[0] = emit.ceilDiv(owners, count);
  if (int64_t most = mapping.blocks.getMaxBlocks())
    grid[0] = emit.min(grid[0], most);
  if (!teams.getSplitBytes())
    return;
  Value parts =
      step.getBlocks()
          ? emit.index(step.getBlocks())
          : emit.min(emit.div(emit.index(residentThreads),
                              emit.mul(grid[0], emit.mul(lanes, count))),
                     emit.div(busy, emit.mul(lanes, 2)));
  grid[1] = emit.select(emit.le(emit.ceilDiv(owners, count),
                                emit.min(grid[0], abi::maxTicketGroups)),
                        emit.max(parts, 1), 1);
}
