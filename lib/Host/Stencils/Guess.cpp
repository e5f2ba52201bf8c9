//===- Guess.cpp - What a value is for typical sizes ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Guess.h"

#include "Dialect/Emitter.h"

using namespace mlir;
using namespace mlir::offload;

constexpr int64_t typicalSize = 1000;

int64_t Guess::findSize(Value memref, int64_t dim) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  auto ofMixed = [&](OpFoldResult size) {
    auto value = dyn_cast<Value>(size);
    return value ? of(value) : getConstantIntValue(size).value_or(typicalSize);
  };
  Operation *op = memref.getDefiningOp();
  if (auto retyped = dyn_cast_or_null<memref::CastOp>(op);
      retyped && isa<MemRefType>(retyped.getSource().getType()))
    return findSize(retyped.getSource(), dim);
  if (auto alloc = dyn_cast_or_null<memref::AllocOp>(op))
    return of(alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)]);
  if (auto reshaped = dyn_cast_or_null<memref::ReinterpretCastOp>(op))
    return ofMixed(reshaped.getMixedSizes()[dim]);
  if (auto subview = dyn_cast_or_null<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    for (auto [outer, size] : llvm::enumerate(subview.getMixedSizes()))
      if (!dropped[outer] && dim-- == 0)
        return ofMixed(size);
  }
  // A vector may hold a flattened cube.
  return type.getRank() == 1 ? typicalSize * typicalSize * typicalSize
                             : typicalSize;
}

Attribute Guess::fold(OpResult result) {
  Operation *op = result.getOwner();
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    int64_t index = dim.getConstantIndex().value_or(-1);
    return type && index >= 0 && index < type.getRank()
               ? IntegerAttr::get(result.getType(),
                                  findSize(dim.getSource(), index))
               : nullptr;
  }
  if (!isa_and_nonnull<arith::ArithDialect>(op->getDialect()))
    return nullptr;
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(evaluate(operand)))
      return nullptr;
  // A fold may change its op.
  OwningOpRef<Operation *> twin = op->clone();
  SmallVector<OpFoldResult> folded;
  if (failed(twin.get()->fold(operands, folded)) || folded.empty())
    return nullptr;
  OpFoldResult mine = folded[result.getResultNumber()];
  return isa<Attribute>(mine) ? cast<Attribute>(mine)
                              : evaluate(cast<Value>(mine));
}

Attribute Guess::evaluate(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto result = dyn_cast<OpResult>(value);
  Attribute number = result ? fold(result) : nullptr;
  if (!isa_and_nonnull<IntegerAttr>(number) && value.getType().isIntOrIndex())
    number = IntegerAttr::get(
        value.getType(), APInt(getLaneWidth(value.getType()),
                               value.getType().isInteger(1) ? 1 : typicalSize,
                               /*isSigned=*/false, /*implicitTrunc=*/true));
  return known[value] = number;
}

int64_t Guess::of(Value value) {
  return cast<IntegerAttr>(evaluate(value)).getValue().getSExtValue();
}
