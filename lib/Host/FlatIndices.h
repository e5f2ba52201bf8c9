//===- FlatIndices.h - Arithmetic on ids that stand for rows and columns -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_FLATINDICES_H
#define OFFLOAD_HOST_FLATINDICES_H

#include "Analysis/Polynomial.h"

namespace mlir::offload {

/// Simplifies the arithmetic of a checked kernel as its x axis is split into
/// several. That relies on conditions for the host to test.
class FlatIndices {
public:
  /// The kernel knows a thread only by `id`, which is less than `count`. Both
  /// are at its start. They are null if the launch has several axes already.
  FlatIndices(KernelOp kernel, Value id, Value count);

  /// Splits the last axis if the kernel divides it. Gives whether it has.
  bool split();

  Polynomial of(Value value);
  bool isInvariant(Value atom) const { return invariants.contains(atom); }
  /// Whether all that has been done holds. `lookup` gives the host's value of
  /// an invariant.
  Value emitHolds(Emitter &emit, function_ref<Value(Value)> lookup);

  /// The extent of each axis but the last, which `count` then gives.
  SmallVector<Polynomial::Term, 2> extents;

private:
  using Term = Polynomial::Term;

  void assumePositive(Value divisor, unsigned depth = 0);
  Polynomial compute(Value value);
  std::optional<Polynomial> findLimit(Value atom);
  bool requireFit(const Polynomial &sum, Type type);
  bool isNotNegative(const Polynomial &sum);
  bool isBelow(const Polynomial &sum, const Term &limit);
  Value simplifyTest(Emitter &emit, arith::CmpIOp test);
  Value simplifyDivision(Emitter &emit, Operation *op);
  void simplifyAll();

  KernelOp kernel;
  SmallVector<Value, 3> ids;
  Value count;
  DenseSet<Value> invariants;
  SetVector<Value> positives;
  DenseMap<Value, Polynomial> sums;
  /// Bounds on absolute values, and the widths that must hold them.
  SmallVector<std::pair<Polynomial, unsigned>, 0> fits;
  /// The least number by which the kernel divides the last axis.
  std::optional<Term> divisor;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_FLATINDICES_H
