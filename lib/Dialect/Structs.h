//===- Structs.h - Structs with the layout of C -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_STRUCTS_H
#define OFFLOAD_LIB_DIALECT_STRUCTS_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::offload {

/// Where C puts the numbers of an `!llvm.struct` or an `!llvm.array`.
struct StructLayout {
  struct Number {
    Type type;
    int64_t offset;
    /// As `llvm.extractvalue` takes it.
    SmallVector<int64_t, 2> position;
  };
  SmallVector<Number> numbers;
  int64_t bytes = 0, alignment = 1;
};

bool isAggregate(Type type);

/// Nothing for a struct that is packed, empty or over 4 KiB, or that holds
/// anything but integers and floats of 8 to 64 bits, arrays and structs.
std::optional<StructLayout> getStructLayout(Type type);

/// Lets a struct be the element of a memref, which upstream does not.
void allowStructElements(MLIRContext *context);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_STRUCTS_H
