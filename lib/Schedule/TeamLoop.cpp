//===- TeamLoop.cpp - A lane's share of a loop ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamLoop.h"
#include "Dialect/Values.h"
#include "Schedule/Folds.h"
#include "Schedule/Jammer.h"

#include "Analysis/Loops.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::offload;

/// A longer row may be the only one, and so be aligned whatever its length.
constexpr int64_t maxRaggedTrips = 1 << 16;

Value offload::emitFiller(Emitter &emit, Type type) {
  if (TypedAttr zero = emit.getZeroAttr(type);
      zero && arith::ConstantOp::isBuildableWith(zero, type))
    return arith::ConstantOp::create(emit, zero);
  return ub::PoisonOp::create(emit, type);
}

LoopTotals::LoopTotals(const SharedLoop &shared, const IRMapping &mapping)
    : shared(shared), mapping(mapping),
      flagged(llvm::any_of(shared.totals, [](const SharedLoop::Total &total) {
        return bool(total.combine);
      })) {}

Values LoopTotals::emitEmpty(Emitter &emit) const {
  Values empty;
  for (auto [total, type] :
       llvm::zip(shared.totals, shared.loop.getResultTypes()))
    empty.push_back(total.combine ? emitFiller(emit, type)
                                  : emitIdentity(emit, total.kind, type));
  if (flagged)
    empty.push_back(emit.boolean(false));
  return empty;
}

Values LoopTotals::wrap(Emitter &emit, ValueRange values) const {
  Values wrapped(values);
  if (flagged)
    wrapped.push_back(emit.boolean(true));
  return wrapped;
}

Values LoopTotals::emitCombine(Emitter &emit, ValueRange a,
                               ValueRange b) const {
  Values results;
  for (size_t i = 0; i < shared.totals.size(); ++i) {
    CombineOp combine = shared.totals[i].combine;
    if (!combine) {
      results.push_back(
          offload::emitCombine(emit, shared.totals[i].kind, a[i], b[i]));
      continue;
    }
    results.append(emitIf(
        emit, emit.both(a.back(), b.back()),
        [&] {
          return emitPureBlock(emit, *combine.getBody(), {a[i], b[i]}, mapping);
        },
        emit.select(a.back(), a[i], b[i])));
  }
  if (flagged)
    results.push_back(emit.either(a.back(), b.back()));
  return results;
}

/// For each load or store that runs along a row, a view that starts at its
/// first element. An address is then one step from the number of an iteration.
using Rows = llvm::MapVector<Operation *, Value>;

static Rows emitRows(Emitter &emit, const SharedLoop &shared,
                     const IRMapping &mapping, Value trips) {
  Rows rows;
  for (const Access &access : shared.accesses) {
    if (!isa<memref::LoadOp, memref::StoreOp>(access.op) ||
        !isa<BlockArgument>(getUnderlyingBuffer(access.memref)) ||
        !shared.sweepsRow(access) ||
        !shared.loop.isDefinedOutsideOfLoop(access.memref) ||
        !llvm::all_of(access.indices, [&](Value index) {
          return isKnownBefore(shared.loop,
                               splitIndex(shared.loop, index).second);
        }))
      continue;
    Values origin = llvm::map_to_vector(access.indices, [&](Value index) {
      return emitFirstIndex(emit, shared.loop, index, mapping);
    });
    MemRefType type = access.memref.getType();
    rows[access.op] = SliceOp::create(
        emit,
        MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                        emit.getAttr<StridedLayoutAttr>(
                            0, type.getStridesAndOffset().first.back()),
                        type.getMemorySpace()),
        mapping.lookup(Value(access.memref)), origin, trips,
        ArrayRef<int32_t>{int32_t(origin.size() - 1)});
  }
  return rows;
}

static bool canWiden(Value row) {
  Type element = getElementTypeOrSelf(row);
  return element.isSignlessIntOrIndexOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, getLaneWidth(element));
}

/// Whether each row that can take vectors is aligned. Null if there is none.
static Value emitIsAligned(Emitter &emit, const Rows &rows) {
  Value all;
  for (Value row : llvm::make_filter_range(rows.values(), canWiden))
    for (auto layout : {BufferLayout::UnitStride, BufferLayout::Aligned}) {
      Value holds = HasLayoutOp::create(emit, layout, row);
      all = all ? emit.both(all, holds) : holds;
    }
  return all;
}

namespace {
/// Some runs of iterations that are `gap` apart, op by op, so that all their
/// loads are in flight at once. A run that does not exist repeats the first,
/// but does not write.
class Round : Jammer {
public:
  Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
        const Rows &rows, ValueRange starts, ValueRange exist, int64_t width,
        Value gap, bool isAligned);
  Values run(const LoopTotals &totals);
  /// For a loop with a chain: the terms of each iteration.
  Values runTerms() {
    jam(*shared.loop.getBody());
    return gather(shared.terms.getArrayRef());
  }

private:
  bool intercept(Operation *op) override;
  IRMapping &at(size_t run, size_t item) { return threads[run * width + item]; }
  Value emitNumber(size_t run, int64_t item) {
    return emit.add(starts[run], emit.mul(gap, item));
  }
  /// These do the op for each iteration of a run, and give all their results.
  Values copy(Operation *op, size_t run);
  Values emitAccess(Operation *op, Value row, size_t run);

