//===- RunPair.h - Constraints on two runs of one body ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_RUNPAIR_H
#define OFFLOAD_LIB_ANALYSIS_RUNPAIR_H

#include "Analysis/Facts.h"
#include "Analysis/IntegerSystem.h"
#include "Analysis/Magnitudes.h"

namespace mlir::offload {

/// Relates the values of two threads or iterations, numbered 0 and 1. A sum
/// that may wrap is modelled with its wrap.
class RunPair {
public:
  using Expr = IntegerSystem::Expr;

  /// `isShared` says whether a value is the same in both. With `small`, it may
  /// add bounds there rather than model a wrap.
  explicit RunPair(function_ref<bool(Value)> isShared,
                   SmallValues *small = nullptr)
      : isShared(isShared), small(small) {}
  virtual ~RunPair() = default;

  /// What the machine computes for a sum in arithmetic of this width.
  Expr evaluate(const Linear &sum, unsigned width, unsigned run);
  Expr evaluate(Value value, unsigned run);
  /// The same for a value that is an index of an access that touches memory.
  Expr evaluateIndex(Value index, unsigned run);

  bool isAtLeast(const Expr &expr, const Expr &least) const;
  void assume(const Fact &fact, unsigned run);

  IntegerSystem system;

protected:
  /// For atoms that a subclass has its own variables for.
  virtual std::optional<Expr> lookup(Value /*atom*/, unsigned /*run*/) {
    return std::nullopt;
  }

private:
  using Key = std::pair<Value, unsigned>;
  Key getKey(Value value, unsigned run) const {
    return {value, isShared(value) ? 2 : run};
  }

  bool ensure(function_ref<bool(Magnitudes &)> holds) {
    return small ? small->ensure(holds) : holds(magnitudes);
  }
  Expr translate(const Linear &sum, unsigned run);
  Expr translate(Value atom, unsigned run);
  void explain(Value atom, const Expr &variable, unsigned run);

  function_ref<bool(Value)> isShared;
  SmallValues *small;
  Magnitudes magnitudes;
  DenseMap<Key, Expr> atoms, values;
  unsigned numWraps = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_RUNPAIR_H
