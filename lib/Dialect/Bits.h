//===- Bits.h - A scalar as one integer -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_BITS_H
#define OFFLOAD_LIB_DIALECT_BITS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// A scalar's bits as one integer, and back.
Value toBits(Emitter &emit, Value value);
Value fromBits(Emitter &emit, Type type, Value bits);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_BITS_H