  const SharedLoop &shared;
  const Rows &rows;
  Values starts, exist;
  size_t width;
  Value gap;
  bool isAligned;
};
} // namespace

Round::Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
             const Rows &rows, ValueRange starts, ValueRange exist,
             int64_t width, Value gap, bool isAligned)
    : Jammer(emit, std::vector<IRMapping>(starts.size() * width, mapping),
             shared.divergence),
      shared(shared), rows(rows), starts(starts), exist(exist), width(width),
      gap(gap), isAligned(isAligned) {
  Value counter = shared.loop.getInductionVar(),
        first = mapping.lookup(shared.loop.getLowerBound()),
        step = mapping.lookup(shared.loop.getStep());
  for (size_t run = 0; run < starts.size(); ++run)
    for (int64_t item = 0; item < width; ++item)
      at(run, item).map(
          counter, emit.add(first, emit.mul(emit.convert(emitNumber(run, item),
                                                         counter.getType()),
                                            step)));
}

Values Round::copy(Operation *op, size_t run) {
  Values results;
  for (size_t item = 0; item < width; ++item)
    llvm::append_range(results, emit.clone(*op, at(run, item))->getResults());
  return results;
}

Values Round::emitAccess(Operation *op, Value row, size_t run) {
  emit.setLoc(op->getLoc());
  bool reads = isa<memref::LoadOp>(op);
  auto count = int64_t(width);
  Values loaded, stored;
  for (size_t item = 0; item < width && !reads; ++item)
    stored.push_back(at(run, item).lookup(op->getOperand(0)));
  if (!isAligned || !canWiden(row)) {
    for (int64_t item = 0; item < count; ++item) {
      Value index = emitNumber(run, item);
      if (reads)
        loaded.push_back(emit.load(row, index));
      else
        emit.store(stored[item], row, index);
    }
    return loaded;
  }
  auto source = cast<MemRefType>(row.getType());
  auto type = VectorType::get(count, source.getElementType());
  Value slice = SliceOp::create(
      emit,
      MemRefType(MemRefType::Builder(source).setShape(count).setLayout({})),
      AssumeLayoutOp::create(emit, BufferLayout::UnitStride, row), starts[run],
      emit.index(count), ArrayRef<int32_t>{0});
  uint64_t alignment =
      std::min<int64_t>(count * getElementBytes(source.getElementType()), 16);
  if (!reads) {
    vector::StoreOp::create(emit,
                            vector::FromElementsOp::create(emit, type, stored),
                            slice, emit.index(0))
        .setAlignment(alignment);
    return {};
  }
  auto load = vector::LoadOp::create(emit, type, slice, emit.index(0));
  load.setAlignment(alignment);
  for (int64_t item = 0; item < count; ++item)
    loaded.push_back(vector::ExtractOp::create(emit, load, item));
  return loaded;
}

bool Round::intercept(Operation *op) {
  if (shared.chain.contains(op))
    return true;
  for (const SharedLoop::Total &total : shared.totals) {
    if (op != total.combine)
      continue;
    for (IRMapping &thread : threads)
      thread.map(op->getResult(0), thread.lookup(op->getOperand(1)));
    return true;
  }
  Value row = rows.lookup(op);
  bool writes = writesShared(op);
  if (!row &&
      (!writes || (isa<scf::ForOp, scf::IfOp>(op) && !divergence.splits(op))))
    return false;
  Values first, all;
  for (size_t run = 0; run < exist.size(); ++run) {
    all.append(emitIf(
        emit, writes ? exist[run] : emit.boolean(true),
        [&] { return row ? emitAccess(op, row, run) : copy(op, run); }, first));
    first = run ? first : all;
  }
  scatter(op->getResults(), all);
  return true;
}

/// Each iteration starts from the identity, and so yields its own terms.
Values Round::run(const LoopTotals &totals) {
  Values empty = totals.emitEmpty(emit), all;
  for (IRMapping &thread : threads)
    thread.map(shared.loop.getRegionIterArgs(), empty);
  jam(*shared.loop.getBody());
  for (size_t run = 0; run < exist.size(); ++run) {
    Values own;
    for (size_t item = 0; item < width; ++item) {
      Values terms = totals.wrap(
          emit,
          llvm::map_to_vector(shared.loop.getYieldedValues(), [&](Value value) {
            return at(run, item).lookup(value);
          }));
      own = item ? totals.emitCombine(emit, own, terms) : terms;
    }
    if (run == 0) {
      all = own;
      continue;
    }
    for (auto [held, more] : llvm::zip(all, totals.emitCombine(emit, all, own)))
      held = emit.select(exist[run], more, held);
  }
  return all;
}

