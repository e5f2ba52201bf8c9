//===- Values.h - Which types can cross to a device -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_VALUES_H
#define OFFLOAD_LIB_DIALECT_VALUES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::offload {

/// What every GPU allows: 48 KiB of static workgroup memory. A thread's own
/// memory must also fit a CPU thread's stack.
constexpr int64_t maxWorkgroupBytes = 48 << 10, maxPrivateBytes = 256 << 10;

/// The bits in a value that is passed by value, or nothing if it cannot be.
std::optional<int64_t> getPackedBits(Type type);

/// The distance between elements of such a type in memory.
int64_t getElementBytes(Type type);

/// The bytes of a buffer of static shape with no gaps.
inline int64_t getBufferBytes(MemRefType type) {
  return type.getNumElements() * getElementBytes(type.getElementType());
}

/// Whether `arith.constant` or `complex.constant` makes this type of `value`.
bool isConstantOf(Attribute value, Type type);

/// Checks that a buffer of this type can be moved to a device.
LogicalResult verifyBuffer(MemRefType type,
                           function_ref<InFlightDiagnostic()> emitError);

/// The same question, without a report.
bool isTransferable(MemRefType type);

/// Whether `actual` has every static size and stride that `formal` has.
bool isAtLeastAsStatic(MemRefType actual, MemRefType formal);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_VALUES_H
