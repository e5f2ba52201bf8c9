//===- Sizes.cpp - Checking the sizes of an op's operands -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Sizes.h"

#include "Dialect/Emitter.h"
#include "Dialect/Marks.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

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
