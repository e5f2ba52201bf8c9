//===- NestLaunch.cpp - The threads and regions of a parallel nest --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Loops/NestLaunch.h"

#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"

using namespace mlir;
using namespace mlir::offload;
using Buffer = LoopNest::Buffer;

/// Estimates stop here, so that their products do not overflow.
constexpr int64_t maxWork = int64_t(1) << 31;
/// The guess for a loop whose bounds the host cannot know.
constexpr int64_t unknownTrips = 16;
/// How many operands of a nested `min` are tried.
constexpr size_t maxEnds = 16;
/// An iteration counts once for this many ops.
constexpr int64_t opsPerIteration = 16;

Value NestLaunch::emitInvariantPart(const Linear &sum) {
  Value total = emit.index(sum.constant);
  for (auto [atom, factor] : sum.terms)
    if (nest.isInvariant(atom))
      total = emit.add(emit.mul(emit.toIndex(atom), factor), total);
  return total;
}

/// A bound on a value in all iterations; null if the host cannot know one.
Value NestLaunch::emitExtreme(Value value, bool greatest) {
  if (getIntegerWidth(value.getType()) != 64)
    return {};
  if (nest.isInvariant(value))
    return emit.toIndex(value);
  Linear sum = Linear::of(value);
  Value total = emitInvariantPart(sum);
  for (auto [atom, factor] : sum.terms) {
    if (nest.isInvariant(atom))
      continue;
    bool high = greatest == (factor > 0);
    Operation *op = atom.getDefiningOp();
    Value bound;
    if (scf::ForOp loop = getCountedLoop(atom)) {
      if (!loop.getUnsignedCmp())
        bound = emitExtreme(high ? loop.getUpperBound() : loop.getLowerBound(),
                            high);
      if (bound && high)
        bound = emit.sub(bound, 1);
    } else if (isa_and_nonnull<arith::MinSIOp, arith::MaxSIOp>(op)) {
      Value a = emitExtreme(op->getOperand(0), high),
            b = emitExtreme(op->getOperand(1), high);
      if (a && b)
        bound = isa<arith::MinSIOp>(op) ? emit.min(a, b) : emit.max(a, b);
    }
    if (!bound)
      return {};
    total = emit.add(emit.mul(bound, factor), total);
  }
  return total;
}

Value NestLaunch::emitWork(Block &block) {
  Value total =
      emit.index(int64_t(block.getOperations().size()) / opsPerIteration);
  for (Operation &op : block) {
    Value trips = emit.index(isa<LoopLikeOpInterface>(op) ? unknownTrips : 1);
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      Value first = emitExtreme(loop.getLowerBound(), false),
            end = emitExtreme(loop.getUpperBound(), true),
            step = emitExtreme(loop.getStep(), false);
      if (Value length = emitStripLength(loop)) {
        first = emit.index(0);
        end = length;
      }
      if (first && end && step)
        trips = emit.min(
            emit.ceilDiv(emit.max(emit.sub(end, first), 0), emit.max(step, 1)),
            maxWork);
    }
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        if (nest.root->isAncestor(&op))
          total = emit.min(emit.add(emit.mul(trips, emitWork(nested)), total),
                           maxWork);
  }
  return emit.max(total, 1);
}

/// The index that all the buffer's accesses use in one dimension, if any.
std::optional<Linear> NestLaunch::findCommonIndex(const Buffer &buffer,
                                                  unsigned dim) const {
  Linear index = Linear::of(buffer.accesses[0].indices[dim]);
  for (const Access &access : buffer.accesses)
    if (!(Linear::of(access.indices[dim]) == index))
      return std::nullopt;
  return index;
}

/// The axis that the index rises with, if it varies with nothing else.
const NestLaunch::Axis *NestLaunch::findAxis(const Linear &index) const {
  if (llvm::count_if(index.terms, [&](auto term) {
        return !nest.isInvariant(term.first);
      }) != 1)
    return nullptr;
  for (const Axis &axis : axes)
    if (axis.first &&
        index.getFactor(scf::ForOp(axis.loop).getInductionVar()) > 0)
      return &axis;
  return nullptr;
}

