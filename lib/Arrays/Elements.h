//===- Elements.h - Reading and writing an array op's buffers ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ARRAYS_ELEMENTS_H
#define OFFLOAD_LIB_ARRAYS_ELEMENTS_H

#include "Analysis/Combiners.h"

namespace mlir::offload {

/// Of memrefs or of regions.
SmallVector<Type> getElementTypes(ValueRange buffers);

/// One integer or float that holds a value of each type, so that a kernel need
/// not know how many there are.
Type getJoinedType(MLIRContext *context, TypeRange parts);
Value joinParts(Emitter &emit, ValueRange parts);
Values splitParts(Emitter &emit, Value joined, TypeRange parts);

/// To any integer or float from an integer, or to a float from another. An `i1`
/// is never negative.
Value convertNumber(Emitter &emit, Value value, Type to, bool isUnsigned);

/// An element of buffers whose rows run along `axis`, or else of their one row.
struct Place {
  /// Its number, counting row by row; or its row, and its place in the row.
  ValueRange numbers;
  std::optional<int64_t> axis;
};

/// The buffer is a memref or an `unsafe` region.
Value loadElement(Emitter &emit, Value buffer, Place place);
void storeElement(Emitter &emit, Value value, Value region, Place place);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ARRAYS_ELEMENTS_H
