//===- NestLaunch.h - A parallel nest as a kernel and a launch --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_IMPORT_LOOPS_NESTLAUNCH_H
#define OFFLOAD_LIB_IMPORT_LOOPS_NESTLAUNCH_H

#include "Analysis/LoopNest.h"
#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Gives each iteration of a nest's parallel loops to a thread, and infers the
/// strategy of each buffer that it writes.
class NestLaunch {
public:
  /// The nest is in `scratch`, before which go the values that the host needs.
  /// If `isWhole`, a loop from 0 is known to cover each dimension it indexes.
  NestLaunch(scf::ForOp root, Operation *scratch, bool isWhole);

  /// Replaces the nest with a launch, and adds the kernel next to `function`.
  KernelOp outline(Operation *function, SymbolTable &symbols);

  bool writesAny() const { return !outputs.empty(); }
  /// The strategies, for a remark.
  std::string describe() const;

  /// A parallel loop, as `count` values from `first` in steps of `step`. A null
  /// `first` stands for the loop's own start.
  struct Axis {
    scf::ForOp loop;
    Value first, count, step;
    /// Whether the loop's own bounds vary, so that some of these are skipped.
    bool isRagged;
  };

  LoopNest nest;
  /// The outermost first. Empty if nothing is parallel.
  SmallVector<Axis> axes;
  /// How many threads there are, and about how many iterations in all.
  Value threads, work;
  /// Whether each region lies within its buffer.
  Value fits;
  /// Whether values are as small as the proofs, and these counts, take them to
  /// be.
  Value isSmall;

private:
  /// The part of a buffer that the threads write, in one dimension.
  struct Slice {
    enum Kind : uint8_t { PerThread, Fixed, Whole } kind;
    Value offset, size, stride;
  };
  struct Output {
    StrategyAttrInterface strategy;
    /// Empty if the kernel gets the whole buffer, with its own indices.
    SmallVector<Slice> slices;
    /// Whether the slices are the whole buffer.
    bool covers = false;
  };

  Value emitExtreme(Value value, bool greatest);
  Value emitInvariantPart(const Linear &sum);
  Value emitStripLength(scf::ForOp loop);
  Value emitWork(Block &block);
  void findAxes();
  std::optional<Linear> findCommonIndex(const LoopNest::Buffer &buffer,
                                        unsigned dim) const;
  const Axis *findAxis(const Linear &index) const;
  Output partition(Value memref, const LoopNest::Buffer &buffer);
  Output sliceOwned(Value memref, const LoopNest::Buffer &buffer);
  Value emitRegion(Emitter &here, Value memref, const Output &output) const;
  void emitBody(Emitter &inner, IRMapping &mapping);

  Emitter emit;
  Operation *scratch;
  bool isWhole;
  llvm::MapVector<Value, Output> outputs;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_IMPORT_LOOPS_NESTLAUNCH_H
