//===- Residues.h - The spellings of a remainder ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_RESIDUES_H
#define OFFLOAD_LIB_ANALYSIS_RESIDUES_H

#include "mlir/IR/Value.h"

namespace mlir::offload {

/// A value that is congruent to `dividend`, if `modulus` is positive. Unless it
/// is `Truncated`, it then lies in [0, modulus).
struct Residue {
  enum Kind : uint8_t { Floored, Truncated, Unsigned, Masked };
  Kind kind;
  /// For `Masked`, the modulus is one more than this.
  Value dividend, modulus;
};

/// `arith` has no op for a floored remainder, so this knows two idioms.
std::optional<Residue> matchResidue(Value value);

/// A value that is `dividend / divisor`, if the first is not negative and the
/// second is positive.
struct Quotient {
  Value dividend, divisor;
};

/// This sees through guards and corrections for the other cases.
std::optional<Quotient> matchQuotient(Value value);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_RESIDUES_H
