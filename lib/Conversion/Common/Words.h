//===- Words.h - Values as the 64-bit words that cross to a device -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_WORDS_H
#define OFFLOAD_LIB_CONVERSION_COMMON_WORDS_H

#include "Dialect/Bits.h"
#include "Dialect/Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

namespace mlir::offload {

/// Each is `i64`, or `!llvm.ptr` for an address.
SmallVector<Type> getWordTypes(Type type);
void pack(Emitter &emit, Value value, SmallVectorImpl<Value> &words);
Value unpack(Emitter &emit, Type type, ValueRange words);

/// The address of a memref's first element, or of the one at `indices`.
Value getAddress(Emitter &emit, Value memref, ValueRange indices = {});
/// A memref whose first element is at `address`.
Value makeMemRef(Emitter &emit, MemRefType type, Value address,
                 ValueRange sizes, ValueRange strides);
/// The same, with no gaps.
Value makeMemRef(Emitter &emit, MemRefType type, Value address,
                 ValueRange sizes);

/// Adds a number of bytes to an address.
Value advance(Emitter &emit, Value address, Emitter::Operand bytes);

inline Type getPointerType(Builder &builder) {
  return LLVM::LLVMPointerType::get(builder.getContext());
}

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_WORDS_H
