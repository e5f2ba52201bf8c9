//===- TeamPlan.h - Which lanes of a team run what --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMPLAN_H
#define OFFLOAD_SCHEDULE_TEAMPLAN_H

#include "Analysis/SharedLoops.h"

namespace mlir::offload {

/// Divides a thread's work among a team. The lanes share some loops. Each lane
/// also computes what those loops need, and the first, its *leader*, does the
/// rest. An op *encloses* if it has a shared loop within it; the ops directly
/// within the kernel and within those are *units*.
class TeamPlan {
public:
  /// It takes loops of a few trips only if the kernel has no others. `isAlone`
  /// says that a team has one lane, which may then follow any chain.
  TeamPlan(KernelOp kernel, bool isAlone);

  /// Why a team cannot run the kernel; empty if one can.
  StringRef getObstacle() const { return obstacle; }
  ArrayRef<SharedLoop> getLoops() const { return loops; }
  /// Whether no shared loop can be long.
  bool isShort() const { return onlyShort; }

  bool hasChains() const;
  /// Whether a loop that may be long is left to one lane, or repeated by all.
  bool hasSerialLoops() const;

  const SharedLoop *findShared(Operation *op) const;
  bool encloses(Operation *op) const { return enclosing.contains(op); }
  /// The blocks of an op that encloses, in the order that the team runs them.
  SmallVector<Block *, 2> getBlocks(Operation *op) const;
  bool isForAll(Operation *unit) const { return forAll.contains(unit); }
  bool isForAll(Value value) const { return needed.contains(value); }
  /// Whether the lanes must meet before this unit or terminator.
  bool waitsAt(Operation *op) const { return barriers.contains(op); }
  /// Whether they need not meet only because a lane finds its own elements
  /// again.
  bool keepsPlaces() const { return keepsKeys; }
  /// Whether there is one shared loop, which runs once and after no effect, and
  /// the lanes never meet. Several teams may then start the same thread.
  bool canRestart() const { return restarts; }
  /// Whether that loop's length also differs from thread to thread.
  bool isUneven() const { return uneven; }

private:
  bool findLoops(Block &block, uint64_t fewestTrips,
                 std::vector<SharedLoop> &found);
  void listUnits(Block &block);
  void findNeeded();
  void findBarriers();

  bool isAlone;
  StringRef obstacle;
  std::vector<SharedLoop> loops;
  DenseMap<Operation *, size_t> numbers;
  /// In order, without those that enclose, and with their loops' terminators.
  std::vector<Operation *> units;
  DenseSet<Operation *> enclosing, forAll, barriers;
  DenseSet<Value> needed;
  bool onlyShort = false, restarts = false, uneven = false, keepsKeys = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMPLAN_H
