//===- LaunchSize.cpp - The threads that reach every view -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/LaunchSize.h"

#include "Analysis/IntegerSystem.h"
#include "Analysis/Ownership.h"

#include "mlir/Analysis/Presburger/PWMAFunction.h"
#include "mlir/Analysis/Presburger/Simplex.h"
#include "mlir/Dialect/Affine/Utils.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;
using llvm::DynamicAPInt;

/// The threads that a launch may try in turn, to find its size.
constexpr int64_t maxSearched = 4096;

static Value emitRow(Emitter &emit, ArrayRef<DynamicAPInt> row,
                     ArrayRef<Value> variables) {
  Value sum = emit.index(int64_t(row.back()));
  for (auto [factor, variable] : llvm::zip(row.drop_back(), variables))
    if (factor != 0)
      sum = emit.add(sum, emit.mul(variable, int64_t(factor)));
  return sum;
}

/// Appends the value of each division, which depends only on earlier ones.
static FailureOr<SmallVector<Value>>
emitDivisions(Emitter &emit, const presburger::DivisionRepr &divisions,
              ValueRange sizes) {
  SmallVector<Value> variables = sizes;
  for (unsigned i = 0; i < divisions.getNumDivs(); ++i) {
    ArrayRef<DynamicAPInt> dividend = divisions.getDividend(i);
    if (!divisions.hasRepr(i) ||
        llvm::any_of(dividend.drop_front(variables.size()).drop_back(),
                     [](const DynamicAPInt &factor) { return factor != 0; }))
      return failure();
    variables.push_back(emit.floorDiv(emitRow(emit, dividend, variables),
                                      int64_t(divisions.getDenom(i))));
  }
  return variables;
}

/// Emits one less the function's first result, or 0 outside its domain.
static FailureOr<Value> emitCount(Emitter &emit,
                                  const presburger::PWMAFunction &function,
                                  ValueRange sizes) {
  Value count = emit.index(0);
  for (const presburger::PWMAFunction::Piece &piece : function.getAllPieces()) {
    auto variables = emitDivisions(emit, piece.output.getDivs(), sizes);
    if (failed(variables))
      return failure();
    Value value =
        emit.sub(emit.index(1),
                 emitRow(emit, piece.output.getOutputExpr(0), *variables));
    for (const presburger::IntegerRelation &part :
         piece.domain.getAllDisjuncts()) {
      variables = emitDivisions(emit, part.getLocalReprs(), sizes);
      if (failed(variables))
        return failure();
      Value inside = emit.boolean(true);
      for (unsigned i = 0; i < part.getNumInequalities(); ++i)
        inside = emit.both(
            inside,
            emit.ge(emitRow(emit, part.getInequality(i), *variables), 0));
      for (unsigned i = 0; i < part.getNumEqualities(); ++i)
        inside = emit.both(
            inside, emit.eq(emitRow(emit, part.getEquality(i), *variables), 0));
      count = emit.select(inside, value, count);
    }
  }
  return count;
}

namespace {
/// The origins that depend on one axis, and on no other.
struct OwnAxis {
  /// The value of `origin` for a thread, in a block.
  int64_t at(size_t dim, int64_t threadId, int64_t blockId) const {
    SmallVector<Attribute> ids(Partition::NumIds, builder.getIndexAttr(0)), all;
    ids[thread] = builder.getIndexAttr(threadId);
    ids[block] = builder.getIndexAttr(blockId);
    (void)origin.constantFold(ids, all);
    return cast<IntegerAttr>(all[dim]).getInt();
  }

  Builder &builder;
  AffineMap origin;
  unsigned thread, block;
  SmallVector<size_t> dims = {};
  /// After this many blocks, each origin has moved by a constant.
  int64_t period = 1;
  /// Whether one origin has both of the axis's ids.
  bool isMixed = false;
};
} // namespace

