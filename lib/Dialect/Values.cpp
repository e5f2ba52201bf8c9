//===- Values.cpp - Which types can cross to a device ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Values.h"

#include "Dialect/Structs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

std::optional<int64_t> offload::getPackedBits(Type type) {
  if (type.isIndex())
    return 64;
  // It has no form in memory, or in LLVM.
  if (type.isTF32())
    return std::nullopt;
  if (type.isIntOrFloat()) {
    unsigned width = type.getIntOrFloatBitWidth();
    return width ? std::optional<int64_t>(width) : std::nullopt;
  }
  if (auto complex = dyn_cast<ComplexType>(type)) {
    if (!isa<FloatType>(complex.getElementType()))
      return std::nullopt;
    return 2 * complex.getElementType().getIntOrFloatBitWidth();
  }
  if (std::optional<StructLayout> layout = getStructLayout(type))
    return 8 * layout->bytes;
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.isScalable())
    return std::nullopt;
  std::optional<int64_t> bits = getPackedBits(vector.getElementType());
  for (int64_t size : vector.getShape())
    if (bits)
      bits = llvm::checkedMul(*bits, size);
  return bits;
}

int64_t offload::getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  if (isAggregate(type))
    return *getPackedBits(type) / 8;
  auto vector = dyn_cast<VectorType>(type);
  // LLVM pads each row of a vector to a power of two, and a wide integer to 16.
  int64_t rows = vector && vector.getRank()
                     ? vector.getNumElements() / vector.getShape().back()
                     : 1;
  uint64_t bytes = llvm::divideCeil(*getPackedBits(type) / rows, 8);
  return rows * int64_t(vector || bytes <= 16 ? llvm::PowerOf2Ceil(bytes)
                                              : llvm::alignTo(bytes, 16));
}

bool offload::isConstantOf(Attribute value, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    auto parts = dyn_cast<ArrayAttr>(value);
    return parts && parts.size() == 2 &&
           llvm::all_of(parts, [&](Attribute part) {
             return isConstantOf(part, complex.getElementType());
           });
  }
  return arith::ConstantOp::isBuildableWith(value, type);
}

LogicalResult
offload::verifyBuffer(MemRefType type,
                      function_ref<InFlightDiagnostic()> emitError) {
  if (!getPackedBits(type.getElementType()))
    return emitError() << "elements of type " << type.getElementType()
                       << " cannot be moved to a device";
  if (type.getMemorySpace())
    return emitError() << type << " must be in the default memory space";
  if (!type.isStrided())
    return emitError() << type << " must have a strided layout";
  return success();
}

bool offload::isTransferable(MemRefType type) {
  return succeeded(verifyBuffer(type, [] { return InFlightDiagnostic(); }));
}

bool offload::isAtLeastAsStatic(MemRefType actual, MemRefType formal) {
  if (actual.getElementType() != formal.getElementType() ||
      actual.getRank() != formal.getRank() || !actual.isStrided() ||
      !formal.isStrided() || actual.getMemorySpace() != formal.getMemorySpace())
    return false;
  auto refines = [](ArrayRef<int64_t> have, ArrayRef<int64_t> want) {
    return llvm::all_of_zip(have, want, [](int64_t a, int64_t b) {
      return a == b || ShapedType::isDynamic(b);
    });
  };
  if (!refines(actual.getShape(), formal.getShape()))
    return false;
  // The identity layout also promises that rows have no gaps between them,
  // which its dynamic strides do not say.
  if (formal.getLayout().isIdentity()) {
    if (actual.getLayout().isIdentity())
      return true;
    auto dense = MemRefType::get(actual.getShape(), actual.getElementType());
    SmallVector<int64_t> strides = dense.getStridesAndOffset().first;
    return ShapedType::isStaticShape(strides) &&
           strides == actual.getStridesAndOffset().first;
  }
  return refines(actual.getStridesAndOffset().first,
                 formal.getStridesAndOffset().first);
}
