//===- Scratch.h - Where a launch keeps partial results ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_SCRATCH_H
#define OFFLOAD_LIB_SCHEDULE_SCRATCH_H

#include "Analysis/Combiners.h"
#include "Dialect/Marks.h"

#include <map>

namespace mlir::offload {

/// The CPU cuts a launch into at most this many ranges of threads.
constexpr int64_t maxCpuRanges = 256;

/// The threads in a block whose threads have tables.
constexpr int64_t tableThreads = 128;

/// Lays out a launch's scratch memory, alike on the host and in the kernel. A
/// *worker* is a block, or a range of a CPU's threads. It has one partial
/// result for each key of each reduction. In a block, each thread first fills a
/// *table* of its own.
class Scratch {
public:
  /// `arguments` has one for each parameter, and `threads` are the launch's.
  Scratch(Emitter &emit, KernelOp kernel, const Mapping &mapping,
          ValueRange arguments, ValueRange threads);
  /// For use in the kernel, which has blocks.
  static Scratch inKernel(Emitter &emit, KernelOp kernel);

  /// As many as are worth their tables; null if there are none.
  Value getMaxWorkers() const { return maxWorkers; }
  /// How many threads of a block have tables, and so take part.
  Value getTableThreads() const { return threadsWithTables; }
  /// The most keys whose tables a block keeps in workgroup memory.
  int64_t getNearKeys() const { return nearKeys; }
  /// False where a CPU had better use atomics.
  Value usesPartials(const Reduction &reduction) const;

  /// Comes before those below. Gives the bytes, with `reserved` at the start.
  Value layOut(Emitter &emit, Value workers, Value reserved);

  /// For each region, a buffer by worker and key.
  Values getPartials(Emitter &emit, const Reduction &reduction) const;
  /// The same by thread and key, for the tables that are not near.
  Values getTables(Emitter &emit, const Reduction &reduction) const;

private:
  struct Area {
    Value offset, rows;
  };
  struct Entry {
    Type element;
    bool isKeyed;
    Value keys, isUsed;
    Value pitch = {};
    Area partials = {}, tables = {};
  };
  Values view(Emitter &emit, const Reduction &reduction,
              Area Entry::*area) const;

  bool inBlocks;
  /// By the number of the parameter.
  std::map<unsigned, Entry> entries;
  Value maxWorkers, threadsWithTables;
  int64_t nearKeys = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_SCRATCH_H
