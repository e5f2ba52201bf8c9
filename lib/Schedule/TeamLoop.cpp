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

/// Whether a run's elements can be one vector, and the code before the loop can
/// tell where they start.
static bool canWiden(const SharedLoop &shared, const Access &access) {
  Type element = access.memref.getType().getElementType();
  return isa<memref::LoadOp, memref::StoreOp>(access.op) &&
         element.isSignlessIntOrIndexOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, getLaneWidth(element)) &&
         isa<BlockArgument>(getUnderlyingBuffer(access.memref)) &&
         shared.sweepsRow(access) &&
         shared.loop.isDefinedOutsideOfLoop(access.memref) &&
         llvm::all_of(access.indices, [&](Value index) {
           return isKnownBefore(shared.loop,
                                splitIndex(shared.loop, index).second);
         });
}

/// A view of neighbouring elements.
static Value emitRun(Emitter &emit, Value memref, ValueRange origin,
                     int64_t width) {
  auto source = cast<MemRefType>(memref.getType());
  return SliceOp::create(emit,
                         MemRefType::get(width, source.getElementType(),
                                         MemRefLayoutAttrInterface(),
                                         source.getMemorySpace()),
                         memref, origin, emit.index(width),
                         ArrayRef<int32_t>{int32_t(origin.size() - 1)});
}

/// Whether each such access starts at an aligned address. Null if there is
/// none.
static Value emitIsAligned(Emitter &emit, const SharedLoop &shared,
                           const IRMapping &mapping) {
  Value all;
  for (const Access &access : shared.accesses) {
    if (!canWiden(shared, access))
      continue;
    Values origin = llvm::map_to_vector(access.indices, [&](Value index) {
      return emitFirstIndex(emit, shared.loop, index, mapping);
    });
    Value memref = mapping.lookup(Value(access.memref)),
          isDense = HasLayoutOp::create(emit, BufferLayout::UnitStride, memref),
          starts = HasLayoutOp::create(emit, BufferLayout::Aligned,
                                       emitRun(emit, memref, origin, 1));
    all = emit.both(all ? emit.both(all, isDense) : isDense, starts);
  }
  return all;
}

namespace {
/// Some runs of neighbouring iterations, op by op, so that all their loads are
/// in flight at once. A run that does not exist repeats the first, but does not
/// write.
class Round : Jammer {
public:
  Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
        ValueRange starts, ValueRange exist, int64_t width, bool isAligned);
  Values run(const LoopTotals &totals);

private:
  bool intercept(Operation *op) override;
  IRMapping &at(size_t run, size_t item) { return threads[run * width + item]; }
  /// Copies the op for each iteration of a run, and gives all their results.
  Values copy(Operation *op, size_t run);
  void bind(Operation *op, size_t run, ValueRange results);
  Values emitWide(const Access &access, size_t run);

  const SharedLoop &shared;
  Values exist;
  size_t width;
  bool isAligned;
};
} // namespace

Round::Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
             ValueRange starts, ValueRange exist, int64_t width, bool isAligned)
    : Jammer(emit, std::vector<IRMapping>(starts.size() * width, mapping),
             shared.divergence),
      shared(shared), exist(exist), width(width), isAligned(isAligned) {
  Value counter = shared.loop.getInductionVar(),
        first = mapping.lookup(shared.loop.getLowerBound()),
        step = mapping.lookup(shared.loop.getStep());
  for (auto [run, start] : llvm::enumerate(starts))
    for (int64_t item = 0; item < width; ++item)
      at(run, item).map(
          counter, emit.add(first, emit.mul(emit.convert(emit.add(start, item),
                                                         counter.getType()),
                                            step)));
}

Values Round::copy(Operation *op, size_t run) {
  Values results;
  for (size_t item = 0; item < width; ++item)
    llvm::append_range(results, emit.clone(*op, at(run, item))->getResults());
  return results;
}

void Round::bind(Operation *op, size_t run, ValueRange results) {
  size_t count = op->getNumResults();
  for (size_t item = 0; item < width; ++item)
    at(run, item).map(op->getResults(), results.slice(item * count, count));
}

