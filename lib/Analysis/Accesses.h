//===- Accesses.h - The ops that read and write memrefs ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_ACCESSES_H
#define OFFLOAD_LIB_ANALYSIS_ACCESSES_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// A load, a store or an atomic op, of one element or of a vector.
struct Access {
  Operation *op = nullptr;
  TypedValue<MemRefType> memref;
  SmallVector<Value> indices;
  /// How many elements it covers in each dimension, at most.
  SmallVector<int64_t> extents;
  /// The dimensions in which it stops at the buffer's end by itself.
  SmallVector<bool> clipped;
  /// For a vector with lanes that may be off, and lanes at their own offsets.
  Value mask, offsets;
  bool reads = false, writes = false;

  bool isAtomic() const { return reads && writes; }
};

/// Nothing if `op` is not such an access.
std::optional<Access> getAccess(Operation *op);

class Emitter;

/// The buffer under the casts, slices and transpositions that `memref` comes
/// from.
Value getWholeBuffer(Value memref);
/// The indices in that buffer of an element of `memref`.
SmallVector<Value> emitWholeIndices(Emitter &emit, Value memref,
                                    ValueRange indices);

/// Visits each use of `memref`, and of every value that may be a view of it.
/// `isApart` may know of values that are no views.
void forEachUseOfViews(Value memref, function_ref<void(OpOperand &)> visit,
                       function_ref<bool(Value)> isApart = {});

/// Whether a stride of 0 could make different indices of the view one element.
bool mayRepeatElements(Value memref);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_ACCESSES_H
