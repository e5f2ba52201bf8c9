//===- ArgExtremes.cpp - The place of a greatest or least element ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/ArgExtremes.h"

#include "Analysis/Combiners.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::offload;

using Kind = arith::AtomicRMWKind;

/// This many outputs keep a device busy, and a shorter row takes no time.
constexpr int64_t manyOutputs = 4096, shortRow = 4096;

/// Whether the test holds just if `element` replaces `best` in such an extreme.
static bool isStrictlyBetter(Operation *test, Kind kind, Value element,
                             Value best) {
  if (!isa_and_nonnull<arith::CmpFOp, arith::CmpIOp>(test) ||
      !llvm::is_contained(
          {Kind::maximumf, Kind::minimumf, Kind::maxs, Kind::mins}, kind))
    return false;
  bool isFirst = test->getOperand(0) == element;
  if (test->getOperand(!isFirst) != element ||
      test->getOperand(isFirst) != best)
    return false;
  bool isGreater = isFirst == (kind == Kind::maximumf || kind == Kind::maxs);
  if (auto floats = dyn_cast<arith::CmpFOp>(test))
    return floats.getPredicate() ==
           (isGreater ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT);
  return cast<arith::CmpIOp>(test).getPredicate() ==
         (isGreater ? arith::CmpIPredicate::sgt : arith::CmpIPredicate::slt);
}

void offload::splitArgExtreme(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 1 || op.getNumResults() != 2 ||
      op.getNumReductionLoops() != 1 || !isMemoryEffectFree(op))
    return;
  Block *body = op.getBody();
  unsigned which =
      body->back().getOperand(0).getDefiningOp<arith::SelectOp>() ? 0 : 1;
  auto choice = body->back().getOperand(which).getDefiningOp<arith::SelectOp>();
  Operation *combiner = body->back().getOperand(1 - which).getDefiningOp();
  Value element = body->getArgument(0), best = body->getArgument(2 - which);
  std::optional<Kind> kind = getKind(combiner);
  if (!choice || !kind || op.getResult(which).use_empty() ||
      choice.getFalseValue() != body->getArgument(1 + which) ||
      !llvm::is_contained(combiner->getOperands(), element) ||
      !llvm::is_contained(combiner->getOperands(), best) ||
      !isStrictlyBetter(choice.getCondition().getDefiningOp(), *kind, element,
                        best))
    return;
  Value place = choice.getTrueValue();
  if (auto conversion = place.getDefiningOp<arith::IndexCastOp>())
    place = conversion.getIn();
  auto index = place.getDefiningOp<linalg::IndexOp>();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  if (!index || maps[1] != maps[2] || maps[1].isFunctionOfDim(index.getDim()) ||
      !maps[1].isProjectedPermutation() ||
      type.getRank() != op.getNumParallelLoops() ||
      (type.hasStaticShape() && type.getNumElements() >= manyOutputs) ||
      uint64_t(op.getStaticLoopRanges()[index.getDim()]) < shortRow)
    return;

  Emitter emit(op);
  Type i64 = emit.getI64Type();
  Value input = op.getInputs()[0], first = op.getOutputs()[1 - which],
        never = emit.constant(i64, INT64_MAX);
  // The term takes the element's index, the element, and those of `others`.
  auto reduce = [&](Kind how, Value init, Values others,
                    function_ref<Value(Emitter &, Value, ValueRange)> term) {
    SmallVector<AffineMap> own(others.size() + 2, maps[1]);
    own[0] = maps[0];
    others.insert(others.begin(), input);
    return linalg::GenericOp::create(
               emit, init.getType(), others, init, own,
               op.getIteratorTypesArray(),
               [&](OpBuilder &builder, Location loc, ValueRange at) {
                 Emitter inner(loc, builder);
                 Value number = inner.convert(
                     linalg::IndexOp::create(inner, index.getDim()), i64);
                 linalg::YieldOp::create(inner,
                                         emitCombine(inner, how, at.back(),
                                                     term(inner, number, at)));
               })
        .getResult(0);
  };
  Value nowhere =
      linalg::FillOp::create(
          emit, never,
          Value(tensor::EmptyOp::create(
              emit, tensor::getMixedSizes(emit, op.getLoc(), first), i64)))
          .getResult(0);
  Value extreme = reduce(*kind, first, {},
                         [](Emitter &, Value, ValueRange at) { return at[0]; }),
        last = extreme;
  // Nothing is better than a NaN, so the index stays as it was before the
  // first.
  if (isa<FloatType>(element.getType())) {
    Value end =
        reduce(Kind::mins, nowhere, {},
               [&](Emitter &inner, Value number, ValueRange at) {
                 return inner.select(
                     arith::CmpFOp::create(inner, arith::CmpFPredicate::UNO,
                                           at[0], at[0]),
                     number, never);
               });
    last = reduce(*kind, first, {end, first},
                  [&](Emitter &inner, Value number, ValueRange at) {
                    return inner.select(inner.lt(number, at[1]), at[0], at[2]);
                  });
  }
  Value found = reduce(
      Kind::mins, nowhere, {last, first},
      [&](Emitter &inner, Value number, ValueRange at) {
        IRMapping mapping;
        mapping.map(ValueRange{element, best}, ValueRange{at[0], at[2]});
        Value isBetter =
                  inner.clone(*choice.getCondition().getDefiningOp(), mapping)
                      ->getResult(0),
              isBest = isa<FloatType>(element.getType())
                           ? arith::CmpFOp::create(
                                 inner, arith::CmpFPredicate::OEQ, at[0], at[1])
                           : inner.eq(at[0], at[1]);
        return inner.select(inner.both(isBetter, isBest), number, never);
      });
  Value kept = op.getOutputs()[which];
  Values results(2, extreme);
  results[which] =
      linalg::GenericOp::create(
          emit, kept.getType(), found, kept,
          SmallVector(2, emit.getMultiDimIdentityMap(type.getRank())),
          SmallVector(type.getRank(), utils::IteratorType::parallel),
          [&](OpBuilder &builder, Location loc, ValueRange at) {
            Emitter inner(loc, builder);
            linalg::YieldOp::create(
                inner, inner.select(inner.eq(at[0], never), at[1],
                                    inner.convert(at[0], at[1].getType())));
          })
          .getResult(0);
  IRRewriter(op).replaceOp(op, results);
}
