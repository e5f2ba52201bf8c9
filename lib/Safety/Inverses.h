//===- Inverses.h - What the pinned atoms give back -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SAFETY_INVERSES_H
#define OFFLOAD_SAFETY_INVERSES_H

#include "Safety/Premises.h"

namespace mlir::offload {

/// An id that a quotient and remainders among `known` determine, if the launch
/// meets the condition.
struct Recovered {
  Value id, condition;
};
SmallVector<Recovered> recoverIds(ArrayRef<Value> known,
                                  ArrayRef<Operation *> ops,
                                  Polynomials &algebra, Premises &premises);

/// If the atom is `x ^ mask` for a mask that `isSame` accepts, gives `x`.
Value undoXor(Value atom, function_ref<bool(Value)> isSame);

} // namespace mlir::offload

#endif // OFFLOAD_SAFETY_INVERSES_H