Values offload::emitTerms(Emitter &emit, const SharedLoop &shared,
                          const IRMapping &mapping, Value trips, Value first,
                          int64_t apart, int64_t items) {
  Values starts, exist;
  for (int64_t item = 0; item < items; ++item) {
    Value start = emit.add(first, item * apart);
    exist.push_back(item ? emit.lt(start, trips) : emit.boolean(true));
    starts.push_back(emit.select(exist.back(), start, first));
  }
  return Round(emit, shared, mapping, emitRows(emit, shared, mapping, trips),
               starts, exist, 1, emit.index(1), false)
      .runTerms();
}

Values offload::emitShare(Emitter &emit, const SharedLoop &shared,
                          const IRMapping &mapping, TeamAttr step, Value trips,
                          Value lane, Value lanes, bool keepsPlaces) {
  LoopTotals totals(shared, mapping);
  Values partials = totals.emitEmpty(emit);
  Rows rows = emitRows(emit, shared, mapping, trips);
  // Most rows of such a length are not aligned. A run then takes an iteration
  // from each of `width` stretches, so that the lanes stay side by side.
  Value isRagged = emit.both(emit.lt(trips, maxRaggedTrips),
                             emit.gt(emit.rem(trips, step.getWidth()), 0));
  // Counts in runs.
  auto emitRounds = [&](Value from, Value end, int64_t items, int64_t width,
                        bool isAligned) {
    Value gap = emit.index(1), pitch = emit.index(width);
    if (width > 1 && !isAligned) {
      pitch = emit.select(isRagged, gap, pitch);
      gap = emit.select(isRagged, emit.convert(end, emit.getIndexType(), false),
                        gap);
    }
    Value apart = emit.convert(lanes, end.getType());
    auto loop = scf::ForOp::create(emit, emit.convert(from, end.getType()), end,
                                   emit.mul(apart, items), partials);
    loop.setUnsignedCmp(true);
    setUnrolling(loop, 1);
    OpBuilder::InsertionGuard guard(emit);
    loop.getBody()->clear();
    emit.setInsertionPointToEnd(loop.getBody());
    Values starts, exist;
    Value run = loop.getInductionVar();
    for (int64_t item = 0; item < items; ++item) {
      run = item ? emit.add(run, apart) : run;
      exist.push_back(item ? emit.createOrFold<arith::CmpIOp>(
                                 arith::CmpIPredicate::ult, run, end)
                           : emit.boolean(true));
      Value start = emit.select(exist.back(), run, loop.getInductionVar());
      starts.push_back(
          emit.mul(emit.convert(start, emit.getIndexType(), false), pitch));
    }
    Values round =
        Round(emit, shared, mapping, rows, starts, exist, width, gap, isAligned)
            .run(totals);
    scf::YieldOp::create(
        emit, totals.emitCombine(emit, loop.getRegionIterArgs(), round));
    return Values(loop.getResults());
  };
  int64_t width = step.getWidth();
  // These iterations can be counted in 32 bits.
  Value runs = emit.div(
      emit.convert(emit.min(trips, int64_t(1) << 31), emit.getI32Type()),
      width);
  // The order of a rounded sum must not depend on where its terms lie.
  keepsPlaces |= llvm::any_of(shared.totals, [](SharedLoop::Total total) {
    return total.combine || rounds(total.kind);
  });
  auto emitMain = [&](bool isAligned, bool sideBySide) {
    return sideBySide
               ? emitRounds(lane, emit.mul(runs, width),
                            std::min<int64_t>(step.getItems() * width, 8), 1,
                            false)
               : emitRounds(lane, runs, step.getItems(), width, isAligned);
  };
  Value isAligned = width > 1 ? emitIsAligned(emit, rows) : nullptr;
  if (isAligned) {
    isAligned = emit.select(isRagged, emit.boolean(false), isAligned);
    // A lane without work may have no addresses to test.
    auto branch =
        scf::IfOp::create(emit, ValueRange(partials).getTypes(),
                          emit.select(emit.gt(trips, 0), isAligned, 0),
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    OpBuilder::InsertionGuard guard(emit);
    for (Block *block : {branch.thenBlock(), branch.elseBlock()}) {
      emit.setInsertionPointToEnd(block);
      scf::YieldOp::create(emit, block == branch.thenBlock()
                                     ? emitMain(true, false)
                                     : emitMain(false, !keepsPlaces));
    }
    partials = branch.getResults();
  } else {
    partials = emitMain(false, false);
  }
  partials = emitRounds(
      emit.add(emit.convert(emit.mul(runs, width), emit.getIndexType(), false),
               lane),
      trips, 1, 1, false);
  return partials;
}
