//===- TwoThreads.h - The constraints on two threads of a launch -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SAFETY_TWOTHREADS_H
#define OFFLOAD_SAFETY_TWOTHREADS_H

#include "Analysis/Accesses.h"
#include "Analysis/Polynomials.h"
#include "Analysis/RunPair.h"

namespace mlir::offload {

class TwoThreads : public RunPair {
public:
  using IsSame = function_ref<bool(Value)>;
  /// Each id lies below its limit.
  TwoThreads(KernelOp kernel, Polynomials &algebra, ArrayRef<int64_t> limits,
             IsSame isShared);

  /// If one thread's `x` is the other's `x ^ mask`, the same holds the other
  /// way round.
  void assumeSwaps(ArrayRef<Access> accesses, IsSame isSame);
  /// If `x & mask` is 0, then `(x + mask) & mask` is the mask.
  void assumeCarries(Operation *guarded, IsSame isSame);

  Expr ids[2][Partition::NumIds];

private:
  std::optional<Expr> lookup(Value atom, unsigned run) override;
  bool areEqual(const Expr &a, const Expr &b) const {
    return isAtLeast(a, b) && isAtLeast(b, a);
  }

  Polynomials &algebra;
};

} // namespace mlir::offload

#endif // OFFLOAD_SAFETY_TWOTHREADS_H
