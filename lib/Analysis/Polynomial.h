//===- Polynomial.h - Integer values as sums of products --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ANALYSIS_POLYNOMIAL_H
#define OFFLOAD_ANALYSIS_POLYNOMIAL_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// A sum of products of values, each read as signed.
struct Polynomial {
  struct Term {
    /// What is left of it after a division, if that is exact.
    std::optional<Term> divide(const Term &divisor) const;

    int64_t factor;
    /// One may appear several times.
    SmallVector<Value, 3> atoms;
  };

  Polynomial(int64_t constant = 0) : Polynomial(Term{constant, {}}) {}
  Polynomial(const Term &term);
  static Polynomial atom(Value value) { return Term{1, {value}}; }

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const {
    return *this + other * -1;
  }

  /// A quotient, and the terms that the divisor does not divide. If both are
  /// numbers, the constant's quotient is rounded down, or else to the nearest.
  std::pair<Polynomial, Polynomial> divide(const Term &divisor,
                                           bool toNearest = false) const;
  /// Puts what `replace` gives, if anything, for each atom of a term.
  Polynomial substitute(
      function_ref<std::optional<Polynomial>(Value, const Term &)> replace)
      const;
  /// The sum as an `index`. `lookup` gives each atom, if it is not at hand.
  Value emit(Emitter &emit, function_ref<Value(Value)> lookup = {}) const;

  SmallVector<Term, 2> terms;
  /// It has grown past what indices need, and means nothing.
  bool isTooLarge = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_ANALYSIS_POLYNOMIAL_H
