//===- Linear.h - Integer values as sums, and facts about them --*- C++ -*-===//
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

/// A constant plus multiples of *atoms*: values that are not themselves sums.
struct Linear {
  Linear(int64_t constant = 0) : constant(constant) {}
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
  bool isConstant() const { return terms.empty() && !overflowed; }

  int64_t constant;
  SmallVector<std::pair<Value, int64_t>, 4> terms;
  /// A factor grew too large to represent, so the sum means nothing.
  bool overflowed = false;
};

/// Says that `sum >= 0`, provided that each of `exact` equals its `Linear::of`
/// and that each of `nonNegative` is.
struct Fact {
  Linear sum;
  SmallVector<Value, 2> exact = {};
  SmallVector<Value, 1> nonNegative = {};
};

/// What the op that defines an atom says about it.
struct AtomFacts {
  SmallVector<Fact, 2> facts;
  /// If not empty, the atom equals one of these.
  SmallVector<Value, 2> cases;
};
AtomFacts describeAtom(Value atom);

/// What holds when an atom takes the value of one of its cases.
SmallVector<Fact> describeChoice(Value atom, Value chosen);

/// What the branches around `op` say, in the threads that reach it.
SmallVector<Fact> describePathTo(Operation *op);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LINEAR_H
