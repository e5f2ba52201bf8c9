//===- Keys.h - The order of numbers in a sort ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// As in NumPy, the two zeros are equal, and so are all NaNs, which are greater
// than any other float.

#ifndef OFFLOAD_LIB_ARRAYS_KEYS_H
#define OFFLOAD_LIB_ARRAYS_KEYS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

struct KeyOrder {
  /// Whether `a` must come before `b`.
  Value emitLess(Emitter &emit, Value a, Value b) const;

  /// Whether the functions below take keys of this type.
  static bool hasRanks(Type key);
  /// An unsigned integer of 32 or 64 bits whose order is that of the keys.
  Value emitRank(Emitter &emit, Value key) const;
  /// A key whose rank has every bit that any rank has.
  Value emitLast(Emitter &emit, Type key) const;

  bool isUnsigned = false, descending = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ARRAYS_KEYS_H