static std::optional<OwnAxis> matchAxis(Builder &builder, AffineMap origin,
                                        unsigned number) {
  OwnAxis axis{builder, origin, Partition::ThreadId + number,
               Partition::BlockId + number};
  bool isSmall = true;
  for (auto [dim, result] : llvm::enumerate(origin.getResults())) {
    int uses = result.isFunctionOfDim(axis.thread) +
               result.isFunctionOfDim(axis.block);
    for (unsigned id = 0; id < Partition::NumIds && uses; ++id)
      if (id != axis.thread && id != axis.block && result.isFunctionOfDim(id))
        return std::nullopt;
    if (uses)
      axis.dims.push_back(dim);
    axis.isMixed |= uses == 2;
  }
  origin.walkExprs([&](AffineExpr expr) {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      isSmall &= llvm::isInt<40>(constant.getValue());
    if (isDivision(expr) && expr.isFunctionOfDim(axis.block))
      axis.period *=
          cast<AffineConstantExpr>(cast<AffineBinaryOpExpr>(expr).getRHS())
              .getValue();
  });
  return isSmall ? std::optional(axis) : std::nullopt;
}

/// The count for an axis that has one index to itself, `c * block + k * thread
/// + d`, which is never negative. Null if the axis has no such form.
static Value emitLinearAxis(Emitter &emit, const OwnAxis &axis, int64_t width,
                            ValueRange sizes) {
  if (axis.dims.size() != 1 || countDivisions(axis.origin))
    return {};
  size_t dim = axis.dims[0];
  int64_t d = axis.at(dim, 0, 0), k = axis.at(dim, 1, 0) - d,
          c = axis.at(dim, 0, 1) - d;
  if (!llvm::isInt<40>(k) || !llvm::isInt<40>(d))
    return {};
  int64_t least = d + std::min<int64_t>(0, k * (width - 1));
  if (c < 1 || least < 0)
    return {};
  Value room = emit.sub(sizes[dim], least + 1);
  Value last = k > 0 ? emit.min(emit.div(emit.rem(room, c), k), width - 1)
                     : emit.index(width - 1);
  Value count = emit.add(emit.add(emit.mul(emit.div(room, c), width), last), 1);
  return emit.select(emit.ge(room, 0), count, 0);
}

/// The count as a loop, which finds for each thread of the first period the
/// last period in which it owns something.
static Value emitSearch(Emitter &emit, const OwnAxis &axis, int64_t width,
                        ValueRange sizes) {
  int64_t threads = width * axis.period;
  auto loop = scf::ForOp::create(emit, emit.index(0), emit.index(threads),
                                 emit.index(1), emit.index(0));
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Value id = loop.getInductionVar(), low = emit.index(0), high,
        owns = emit.boolean(true);
  SmallVector<Value> ids(Partition::NumIds, low);
  ids[axis.thread] = emit.rem(id, width);
  ids[axis.block] = emit.div(id, width);
  for (size_t dim : axis.dims) {
    Value above = affine::expandAffineExpr(emit, emit.getLoc(),
                                           axis.origin.getResult(dim), ids, {});
    Value below = emit.sub(emit.sub(sizes[dim], 1), above);
    int64_t step = axis.at(dim, 0, axis.period) - axis.at(dim, 0, 0);
    if (!step) {
      owns = emit.both(owns, emit.both(emit.ge(above, 0), emit.ge(below, 0)));
      continue;
    }
    if (step < 0)
      std::swap(above, below);
    Value last = emit.floorDiv(below, std::abs(step));
    low = emit.max(low, emit.mul(emit.floorDiv(above, std::abs(step)), -1));
    high = high ? emit.min(high, last) : last;
  }
  high = high ? high : low;
  Value count = emit.add(emit.add(emit.mul(high, threads), id), 1);
  count = emit.select(emit.both(owns, emit.le(low, high)), count, 0);
  scf::YieldOp::create(emit, emit.max(loop.getRegionIterArg(0), count));
  return loop.getResult(0);
}

