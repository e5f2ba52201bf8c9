//===- Linear.h - Integer values as sums ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_LINEAR_H
#define OFFLOAD_LIB_ANALYSIS_LINEAR_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// 64 for an `index`, and 0 for what is no integer.
unsigned getIntegerWidth(Type type);
inline unsigned getIntegerWidth(Value value) {
  return getIntegerWidth(value.getType());
}

/// The value of a constant of up to 64 bits, read as signed.
std::optional<int64_t> getSignedConstant(Value value);

/// A constant plus multiples of values, each read as signed. An *atom* is a
/// value that is not itself a sum.
struct Linear {
  Linear(int64_t constant = 0) : constant(constant) {}
  /// The value as it is, or its number if it is a constant.
  static Linear atom(Value value);

  /// Takes `value` apart. Arithmetic wraps, so the sum equals the value only
  /// modulo its width, unless the sum is known to fit that width.
  static Linear of(Value value);

  Linear operator+(const Linear &other) const;
  Linear operator*(int64_t factor) const;
  Linear operator-(const Linear &other) const { return *this + other * -1; }
  bool operator==(const Linear &other) const {
    Linear difference = *this - other;
    return difference.isConstant() && difference.constant == 0;
  }

  int64_t getFactor(Value atom) const;
  bool isAtom() const {
    return terms.size() == 1 && terms[0].second == 1 && !constant &&
           !overflowed;
  }
  bool isConstant() const { return terms.empty() && !overflowed; }

  /// Keeps a sum of 64-bit values well within 128 bits.
  static constexpr int64_t maxFactor = int64_t(1) << 36;

  int64_t constant;
  SmallVector<std::pair<Value, int64_t>, 4> terms;
  /// A factor grew too large to represent, so the sum means nothing.
  bool overflowed = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LINEAR_H
