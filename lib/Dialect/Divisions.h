//===- Divisions.h - Integer divisions that may be undefined ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_DIVISIONS_H
#define OFFLOAD_LIB_DIALECT_DIVISIONS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// An integer division or remainder that a CPU could trap on. Upstream calls
/// some of these pure.
bool mayTrap(Operation *op);

/// Whether the op may run where the program would not have run it.
inline bool canSpeculate(Operation *op) { return isPure(op) && !mayTrap(op); }

/// Whether a division does trap, for each lane if it has lanes.
Value emitTraps(Emitter &emit, Operation *op);

/// Has `op` divide by 1 where it would trap. Any other op is left alone.
void guardDivisor(Operation *op);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_DIVISIONS_H