/// Finds the greatest global id of an owner, as a function of the sizes.
static FailureOr<Value> emitAxis(Emitter &emit, const Partition &partition,
                                 ArrayRef<int64_t> block, unsigned axis,
                                 ValueRange sizes) {
  std::optional<OwnAxis> own = matchAxis(emit, partition.origin, axis);
  if (own)
    if (Value count = emitLinearAxis(emit, *own, block[axis], sizes))
      return count;
  // The parametric search may not end soon with a wide block, unless the sizes
  // are numbers.
  auto known = llvm::map_to_vector(
      sizes, [](Value size) { return getConstantIntValue(size); });
  bool isStatic = !llvm::is_contained(known, std::nullopt);
  if (!isStatic && !llvm::isPowerOf2_64(block[axis]) && block[axis] > 4)
    return failure();
  // Nor may it where the ids mix.
  if (!isStatic && own && own->isMixed &&
      own->period <= maxSearched / block[axis])
    return emitSearch(emit, *own, block[axis], sizes);

  IntegerSystem system;
  // Upstream's maximum loses its divisions, so minimise the negation.
  Expr greatest = system.addVariable() * -1;
  SmallVector<Expr> ids;
  for (unsigned id = 0; id < Partition::NumIds; ++id) {
    // Threads that differ only in an unused id would share their element.
    ids.push_back(partition.origin.isFunctionOfDim(id) ? system.addVariable()
                                                       : 0);
    system.requireLE(0, ids[id]);
    if (id < Partition::BlockId)
      system.requireLT(ids[id], block[id]);
  }
  system.requireEQ(greatest, ids[Partition::GlobalId + axis] +
                                 ids[Partition::BlockId + axis] * block[axis] +
                                 ids[Partition::ThreadId + axis]);
  SmallVector<Expr> origin;
  for (AffineExpr first : partition.origin.getResults())
    origin.push_back(system.evaluate(first, ids));
  for (auto [d, first] : llvm::enumerate(origin)) {
    Expr size = isStatic ? *known[d] : system.addVariable();
    if (partition.getExtent(d) != Partition::whole)
      system.requireIndex(first, size);
  }
  if (isStatic) {
    auto point = system.build().findIntegerLexMin();
    if (point.isUnbounded())
      return failure();
    return emit.index(point.isEmpty() ? 0 : greatest.at(*point) + 1);
  }
  presburger::SymbolicLexOpt optimum =
      system.build(sizes.size()).findSymbolicIntegerLexMin();
  if (!optimum.unboundedDomain.isIntegerEmpty())
    return failure();
  return emitCount(emit, optimum.lexopt, sizes);
}

/// If no id lowers an origin, an axis reaches furthest where the others are 0.
static Partition isolateAxis(Partition partition, unsigned axis) {
  AffineMap map = partition.origin;
  bool rises = true;
  map.walkExprs([&](AffineExpr expr) {
    auto constant = dyn_cast<AffineConstantExpr>(expr);
    rises &= expr.getKind() != AffineExprKind::Mod &&
             (!constant || constant.getValue() >= 0);
  });
  SmallVector<AffineExpr> ids;
  for (unsigned id = 0; id < Partition::NumIds; ++id)
    ids.push_back(rises && id % 3 != axis
                      ? getAffineConstantExpr(0, map.getContext())
                      : getAffineDimExpr(id, map.getContext()));
  partition.origin = map.replaceDimsAndSymbols(ids, {}, Partition::NumIds, 0);
  return partition;
}

FailureOr<SmallVector<Value, 3>>
offload::emitThreadsNeeded(Emitter &emit, const Partition &partition,
                           ArrayRef<int64_t> block, ValueRange sizes) {
  SmallVector<Value, 3> threads(3, emit.index(1));
  if (auto lattice = matchLattice(partition)) {
    for (auto [axis, step] : llvm::enumerate(*lattice))
      threads[axis] = emit.ceilDiv(sizes[step.dim], step.pitch);
    return threads;
  }
  // Parametric optimisation has no useful bound with several divisions.
  if (countDivisions(partition.origin) > 2 || isTooTangled(partition.origin))
    return failure();
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (llvm::none_of(ArrayRef{Partition::ThreadId, Partition::BlockId,
                               Partition::GlobalId},
                      [&](unsigned id) {
                        return partition.origin.isFunctionOfDim(id + axis);
                      }))
      continue;
    FailureOr<Value> count =
        emitAxis(emit, isolateAxis(partition, axis), block, axis, sizes);
    if (failed(count))
      return failure();
    threads[axis] = *count;
  }
  return threads;
}
