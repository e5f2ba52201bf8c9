//===- Sizes.cpp - Checking the sizes of an op's operands -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Sizes.h"

#include "Dialect/Emitter.h"
#include "Dialect/Marks.h"

#include "Import/Linalg/Elements.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::offload;

void offload::checkSizes(linalg::LinalgOp op) {
  if (!op.hasDynamicShape() || hasRole(op, Role::SizesChecked))
    return;
  Emitter emit(op);
  addRole(op, Role::SizesChecked);
  SmallVector<Value> counts, firsts, lasts;
  Value empty = emit.boolean(false), valid = emit.boolean(true);
  for (Range range : op.createLoopRanges(emit, op.getLoc())) {
    counts.push_back(
        getValueOrCreateConstantIndexOp(emit, op.getLoc(), range.size));
    firsts.push_back(emit.index(0));
    lasts.push_back(emit.sub(counts.back(), 1));
    empty = emit.either(empty, emit.eq(counts.back(), 0));
  }
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, expr] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto at = [&, expr = expr](ValueRange point) {
        return affine::expandAffineExpr(emit, op.getLoc(), expr, point, {});
      };
      if (!expr.isPureAffine() ||
          !isa<MemRefType, RankedTensorType>(operand.get().getType()))
        continue;
      bool isExact = isa<AffineDimExpr>(expr);
      Value size = linalg::createOrFoldDimOp(emit, op.getLoc(), operand.get(),
                                             int64_t(dim));
      Value needed =
          isExact ? at(counts) : emit.add(emit.max(at(firsts), at(lasts)), 1);
      Value fits = isExact ? emit.eq(size, needed)
                           : emit.either(empty, emit.ge(size, needed));
      if (isTrue(fits))
        continue;
      RequireOp::create(emit, fits,
                        ("operand " + Twine(operand.getOperandNumber()) +
                         " of '" + op->getName().getStringRef() +
                         "' has size {} in dimension " + Twine(dim) +
                         ", but needs {} [in-bounds]")
                            .str(),
                        ValueRange{size, needed});
      valid = emit.both(valid, fits);
    }
  }
  // After a handler returns, the host would still run the op.
  if (!isTrue(valid))
    cf::AssertOp::create(emit, valid, "the sizes of the operands agree");
}

namespace {

/// Collects what an op needs of the sizes of its operands.
struct ShapeCheck {
  explicit ShapeCheck(Operation *op)
      : op(op), emit(op), valid(emit.boolean(true)) {}

  Value get(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(emit, op->getLoc(), value);
  }
  Value getSize(Value tensor, int64_t dim) {
    return linalg::createOrFoldDimOp(emit, op->getLoc(), tensor, dim);
  }
  void require(Value tensor, int64_t dim, Value needed, Value fits = {});
  void checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole);

  Operation *op;
  Emitter emit;
  Value valid;
};

} // namespace

/// Without `fits`, the size must be just what is needed.
void ShapeCheck::require(Value tensor, int64_t dim, Value needed, Value fits) {
  Value size = getSize(tensor, dim);
  fits = fits ? fits : emit.eq(size, needed);
  if (isTrue(fits))
    return;
  RequireOp::create(emit, fits,
                    ("an operand of '" + op->getName().getStringRef() +
                     "' has size {} in dimension " + Twine(dim) +
                     ", but needs {} [in-bounds]")
                        .str(),
                    ValueRange{size, needed});
  valid = emit.both(valid, fits);
}

void ShapeCheck::checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole) {
  for (auto [dim, offset, size, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides())) {
    Value first = get(offset), count = get(size),
          last = emit.add(first, emit.mul(emit.sub(count, 1), get(stride))),
          least = emit.min(first, last),
          needed = emit.select(emit.lt(least, 0), least,
                               emit.add(emit.max(first, last), 1));
    if (Value isCount = emit.ge(count, 0); !isTrue(isCount)) {
      RequireOp::create(emit, isCount,
                        ("'" + op->getName().getStringRef() +
                         "' has the negative size {} in dimension " +
                         Twine(dim) + " [in-bounds]")
                            .str(),
                        count);
      valid = emit.both(valid, isCount);
    }
    Value inside = emit.both(emit.gt(needed, 0),
                             emit.le(needed, getSize(whole, int64_t(dim))));
    require(whole, int64_t(dim), needed,
            emit.either(emit.eq(count, 0), inside));
  }
}

void offload::checkShape(Operation *op) {
  if (!isa<tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::CastOp,
           tensor::ExpandShapeOp, tensor::ConcatOp>(op) ||
      isInParallelLoop(op))
    return;
  Value source = op->getOperand(0);
  auto type = dyn_cast<RankedTensorType>(source.getType()),
       result = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || !result)
    return;
  ShapeCheck check(op);
  Emitter &emit = check.emit;
  if (auto extract = dyn_cast<tensor::ExtractSliceOp>(op)) {
    check.checkSlice(extract, source);
  } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    check.checkSlice(insert, insert.getDest());
    llvm::SmallBitVector dropped = insert.getDroppedDims();
    int64_t next = 0;
    for (auto [dim, size] : llvm::enumerate(insert.getMixedSizes()))
      if (!dropped[dim])
        check.require(source, next++, check.get(size));
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    for (auto [dim, group] :
         llvm::enumerate(expand.getReassociationIndices())) {
      Value needed = emit.index(1);
      for (int64_t part : group)
        needed =
            emit.mul(needed, check.get(expand.getMixedOutputShape()[part]));
      check.require(source, int64_t(dim), needed);
    }
  } else {
    auto concat = dyn_cast<tensor::ConcatOp>(op);
    for (int64_t dim = 0; dim < type.getRank(); ++dim) {
      if (concat && dim == int64_t(concat.getDim()))
        continue;
      Value needed = result.isDynamicDim(dim)
                         ? check.getSize(source, dim)
                         : emit.index(result.getDimSize(dim));
      for (Value operand : op->getOperands())
        check.require(operand, dim, needed);
    }
  }
  if (!isTrue(check.valid))
    cf::AssertOp::create(emit, check.valid, "the shapes fit the operands");
}

static Value emitSize(Emitter &emit, Value tensor, int64_t dim) {
  while (auto update = tensor.getDefiningOp<DestinationStyleOpInterface>())
    tensor = update.getTiedOpOperand(cast<OpResult>(tensor))->get();
  auto get = [&](OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), value);
  };
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return get(empty.getMixedSizes()[dim]);
  if (auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>())
    return get(expand.getMixedOutputShape()[dim]);
  auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>();
  if (!collapse)
    return linalg::createOrFoldDimOp(emit, emit.getLoc(), tensor, dim);
  Value size = emit.index(1);
  SmallVector<ReassociationIndices> groups = collapse.getReassociationIndices();
  for (int64_t part : groups[dim])
    size = emit.mul(size, emitSize(emit, collapse.getSrc(), part));
  return size;
}

void offload::resolveSize(tensor::DimOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getSource().getType());
  Emitter emit(op);
  if (int64_t dim = op.getConstantIndex().value_or(-1);
      type && dim >= 0 && dim < type.getRank())
    IRRewriter(op).replaceOp(op, emitSize(emit, op.getSource(), dim));
}

void offload::resolveSizes(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk(resolveSize);
  for (auto function : module.getOps<func::FuncOp>()) {
    function.getBody().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (op->getNumResults() && isOpTriviallyDead(op))
            op->erase();
        });
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, function);
  }
}
