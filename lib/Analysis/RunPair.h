//===- RunPair.h - Constraints on two runs of one body ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_RUNPAIR_H
#define OFFLOAD_LIB_ANALYSIS_RUNPAIR_H

#include "Analysis/IntegerSystem.h"
#include "Analysis/Linear.h"

namespace mlir::offload {

/// Relates the values of two threads or iterations, numbered 0 and 1.
class RunPair {
public:
  using Expr = IntegerSystem::Expr;

  /// `isShared` says whether a value is the same in both.
  explicit RunPair(function_ref<bool(Value)> isShared) : isShared(isShared) {}
  virtual ~RunPair() = default;

  Expr translate(const Linear &sum, unsigned run);
  bool isAtLeast(const Expr &expr, int64_t least) const;
  void assume(const Fact &fact, unsigned run);

  IntegerSystem system;

protected:
  /// For atoms that a subclass has its own variables for.
  virtual std::optional<Expr> lookup(Value /*atom*/, unsigned /*run*/) {
    return std::nullopt;
  }

private:
  Expr translate(Value atom, unsigned run);
  void explain(Value atom, const Expr &variable, unsigned run);

  function_ref<bool(Value)> isShared;
  DenseMap<std::pair<Value, unsigned>, Expr> atoms;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_RUNPAIR_H
