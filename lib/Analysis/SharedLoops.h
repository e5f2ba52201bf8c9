//===- SharedLoops.h - Loops whose iterations may run at once ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ANALYSIS_SHAREDLOOPS_H
#define OFFLOAD_ANALYSIS_SHAREDLOOPS_H

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Linear.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// A loop of a lowered kernel whose iterations may run in any order, or at
/// once: they write different elements, and carry only reductions. Or else what
/// they carry goes through a short *chain* of pure ops, which alone keeps its
/// order.
class SharedLoop {
public:
  static std::optional<SharedLoop> match(scf::ForOp loop);

  /// How a carried value is reduced: by `combine` if there is one.
  struct Total {
    arith::AtomicRMWKind kind = arith::AtomicRMWKind::addi;
    CombineOp combine = {};
  };

  /// An index that no two iterations share: `factor` times the counter, plus
  /// `rest`, in one dimension of one view.
  struct Key {
    Value view;
    size_t dimension;
    int64_t factor;
    Linear rest;
    bool operator==(const Key &other) const {
      return view == other.view && dimension == other.dimension &&
             factor == other.factor && rest == other.rest;
    }
  };

  /// The key that all its accesses to the buffer have, if there is one.
  std::optional<Key> findKey(Value buffer) const;
  /// Whether the access moves to the next index of this dimension from one
  /// iteration to the next, and in no other way.
  bool sweeps(const Access &access, size_t dimension) const;
  bool sweepsRow(const Access &access) const {
    return !access.indices.empty() && sweeps(access, access.indices.size() - 1);
  }

  mutable scf::ForOp loop;
  /// One for each result, unless there is a chain.
  SmallVector<Total> totals;
  /// The chain's ops in order, and what they take from the rest of an
  /// iteration.
  SetVector<Operation *> chain;
  SetVector<Value> terms;
  /// Which values differ between iterations.
  Divergence divergence;
  std::vector<Access> accesses;

private:
  explicit SharedLoop(scf::ForOp loop)
      : loop(loop), divergence(Divergence::alongLoop(loop)) {}
  bool findChain();
};

/// Whether the op, or one within it, writes more than a thread's own memory.
bool writesShared(Operation *op);

} // namespace mlir::offload

#endif // OFFLOAD_ANALYSIS_SHAREDLOOPS_H
