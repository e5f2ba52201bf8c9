//===- TeamLoop.cpp - A lane's share of a loop ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/TeamLoop.h"
#include "Dialect/Values.h"
#include "Schedule/Folds.h"
#include "Schedule/Jammer.h"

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

namespace {
/// Some runs of neighbouring iterations, op by op, so that all their loads are
/// in flight at once. A run that does not exist repeats the first, but does not
/// write.
class Round : Jammer {
public:
  Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
        ValueRange starts, ValueRange exist, int64_t width);
  Values run(const LoopTotals &totals);

private:
  bool intercept(Operation *op) override;
  IRMapping &at(size_t run, size_t item) { return threads[run * width + item]; }
  /// Copies the op for each iteration of a run, and gives all their results.
  Values copy(Operation *op, size_t run);
  void bind(Operation *op, size_t run, ValueRange results);
  bool isWide(const Access &access) const;
  Value emitSlice(const Access &access, size_t run, Value back);
  void widen(const Access &access);

  const SharedLoop &shared;
  Values starts, exist;
  size_t width;
};
} // namespace

Round::Round(Emitter &emit, const SharedLoop &shared, const IRMapping &mapping,
             ValueRange starts, ValueRange exist, int64_t width)
    : Jammer(emit, std::vector<IRMapping>(starts.size() * width, mapping),
             shared.divergence),
      shared(shared), starts(starts), exist(exist), width(width) {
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

bool Round::isWide(const Access &access) const {
  Type element = access.memref.getType().getElementType();
  return width > 1 && isa<memref::LoadOp, memref::StoreOp>(access.op) &&
         element.isSignlessIntOrIndexOrFloat() &&
         llvm::is_contained({8, 16, 32, 64}, getLaneWidth(element)) &&
         isa<BlockArgument>(getUnderlyingBuffer(access.memref)) &&
         shared.sweepsRow(access);
}

/// The elements of one run, or those that lie `back` before them.
Value Round::emitSlice(const Access &access, size_t run, Value back) {
  Values origin = llvm::map_to_vector(
      access.indices, [&](Value index) { return at(run, 0).lookup(index); });
  origin.back() = emit.sub(origin.back(), back);
  MemRefType source = access.memref.getType();
  return SliceOp::create(
      emit,
      MemRefType::get(int64_t(width), source.getElementType(),
                      MemRefLayoutAttrInterface(), source.getMemorySpace()),
      at(run, 0).lookup(Value(access.memref)), origin,
      emit.index(int64_t(width)),
      ArrayRef<int32_t>{int32_t(origin.size() - 1)});
}

/// One access for each run, if the loop's first run is aligned.
void Round::widen(const Access &access) {
  Operation *op = access.op;
  emit.setLoc(op->getLoc());
  Type element = access.memref.getType().getElementType();
  auto type = VectorType::get(int64_t(width), element);
  uint64_t alignment = std::min<uint64_t>(width * getElementBytes(element), 16);
  Value isAligned =
      emit.both(HasLayoutOp::create(emit, BufferLayout::UnitStride,
                                    threads[0].lookup(Value(access.memref))),
                HasLayoutOp::create(emit, BufferLayout::Aligned,
                                    emitSlice(access, 0, starts[0]))
                    .getResult());
  auto emitWide = [&](size_t run) {
    Value slice = emitSlice(access, run, emit.index(0));
    Values elements;
    if (access.reads) {
      auto load = vector::LoadOp::create(emit, type, slice, emit.index(0));
      load.setAlignment(alignment);
      for (size_t item = 0; item < width; ++item)
        elements.push_back(
            vector::ExtractOp::create(emit, load, int64_t(item)));
      return elements;
    }
    for (size_t item = 0; item < width; ++item)
      elements.push_back(at(run, item).lookup(op->getOperand(0)));
    vector::StoreOp::create(
        emit, vector::FromElementsOp::create(emit, type, elements), slice,
        emit.index(0))
        .setAlignment(alignment);
    return Values();
  };
  size_t each = access.reads ? width : 0;
  auto branch = scf::IfOp::create(
      emit, SmallVector<Type>(starts.size() * each, element), isAligned,
      /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (Block *block : {branch.thenBlock(), branch.elseBlock()}) {
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(block);
    Values results;
    for (size_t run = 0; run < starts.size(); ++run)
      results.append(emitIf(
          emit, access.reads ? emit.boolean(true) : exist[run],
          [&] {
            return block == branch.thenBlock() ? emitWide(run) : copy(op, run);
          },
          ValueRange()));
    scf::YieldOp::create(emit, results);
  }
  for (size_t run = 0; run < starts.size(); ++run)
    bind(op, run, ValueRange(branch.getResults()).slice(run * each, each));
}

bool Round::intercept(Operation *op) {
  for (const SharedLoop::Total &total : shared.totals) {
    if (op != total.combine)
      continue;
    for (IRMapping &thread : threads)
      thread.map(op->getResult(0), thread.lookup(op->getOperand(1)));
    return true;
  }
  if (std::optional<Access> access = getAccess(op); access && isWide(*access)) {
    widen(*access);
    return true;
  }
  if (!writesShared(op) ||
      (isa<scf::ForOp, scf::IfOp>(op) && !divergence.splits(op)))
    return false;
  Values first = copy(op, 0);
  for (size_t run = 1; run < starts.size(); ++run)
    bind(op, run,
         emitIf(emit, exist[run], [&] { return copy(op, run); }, first));
  return true;
}

/// Each iteration starts from the identity, and so yields its own terms.
Values Round::run(const LoopTotals &totals) {
  Values empty = totals.emitEmpty(emit), all;
  for (IRMapping &thread : threads)
    thread.map(shared.loop.getRegionIterArgs(), empty);
  jam(*shared.loop.getBody());
  for (size_t run = 0; run < starts.size(); ++run) {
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
                          Value lane, Value lanes) {
  LoopTotals totals(shared, mapping);
  Values partials = totals.emitEmpty(emit);
  // Counts in runs.
  auto emitRounds = [&](Value from, Value end, int64_t items, int64_t width) {
    auto loop =
        scf::ForOp::create(emit, from, end, emit.mul(lanes, items), partials);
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
    Values round =
        Round(emit, shared, mapping, starts, exist, width).run(totals);
    scf::YieldOp::create(
        emit, totals.emitCombine(emit, loop.getRegionIterArgs(), round));
    partials = loop.getResults();
  };
  int64_t width = step.getWidth();
  Value runs = emit.div(trips, width);
  emitRounds(lane, runs, step.getItems(), width);
  if (width > 1)
    emitRounds(emit.add(emit.mul(runs, width), lane), trips, 1, 1);
  return partials;
}
