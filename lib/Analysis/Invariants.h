//===- Invariants.h - Values that all threads share -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ANALYSIS_INVARIANTS_H
#define OFFLOAD_ANALYSIS_INVARIANTS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Whether the value follows from the kernel's parameters and the launch's size
/// alone, by ops that may run anywhere.
bool isInvariant(Value value);
/// Computes such a value again at the emitter's position.
Value copyInvariant(Emitter &emit, Value value);

} // namespace mlir::offload

#endif // OFFLOAD_ANALYSIS_INVARIANTS_H
