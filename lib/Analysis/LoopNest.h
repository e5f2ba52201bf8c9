//===- LoopNest.h - Which loops of a nest are parallel ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_LOOPNEST_H
#define OFFLOAD_LIB_ANALYSIS_LOOPNEST_H

#include "Analysis/Accesses.h"
#include "Analysis/Magnitudes.h"
#include "Dialect/Marks.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// The dependences in a nest of `scf.for`, given that a buffer which it writes
/// overlaps no other that it uses, and that the values in `small` are so.
class LoopNest {
public:
  explicit LoopNest(scf::ForOp root);
  LoopNest(const LoopNest &) = delete;

  /// A memref from outside the nest.
  struct Buffer {
    enum Use : uint8_t { Read, Written, Atomic, Reduced, Keyed };
    Use use = Read;
    /// Whether the order of its atomics may show in the results.
    bool showsOrder = false;
    /// Those that go through no view of it.
    SmallVector<Access, 2> accesses;
    arith::AtomicRMWKind combiner = arith::AtomicRMWKind::assign;
  };

  bool isInvariant(Value value) const {
    return !root->isAncestor(value.getParentRegion()->getParentOp());
  }

  scf::ForOp root;
  llvm::MapVector<Value, Buffer> buffers;
  /// The other values from outside.
  SmallVector<Value> scalars;
  /// The loops from the root on, while each has no effect but the next.
  SmallVector<scf::ForOp> band;
  /// Those of the band in which two iterations never touch the same element,
  /// whatever the other loops do. Any of them can move to the outside.
  SmallVector<scf::ForOp> parallel;
  /// Why the root is not among them.
  std::string obstacle;
  SmallValues small;

private:
  bool classify(Value memref, Buffer &buffer);
  bool isReduction(Buffer &buffer) const;
  bool mayConflict(const Access &a, const Access &b, scf::ForOp loop);
  Value findCarrier(scf::ForOp loop);
  void findParallel();
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LOOPNEST_H