/// For a loop whose start moves and whose end follows it, as a strip of a tiled
/// loop does, a bound on its length. Else null.
Value NestLaunch::emitStripLength(scf::ForOp loop) {
  if (nest.isInvariant(loop.getLowerBound()) ||
      !nest.isInvariant(loop.getStep()))
    return {};
  SmallVector<Value> ends = {loop.getUpperBound()};
  for (size_t i = 0; i < ends.size() && i < maxEnds; ++i) {
    Linear length = Linear::of(ends[i]) - Linear::of(loop.getLowerBound());
    if (!length.overflowed && llvm::all_of(length.terms, [&](auto term) {
          return nest.isInvariant(term.first);
        }))
      return emitInvariantPart(length);
    if (auto least = ends[i].getDefiningOp<arith::MinSIOp>())
      llvm::append_range(ends, least->getOperands());
  }
  return {};
}

void NestLaunch::findAxes() {
  for (scf::ForOp loop : nest.parallel) {
    // The host works out the axis from sums, none of which may wrap.
    if (!nest.small.ensure([&](Magnitudes &sizes) {
          double total = 0;
          for (Value bound : loop->getOperands().take_front(3))
            total += sizes.of(Linear::of(bound));
          return total < 0x1p62;
        }))
      continue;
    if (Value length = emitStripLength(loop)) {
      // An iteration must stay with one thread while sequential loops go on.
      if (!llvm::all_of(Linear::of(loop.getLowerBound()).terms, [&](auto term) {
            return nest.isInvariant(term.first) ||
                   llvm::any_of(axes, [&](Axis &axis) {
                     return axis.loop.getInductionVar() == term.first;
                   });
          }))
        continue;
      axes.push_back(
          {loop,
           {},
           emit.ceilDiv(emit.max(length, 0), emit.max(loop.getStep(), 1)),
           loop.getStep(),
           true});
      continue;
    }
    Value first = emitExtreme(loop.getLowerBound(), false),
          end = emitExtreme(loop.getUpperBound(), true), step = loop.getStep();
    bool startsAlike = nest.isInvariant(loop.getLowerBound());
    if (first && end && nest.isInvariant(step) && (startsAlike || isTrue(step)))
      axes.push_back(
          {loop, first,
           emit.ceilDiv(emit.max(emit.sub(end, first), 0), emit.max(step, 1)),
           step, !startsAlike || !nest.isInvariant(loop.getUpperBound())});
  }
  // Neighbouring threads should write neighbouring elements.
  for (const auto &[memref, buffer] : nest.buffers) {
    if (buffer.use != Buffer::Written)
      continue;
    for (Value index : buffer.accesses[0].indices)
      if (const Axis *axis = findAxis(Linear::of(index)))
        std::rotate(axes.begin() + (axis - axes.begin()),
                    axes.begin() + (axis - axes.begin()) + 1, axes.end());
    break;
  }
}

