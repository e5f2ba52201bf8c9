//===- Bits.cpp - A scalar as one integer ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Bits.h"

#include "Dialect/Values.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::offload;

/// The type of each of the parts of a complex number or a vector, and how many.
static std::pair<Type, int64_t> getParts(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return {complex.getElementType(), 2};
  auto vector = cast<VectorType>(type);
  return {vector.getElementType(), vector.getNumElements()};
}

Value offload::toBits(Emitter &emit, Value value) {
  Type type = value.getType(),
       integer = emit.getIntegerType(*getPackedBits(type));
  if (type.isSignlessIntOrIndex())
    return emit.convert(value, integer);
  if (isa<IntegerType>(type))
    return UnrealizedConversionCastOp::create(emit, integer, value)
        .getResult(0);
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(emit, integer, value);
  SmallVector<Value> parts;
  if (isa<ComplexType>(type))
    parts = {complex::ReOp::create(emit, value),
             complex::ImOp::create(emit, value)};
  else
    parts = vector::ToElementsOp::create(emit, value).getResults();
  Value bits = emit.constant(integer, 0);
  for (auto [index, part] : llvm::enumerate(parts)) {
    Value shift =
        emit.constant(integer, int64_t(index) * *getPackedBits(part.getType()));
    Value wide = emit.convert(toBits(emit, part), integer, /*isSigned=*/false);
    bits = emit.either(bits, emit.createOrFold<arith::ShLIOp>(wide, shift));
  }
  return bits;
}

Value offload::fromBits(Emitter &emit, Type type, Value bits) {
  if (type.isSignlessIntOrIndex())
    return emit.convert(bits, type);
  if (isa<IntegerType>(type))
    return UnrealizedConversionCastOp::create(emit, type, bits).getResult(0);
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(emit, type, bits);
  auto [partType, count] = getParts(type);
  int64_t width = *getPackedBits(partType);
  SmallVector<Value> parts;
  for (int64_t i = 0; i < count; ++i) {
    Value shifted = emit.createOrFold<arith::ShRUIOp>(
        bits, emit.constant(bits.getType(), i * width));
    parts.push_back(fromBits(
        emit, partType, emit.convert(shifted, emit.getIntegerType(width))));
  }
  if (isa<ComplexType>(type))
    return complex::CreateOp::create(emit, type, parts[0], parts[1]);
  return vector::FromElementsOp::create(emit, type, parts);
}