Values Round::emitWide(const Access &access, size_t run) {
  Type element = access.memref.getType().getElementType();
  auto type = VectorType::get(int64_t(width), element);
  uint64_t alignment = std::min<uint64_t>(width * getElementBytes(element), 16);
  emit.setLoc(access.op->getLoc());
  Value slice = emitRun(
      emit, at(run, 0).lookup(Value(access.memref)),
      llvm::map_to_vector(access.indices,
                          [&](Value i) { return at(run, 0).lookup(i); }),
      int64_t(width));
  Values elements;
  if (access.reads) {
    auto load = vector::LoadOp::create(emit, type, slice, emit.index(0));
    load.setAlignment(alignment);
    for (size_t item = 0; item < width; ++item)
      elements.push_back(vector::ExtractOp::create(emit, load, int64_t(item)));
    return elements;
  }
  for (size_t item = 0; item < width; ++item)
    elements.push_back(at(run, item).lookup(access.op->getOperand(0)));
  vector::StoreOp::create(emit,
                          vector::FromElementsOp::create(emit, type, elements),
                          slice, emit.index(0))
      .setAlignment(alignment);
  return {};
}

bool Round::intercept(Operation *op) {
  for (const SharedLoop::Total &total : shared.totals) {
    if (op != total.combine)
      continue;
    for (IRMapping &thread : threads)
      thread.map(op->getResult(0), thread.lookup(op->getOperand(1)));
    return true;
  }
  std::optional<Access> access = getAccess(op);
  bool wide = isAligned && access && canWiden(shared, *access),
       writes = writesShared(op);
  if (!wide &&
      (!writes || (isa<scf::ForOp, scf::IfOp>(op) && !divergence.splits(op))))
    return false;
  Values first;
  for (size_t run = 0; run < exist.size(); ++run) {
    Values results = emitIf(
        emit, writes ? exist[run] : emit.boolean(true),
        [&] { return wide ? emitWide(*access, run) : copy(op, run); }, first);
    bind(op, run, results);
    first = run ? first : results;
  }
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

Values offload::emitShare(Emitter &emit, const SharedLoop &shared,
                          const IRMapping &mapping, TeamAttr step, Value trips,
                          Value lane, Value lanes, bool keepsPlaces) {
  LoopTotals totals(shared, mapping);
  Values partials = totals.emitEmpty(emit);
  // Counts in runs.
  auto emitRounds = [&](Value from, Value end, int64_t items, int64_t width,
                        bool isAligned) {
    auto loop =
        scf::ForOp::create(emit, from, end, emit.mul(lanes, items), partials);
    loop.setUnsignedCmp(true);
    setUnrolling(loop, 1);
    OpBuilder::InsertionGuard guard(emit);
    loop.getBody()->clear();
    emit.setInsertionPointToEnd(loop.getBody());
    Values starts, exist;
    for (int64_t item = 0; item < items; ++item) {
      Value run = emit.add(loop.getInductionVar(), emit.mul(lanes, item));
      exist.push_back(item ? emit.lt(run, end) : emit.boolean(true));
      starts.push_back(emit.mul(
          emit.select(exist.back(), run, loop.getInductionVar()), width));
    }
    Values round = Round(emit, shared, mapping, starts, exist, width, isAligned)
                       .run(totals);
    scf::YieldOp::create(
        emit, totals.emitCombine(emit, loop.getRegionIterArgs(), round));
    return Values(loop.getResults());
  };
  int64_t width = step.getWidth();
  // These iterations can be counted in 32 bits.
  Value runs = emit.div(emit.min(trips, int64_t(1) << 31), width);
  // The order of a rounded sum must not depend on where its terms lie.
  keepsPlaces |= llvm::any_of(shared.totals, [](SharedLoop::Total total) {
    return total.combine || rounds(total.kind);
  });
  auto emitMain = [&](bool isAligned, bool sideBySide) {
    return sideBySide
               ? emitRounds(lane, emit.mul(runs, width),
                            step.getItems() * width, 1, false)
               : emitRounds(lane, runs, step.getItems(), width, isAligned);
  };
  Value isAligned = width > 1 ? emitIsAligned(emit, shared, mapping) : nullptr;
  if (isAligned) {
    // A lane without work may have no addresses to test.
    auto branch =
        scf::IfOp::create(emit, ValueRange(partials).getTypes(),
                          emit.select(emit.gt(runs, 0), isAligned, 0),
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
  partials =
      emitRounds(emit.add(emit.mul(runs, width), lane), trips, 1, 1, false);
  return partials;
}
