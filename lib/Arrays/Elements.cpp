//===- Elements.cpp - Reading and writing an array op's buffers -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arrays/Elements.h"

#include "Analysis/Kernels.h"
#include "Dialect/Bits.h"
#include "Dialect/Tiles.h"
#include "Dialect/Values.h"

#include "Dialect/Collapse.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::offload;

SmallVector<Type> offload::getElementTypes(ValueRange buffers) {
  return llvm::map_to_vector(buffers.getTypes(), [](Type type) {
    return getBufferType(type).getElementType();
  });
}

Type offload::getJoinedType(MLIRContext *context, TypeRange parts) {
  if (parts.size() == 1 && parts[0].isSignlessIntOrFloat())
    return parts[0];
  uint64_t bits = 0;
  for (Type part : parts)
    bits += *getPackedBits(part);
  return IntegerType::get(context, llvm::alignTo(std::max(bits, 1UL), 32));
}

Value offload::joinParts(Emitter &emit, ValueRange parts) {
  Type type = getJoinedType(emit.getContext(), parts);
  if (parts[0].getType() == type && parts.size() == 1)
    return parts[0];
  Value joined = emit.constant(type, 0);
  int64_t shift = 0;
  for (Value part : parts) {
    Value wide = emit.convert(toBits(emit, part), type, /*isSigned=*/false);
    joined = emit.either(joined, emit.createOrFold<arith::ShLIOp>(
                                     wide, emit.constant(type, shift)));
    shift += *getPackedBits(part.getType());
  }
  return joined;
}

Values offload::splitParts(Emitter &emit, Value joined, TypeRange parts) {
  if (parts[0] == joined.getType() && parts.size() == 1)
    return {joined};
  Values values;
  int64_t shift = 0;
  for (Type part : parts) {
    int64_t bits = *getPackedBits(part);
    Value rest = emit.createOrFold<arith::ShRUIOp>(
        joined, emit.constant(joined.getType(), shift));
    values.push_back(
        fromBits(emit, part, emit.convert(rest, emit.getIntegerType(bits))));
    shift += bits;
  }
  return values;
}

Value offload::convertNumber(Emitter &emit, Value value, Type to,
                             bool isUnsigned) {
  Type from = value.getType();
  if (from == to)
    return value;
  isUnsigned |= from.isInteger(1);
  if (!isa<FloatType>(to))
    return emit.convert(value, to, !isUnsigned);
  if (from.isIndex())
    value = emit.convert(value, emit.getI64Type());
  // Neither of two floats of one width holds the other.
  if (isa<FloatType>(from) && getPackedBits(from) == getPackedBits(to))
    value = arith::ExtFOp::create(emit, emit.getF32Type(), value);
  return convertScalarToDtype(emit, emit.getLoc(), value, to, isUnsigned);
}

/// Sets the indices of `dims` to those of the element with that number.
static void delinearize(Emitter &emit, Value number, Value buffer,
                        ArrayRef<int64_t> dims, Values &indices) {
  for (int64_t dim : llvm::reverse(dims)) {
    Value size = emit.max(emit.dim(buffer, dim), 1);
    indices[dim] = dim == dims.front() ? number : emit.rem(number, size);
    if (dim != dims.front())
      number = emit.div(number, size);
  }
}

/// It may replace the buffer by a flat view, which needs no division.
static Values emitIndices(Emitter &emit, Value &buffer, Place place) {
  auto type = cast<MemRefType>(buffer.getType());
  int64_t rank = type.getRank();
  if (rank < 2)
    return Values(rank, place.numbers.back());
  auto dims = llvm::to_vector(llvm::seq(rank));
  bool hasRow = place.axis && place.numbers.size() == 2;
  if (type.getLayout().isIdentity() && !hasRow &&
      place.axis.value_or(rank - 1) == rank - 1) {
    buffer = emitCollapse(emit, buffer,
                          ReassociationIndices(dims.begin(), dims.end()));
    return {place.numbers.back()};
  }
  if (place.axis) {
    llvm::erase(dims, *place.axis);
    dims.push_back(*place.axis);
  }
  Values indices(rank);
  if (hasRow)
    indices[dims.pop_back_val()] = place.numbers[1];
  delinearize(emit, hasRow ? place.numbers[0] : place.numbers.back(), buffer,
              dims, indices);
  return indices;
}

/// Has `emit` go on inside a view of the region, and gives the view's memref.
static Value openView(Emitter &emit, ViewOp view) {
  auto region = cast<RegionType>(view.getSources()[0].getType());
  return emit
      .createBlock(&view.getThenRegion(), {}, getViewType(region),
                   emit.getLoc())
      ->getArgument(0);
}

Value offload::loadElement(Emitter &emit, Value buffer, Place place) {
  if (isa<MemRefType>(buffer.getType())) {
    Values indices = emitIndices(emit, buffer, place);
    return emit.load(buffer, indices);
  }
  Type element = getElementTypes(buffer)[0];
  auto view = ViewOp::create(emit, element, buffer);
  OpBuilder::InsertionGuard guard(emit);
  YieldOp::create(emit, loadElement(emit, openView(emit, view), place));
  emit.createBlock(&view.getElseRegion());
  YieldOp::create(emit, Value(ub::PoisonOp::create(emit, element)));
  return view.getResult(0);
}

void offload::storeElement(Emitter &emit, Value value, Value region,
                           Place place) {
  auto view = ViewOp::create(emit, TypeRange(), region);
  OpBuilder::InsertionGuard guard(emit);
  Value buffer = openView(emit, view);
  Values indices = emitIndices(emit, buffer, place);
  emit.store(value, buffer, indices);
  YieldOp::create(emit);
}