/// Finds a `linear` or `tile` partition of a part of the buffer, if it has one.
NestLaunch::Output NestLaunch::sliceOwned(Value memref, const Buffer &buffer) {
  // An empty part may start past the end, which no subview can.
  if (llvm::any_of(axes,
                   [](const Axis &axis) { return isZeroInteger(axis.count); }))
    return {};
  bool always = llvm::none_of(axes, std::mem_fn(&Axis::isRagged));
  for (const Access &access : buffer.accesses) {
    if (!isa<memref::LoadOp, memref::StoreOp>(access.op))
      return {};
    for (Operation *op = access.op->getParentOp(); op != scratch;
         op = op->getParentOp())
      always &= isa<scf::ForOp>(op);
  }
  auto type = cast<MemRefType>(memref.getType());
  bool isTemporary =
      scratch->isAncestor(memref.getParentRegion()->getParentOp());
  Output output;
  SmallVector<int64_t> tile;
  Value inside = emit.boolean(true), covers = emit.boolean(!isTemporary);
  const Axis *next = axes.begin();
  for (unsigned dim = 0; dim < type.getRank(); ++dim) {
    std::optional<Linear> index = findCommonIndex(buffer, dim);
    Slice slice{Slice::Whole, emit.index(0), {}, emit.index(1)};
    if (index && next == findAxis(*index)) {
      int64_t factor =
          index->getFactor(scf::ForOp(next->loop).getInductionVar());
      slice = {
          Slice::PerThread,
          emit.add(emit.mul(next->first, factor), emitInvariantPart(*index)),
          next->count, emit.mul(next->step, factor)};
      ++next;
    } else if (index && llvm::all_of(index->terms, [&](auto term) {
                 return nest.isInvariant(term.first);
               })) {
      slice = {Slice::Fixed, emitInvariantPart(*index), emit.index(1),
               emit.index(1)};
    }
    output.slices.push_back(slice);
    if (slice.kind != Slice::Fixed)
      tile.push_back(slice.size ? 1 : Partition::whole);
    if (!slice.size || isTemporary)
      continue;
    Value size = emit.dim(memref, dim);
    Value last =
        emit.add(emit.mul(emit.sub(slice.size, 1), slice.stride), slice.offset);
    inside = emit.both(
        inside, emit.both(emit.ge(slice.offset, 0), emit.lt(last, size)));
    covers = slice.kind == Slice::PerThread && isFalse(slice.offset) &&
                     isTrue(slice.stride)
                 ? emit.both(covers, emit.eq(slice.size, size))
                 : emit.boolean(false);
  }
  bool isLinear = !llvm::is_contained(tile, Partition::whole);
  output.covers = isTrue(covers) || (isWhole && !isFalse(covers));
  // More than three axes share z, and so must the dimensions behind them.
  if (next != axes.end() || isFalse(inside) || (!always && !isTrue(inside)) ||
      (axes.size() > 3 &&
       !(output.covers && isLinear && type.getLayout().isIdentity())))
    return {};
  fits = emit.both(fits, output.covers ? covers : inside);
  output.strategy = isLinear ? StrategyAttrInterface(emit.getAttr<LinearAttr>())
                             : emit.getAttr<TileAttr>(tile, tile);
  return output;
}

NestLaunch::Output NestLaunch::partition(Value memref, const Buffer &buffer) {
  if (buffer.use == Buffer::Atomic)
    return {emit.getAttr<AtomicAttr>(), {}};
  if (buffer.use == Buffer::Keyed)
    return {emit.getAttr<ReduceAttr>(buffer.combiner), {}};
  if (buffer.use == Buffer::Reduced) {
    Output output{emit.getAttr<ReduceAttr>(buffer.combiner),
                  {},
                  buffer.accesses[0].indices.empty()};
    for (auto [dim, index] : llvm::enumerate(buffer.accesses[0].indices)) {
      output.slices.push_back(
          {Slice::Fixed, index, emit.index(1), emit.index(1)});
      fits = emit.both(
          fits, emit.both(emit.ge(index, 0),
                          emit.lt(index, emit.dim(memref, int64_t(dim)))));
    }
    return output;
  }
  // The nest's proof stands in for a strategy's.
  Output output = sliceOwned(memref, buffer);
  return output.strategy ? output : Output{emit.getAttr<UnsafeAttr>(), {}};
}

NestLaunch::NestLaunch(scf::ForOp root, Operation *scratch, bool isWhole)
    : nest(root), emit(scratch), scratch(scratch), isWhole(isWhole) {
  findAxes();
  if (axes.empty())
    return;
  fits = isSmall = emit.boolean(true);
  for (auto [value, limit] : nest.small.limits)
    isSmall = emit.both(
        isSmall, emit.both(emit.ge(value, -limit), emit.le(value, limit)));
  for (const auto &[memref, buffer] : nest.buffers)
    if (buffer.use != Buffer::Read)
      outputs[memref] = partition(memref, buffer);
  threads = emit.index(1);
  for (const Axis &axis : axes)
    threads =
        emit.min(emit.mul(emit.min(axis.count, maxWork), threads), maxWork);
  work = emitWork(*root->getBlock());
}

std::string NestLaunch::describe() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream << axes.size()
         << (axes.size() == 1 ? " parallel loop" : " parallel loops");
  for (const auto &[memref, output] : outputs)
    stream << "; " << describeBuffer(memref) << " is " << output.strategy;
  return text;
}
