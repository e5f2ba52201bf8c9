//===- Bounds.h - Bounds of a kernel's indices, for the host ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_BOUNDS_H
#define OFFLOAD_LIB_ANALYSIS_BOUNDS_H

#include "Analysis/Facts.h"
#include "Analysis/Magnitudes.h"
#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Bounds the values in a lowered kernel by what the host knows at a launch.
/// It removes one thread-dependent atom at a time, using the facts about it.
/// Conditions are built once, in a block of their own, and copied to each
/// launch.
class LaunchBounds {
public:
  explicit LaunchBounds(KernelOp kernel);

  /// Returns a condition under which the check passes in every thread. It is a
  /// constant if the launch does not matter: false if there is no such proof.
  Value prove(InBoundsOp check);

  /// For a check that every thread reaches, with an index whose extremes some
  /// thread attains.
  struct Extremes {
    /// Whether no thread fails; if one does, an index that it uses.
    Value passes, index, size;
  };
  std::optional<Extremes> findExtremes(InBoundsOp check, bool listsAreWhole);

  /// Copies the computation of `values`, for the operands of `launch`.
  SmallVector<Value> instantiate(ValueRange values, LaunchOp launch,
                                 Emitter &here);

  /// Builds in the block of conditions.
  Emitter &getEmitter() { return emit; }

private:
  using Bound = std::optional<Linear>;
  /// A fact, and its sum with the values taken apart.
  struct Premise {
    Fact fact;
    Linear sum;
  };

  bool isUniform(Value value);
  Value toHost(Value value);
  Value materialize(const Linear &sum);
  Value findPivot(const Linear &sum);
  AtomFacts getFacts(Value atom);
  Linear getExtent(unsigned id);
  Linear expand(const Linear &sum);
  void addPremises(SmallVectorImpl<Premise> &premises, ArrayRef<Fact> facts);

  Bound findLower(const Linear &goal);
  Bound eliminate(const Linear &goal, Value pivot, const Premise &premise);
  bool isRefuted(const Fact &fact);
  Bound eliminateByCases(const Linear &goal, Value pivot,
                         ArrayRef<Value> cases);
  Bound eliminateProduct(const Linear &goal, arith::MulIOp product);
  Bound when(Value condition, Bound bound);

  bool isNonNegative(const Linear &sum);
  Value proveNonNegative(const Linear &sum);
  Value proveFits(const Linear &sum, Type type);
  Value proveUnwrapped(const Linear &sum);

  KernelOp kernel;
  /// Its arguments: the launch's, its threads, its block, and then the least
  /// and greatest entry of each parameter that is a list.
  Region conditions;
  Emitter emit;
  Type wide;
  DenseMap<Value, unsigned> order;
  DenseMap<Value, bool> uniform;
  Magnitudes magnitudes;
  IRMapping onHost;
  SmallVector<Premise, 0> path;
  int budget = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_BOUNDS_H
