//===- Facts.h - Inequalities that ops and branches imply -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_FACTS_H
#define OFFLOAD_LIB_ANALYSIS_FACTS_H

#include "Analysis/Linear.h"

namespace mlir::offload {

/// Says that `sum >= 0`, provided that each of `given` is. Their terms are
/// values as the machine has them, so whoever takes one apart with `Linear::of`
/// must show that it has not wrapped.
struct Fact {
  Linear sum;
  SmallVector<Linear, 1> given = {};
};

/// What the op that defines an atom says about it. A loop's counter is taken
/// not to wrap, and a shift or a division to be defined, as `Transforms/
/// Arithmetic.h` arranges.
struct AtomFacts {
  SmallVector<Fact, 2> facts;
  /// If not empty, the atom equals one of these, if that fits its type.
  SmallVector<Value, 2> cases;
};
AtomFacts describeAtom(Value atom);

/// What holds when an atom takes the value of one of its cases.
SmallVector<Fact> describeChoice(Value atom, Value chosen);

/// What the branches around `op` say, in the threads that reach it.
/// No fact can say that a sum is not 0, so those go to `nonzero`.
SmallVector<Fact> describePathTo(Operation *op,
                                 SmallVectorImpl<Linear> *nonzero = nullptr);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_FACTS_H
