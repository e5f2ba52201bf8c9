//===- Interior.h - The threads away from every edge ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_INTERIOR_H
#define OFFLOAD_HOST_INTERIOR_H

#include "Analysis/Linear.h"
#include "Dialect/Copier.h"

namespace mlir::offload {

/// A box of threads whose tests for an edge all come out the same way, and the
/// kernel as they run it.
class Interior {
public:
  explicit Interior(KernelOp kernel);

  KernelOp getKernel() { return *inner; }
  /// Whether the kernel has such a test at all; whether one chooses a value, as
  /// a boundary rule does; and whether one is in a loop.
  bool hasTests = false, hasRules = false, hasLoops = false;

  /// How they come out, for the ops of the kernel that it was made from.
  DenseMap<Operation *, bool> outcomes;

  /// The first id and the end, along each axis; null where there is no limit.
  /// The box is empty unless `exists`.
  struct Box {
    std::array<Value, 3> first, end;
    Value exists;
  };
  /// `copier` copies the values of `getKernel`.
  Box emitBox(Emitter &emit, Copier &copier);

private:
  /// Says that `sign * id + rest` is not negative.
  struct Limit {
    unsigned axis;
    int64_t sign;
    Linear rest;
  };

  std::optional<Limit> findLimit(const Linear &sum);
  void findMargins(Operation *op);
  std::optional<bool> guessSign(const Linear &sum) const;
  std::optional<bool> decide(const Linear &sum);
  bool assumeAll(ArrayRef<Linear> sums);
  Value simplifyTest(Emitter &emit, arith::CmpIOp test);
  Value simplify(Operation *op);

  OwningOpRef<KernelOp> inner;
  SmallVector<Limit, 0> limits;
  /// These must be small, so that no sum wraps.
  SetVector<Value> sizes;
  /// The parameters that are taken to be far less than any size.
  DenseSet<Value> margins;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_INTERIOR_H
