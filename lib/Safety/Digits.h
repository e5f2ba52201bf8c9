//===- Digits.h - Indices whose terms act as digits -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_DIGITS_H
#define OFFLOAD_LIB_SAFETY_DIGITS_H

#include "Safety/Premises.h"

namespace mlir::offload {

/// An index as a sum of multiples of atoms that are not pinned, and the rest.
struct Form {
  std::map<unsigned, ModularSum> factors;
  ModularSum rest;
};

/// Takes the indices of two accesses, as in `i * m + j`. Returns a condition
/// for the launch, under which they are equal only if each of `pins` is the
/// same in both. Returns null if there is none worth testing.
Value compareDigits(const Form &x, const Form &y, ArrayRef<Operation *> ops,
                    Polynomials &algebra, Premises &premises,
                    SmallVectorImpl<Value> &pins);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_DIGITS_H
