//===- Jammer.h - Running several threads as one ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_JAMMER_H
#define OFFLOAD_LIB_SCHEDULE_JAMMER_H

#include "Analysis/Divergence.h"
#include "Schedule/Step.h"

namespace mlir::offload {

/// The id of the first of the items that the step gives this thread.
inline Value emitFirstItem(Emitter &emit, Value thread, CoarsenAttr step) {
  int64_t apart = step.getApart();
  return emit.add(emit.mul(emit.div(thread, apart), apart * step.getItems()),
                  emit.rem(thread, apart));
}

/// Emits a kernel's body for several threads op by op, so that their accesses
/// are neighbours and what they share is computed once. Threads have no races,
/// so any interleaving is right.
class Jammer {
public:
  /// `ids` has three for each thread, and `divergence` says how they differ.
  Jammer(OldBody &body, ArrayRef<SmallVector<Value>> ids,
         const Divergence &divergence);
  Jammer(Emitter &emit, std::vector<IRMapping> threads,
         const Divergence &divergence)
      : emit(emit), divergence(divergence), threads(std::move(threads)) {}
  virtual ~Jammer() = default;

  void jam(Block &block);

protected:
  /// Lets a subclass emit an op in its own way; returns whether it did.
  virtual bool intercept(Operation * /*op*/) { return false; }

  /// Runs the loop over this range, from these values of all the threads. The
  /// body sees what `translate` makes of the counter.
  scf::ForOp jamLoop(scf::ForOp loop, Value first, Value end, ValueRange inits,
                     function_ref<Value(Value)> translate = {});
  /// Every thread's version of each value, and the reverse.
  SmallVector<Value> gather(ValueRange values);
  void scatter(ValueRange values, ValueRange all);

  Emitter &emit;
  const Divergence &divergence;
  std::vector<IRMapping> threads;

private:
  void jamBlock(Block &from, Block &to);
  void jamBranch(scf::IfOp branch);
  void jamCheck(InBoundsOp check);
  void jamGuard(scf::IfOp branch);

  int64_t guards = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_JAMMER_H
