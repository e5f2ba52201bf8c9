//===- Bits.cpp - A scalar as one integer ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Bits.h"

#include "Dialect/Structs.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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
  Value bits = emit.constant(integer, 0);
  auto place = [&](Value part, int64_t offset) {
    Value wide = emit.convert(toBits(emit, part), integer, /*isSigned=*/false);
    bits = emit.either(bits, emit.createOrFold<arith::ShLIOp>(
                                 wide, emit.constant(integer, offset)));
  };
  SmallVector<Value> parts;
  if (std::optional<StructLayout> layout = getStructLayout(type))
    for (const StructLayout::Number &number : layout->numbers)
      place(LLVM::ExtractValueOp::create(emit, value, number.position),
            8 * number.offset);
  else if (isa<ComplexType>(type))
    parts = {complex::ReOp::create(emit, value),
             complex::ImOp::create(emit, value)};
  else
    parts = vector::ToElementsOp::create(emit, value).getResults();
  for (auto [index, part] : llvm::enumerate(parts))
    place(part, int64_t(index) * *getPackedBits(part.getType()));
  return bits;
}

Value offload::fromBits(Emitter &emit, Type type, Value bits) {
  if (type.isSignlessIntOrIndex())
    return emit.convert(bits, type);
  if (isa<IntegerType>(type))
    return UnrealizedConversionCastOp::create(emit, type, bits).getResult(0);
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(emit, type, bits);
  auto take = [&](Type part, int64_t offset) {
    Value shifted = emit.createOrFold<arith::ShRUIOp>(
        bits, emit.constant(bits.getType(), offset));
    return fromBits(
        emit, part,
        emit.convert(shifted, emit.getIntegerType(*getPackedBits(part))));
  };
  if (std::optional<StructLayout> layout = getStructLayout(type)) {
    Value whole = LLVM::ZeroOp::create(emit, type);
    for (const StructLayout::Number &number : layout->numbers)
      whole = LLVM::InsertValueOp::create(
          emit, whole, take(number.type, 8 * number.offset), number.position);
    return whole;
  }
  auto [partType, count] = getParts(type);
  SmallVector<Value> parts;
  for (int64_t i = 0; i < count; ++i)
    parts.push_back(take(partType, i * *getPackedBits(partType)));
  if (isa<ComplexType>(type))
    return complex::CreateOp::create(emit, type, parts[0], parts[1]);
  return vector::FromElementsOp::create(emit, type, parts);
}
