//===- Words.cpp - Values as the 64-bit words that cross to a device ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Words.h"

#include "Analysis/Kernels.h"
#include "Dialect/Values.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::offload;

static Value reinterpret(Emitter &emit, Type type, Value value) {
  return UnrealizedConversionCastOp::create(emit, type, value).getResult(0);
}

static Value toI64(Emitter &emit, Value value) {
  return emit.convert(value, emit.getI64Type());
}

/// The type that upstream's conversions give a memref's descriptor.
static LLVM::LLVMStructType getDescriptorType(MemRefType type) {
  MLIRContext *context = type.getContext();
  constexpr unsigned workgroup = 3;
  Type pointer = LLVM::LLVMPointerType::get(
      context,
      gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type) ? workgroup : 0);
  Type word = IntegerType::get(context, 64);
  SmallVector<Type> fields = {pointer, pointer, word};
  if (type.getRank())
    fields.append(2, LLVM::LLVMArrayType::get(word, type.getRank()));
  return LLVM::LLVMStructType::getLiteral(context, fields);
}

/// Adds a number of a memref's elements to an address.
static Value step(Emitter &emit, Value address, MemRefType type, Value count) {
  if (isZeroInteger(count))
    return address;
  Type element = LLVM::LLVMArrayType::get(
      emit.getI8Type(), getElementBytes(type.getElementType()));
  return LLVM::GEPOp::create(emit, address.getType(), element, address,
                             ValueRange(toI64(emit, count)));
}

Value offload::advance(Emitter &emit, Value address, Emitter::Operand bytes) {
  Value offset = bytes.value ? bytes.value : emit.index(bytes.number);
  return step(emit, address, MemRefType::get({}, emit.getI8Type()), offset);
}

Value offload::getAddress(Emitter &emit, Value memref, ValueRange indices) {
  // Upstream's cast to a static offset drops the true one.
  memref = stripCasts(memref);
  auto type = cast<MemRefType>(memref.getType());
  MemRefDescriptor descriptor(
      reinterpret(emit, getDescriptorType(type), memref));
  int64_t known = type.getStridesAndOffset().second;
  Value offset = ShapedType::isStatic(known)
                     ? emit.index(known)
                     : emit.toIndex(descriptor.offset(emit, emit.getLoc()));
  for (auto [dim, index] : llvm::enumerate(indices))
    offset =
        emit.add(offset, emit.mul(index, emit.stride(memref, int64_t(dim))));
  return step(emit, descriptor.alignedPtr(emit, emit.getLoc()), type, offset);
}

Value offload::makeMemRef(Emitter &emit, MemRefType type, Value address,
                          ValueRange sizes, ValueRange strides) {
  Location loc = emit.getLoc();
  auto [knownStrides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  Value base = step(emit, address, type, emit.index(-offset));
  auto descriptor =
      MemRefDescriptor::poison(emit, loc, getDescriptorType(type));
  descriptor.setAllocatedPtr(emit, loc, base);
  descriptor.setAlignedPtr(emit, loc, base);
  descriptor.setConstantOffset(emit, loc, offset);
  auto choose = [&](int64_t known, Value given) {
    return toI64(emit, ShapedType::isStatic(known) ? emit.index(known) : given);
  };
  for (unsigned dim = 0; dim < type.getRank(); ++dim) {
    descriptor.setSize(emit, loc, dim,
                       choose(type.getDimSize(dim), sizes[dim]));
    descriptor.setStride(emit, loc, dim,
                         choose(knownStrides[dim], strides[dim]));
  }
  return reinterpret(emit, type, descriptor);
}

Value offload::makeMemRef(Emitter &emit, MemRefType type, Value address,
                          ValueRange sizes) {
  SmallVector<Value> strides(sizes.size(), emit.index(1));
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[dim - 2] = emit.mul(strides[dim - 1], emit.toIndex(sizes[dim - 1]));
  return makeMemRef(emit, type, address, sizes, strides);
}

SmallVector<Type> offload::getWordTypes(Type type) {
  Builder builder(type.getContext());
  if (isa<LLVM::LLVMPointerType>(type))
    return {type};
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return SmallVector<Type>(llvm::divideCeil(*getPackedBits(type), 64),
                             builder.getI64Type());
  SmallVector<Type> types(1 + 2 * memref.getRank(), builder.getI64Type());
  types[0] = getPointerType(builder);
  return types;
}

void offload::pack(Emitter &emit, Value value, SmallVectorImpl<Value> &words) {
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return words.push_back(value);
  if (auto memref = dyn_cast<MemRefType>(value.getType())) {
    words.push_back(getAddress(emit, value));
    for (Value size : emit.dims(value))
      words.push_back(toI64(emit, size));
    for (int64_t dim = 0; dim < memref.getRank(); ++dim)
      words.push_back(toI64(emit, emit.stride(value, dim)));
    return;
  }
  Value bits = toBits(emit, value);
  for (int64_t at = 0; at < *getPackedBits(value.getType()); at += 64)
    words.push_back(emit.convert(emit.createOrFold<arith::ShRUIOp>(
                                     bits, emit.constant(bits.getType(), at)),
                                 emit.getI64Type(), /*isSigned=*/false));
}

Value offload::unpack(Emitter &emit, Type type, ValueRange words) {
  if (isa<LLVM::LLVMPointerType>(type))
    return words[0];
  if (auto memref = dyn_cast<MemRefType>(type)) {
    ValueRange sizes = words.slice(1, memref.getRank());
    if (memref.getLayout().isIdentity())
      return makeMemRef(emit, memref, words[0], sizes);
    return makeMemRef(emit, memref, words[0], sizes,
                      words.take_back(memref.getRank()));
  }
  Type integer = emit.getIntegerType(*getPackedBits(type));
  Value bits = emit.constant(integer, 0);
  for (auto [index, word] : llvm::enumerate(words))
    bits =
        emit.either(bits, emit.createOrFold<arith::ShLIOp>(
                              emit.convert(word, integer, /*isSigned=*/false),
                              emit.constant(integer, 64 * int64_t(index))));
  return fromBits(emit, type, bits);
}
