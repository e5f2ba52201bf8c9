//===- Formats.h - What the format of a gpu.printf asks for -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_FORMATS_H
#define OFFLOAD_LIB_ANALYSIS_FORMATS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::offload {

/// The type that the format reads for each operand: i32, i64 or f64. Reports an
/// error if it would follow a pointer, or read what the op does not pass.
FailureOr<SmallVector<Type>> getFormatTypes(gpu::PrintfOp op);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_FORMATS_H
