//===- Marks.h - What one pass tells a later one ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_MARKS_H
#define OFFLOAD_LIB_DIALECT_MARKS_H

#include "offload/Dialect/Offload.h"

#include "Dialect/MarkEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Marks.h.inc"

namespace mlir::offload {

/// Null if the op has none. `Mark` may also be `ScheduleAttr`.
template <typename Mark>
Mark getMark(Operation *op) {
  return dyn_cast_or_null<Mark>(op->getDiscardableAttr(Mark::name));
}
template <typename Mark>
void setMark(Operation *op, Mark mark) {
  op->setDiscardableAttr(Mark::name, mark);
}
template <typename Mark>
void removeMark(Operation *op) {
  op->removeDiscardableAttr(Mark::name);
}

bool hasRole(Operation *op, Role role);
void addRole(Operation *op, Role role);
void removeRole(Operation *op, Role role);

/// A kernel's `ReachedAttr`, in a form that can be changed.
struct Progress {
  static Progress get(KernelOp kernel);
  void set(KernelOp kernel) const;

  Stage stage = Stage::Written;
  /// Once planned: how many axes its launches use, from x on.
  unsigned axes = 3;
  /// Once planned: what its source does depends on how threads form blocks.
  bool seesBlock = false;
  /// Once planned: each launched thread owns a part of each region it views.
  bool total = false;
  /// The parameters whose innermost stride is 1 in every launch.
  SmallVector<int32_t> unitStrides;
};

inline bool hasReached(KernelOp kernel, Stage stage) {
  auto reached = getMark<ReachedAttr>(kernel);
  return (reached ? reached.getStage() : Stage::Written) >= stage;
}
/// Does nothing if the kernel is further on.
void advanceTo(KernelOp kernel, Stage stage);

/// These report that the op must go through an earlier pass.
LogicalResult requireStage(KernelOp kernel, Stage stage);
LogicalResult requirePass(Operation *op, StringRef pass);

/// A kernel's `MappingAttr`, in a form that can be changed. The default is that
/// of a kernel that no step has touched.
struct Mapping {
  static Mapping get(KernelOp kernel);
  static Mapping get(MappingAttr attribute);
  MappingAttr getAttr() const;
  void set(KernelOp kernel) const { setMark(kernel, getAttr()); }

  /// From the launch's three extents to those of the kernel's global ids. It
  /// never falls as they rise.
  AffineMap threads;
  /// The blocks, if a step has made them.
  DistributeAttr blocks;
  /// The blocks that share a multiprocessor's registers, or 0.
  int64_t occupancy = 0;
  /// The fewest of a launch's threads that are worth a CPU thread's while.
  int64_t grain = 1;
  /// How many of its last workgroup buffers the steps have added.
  unsigned addedBuffers = 0;
  bool startsEarly = false, zigzags = false;
  /// Whether its blocks lie along x alone, whatever axes the launch has.
  bool flat = false;
  /// Not null if teams share its loops.
  TeamsAttr teams = {};
  /// The regions of which each worker has a table in scratch memory.
  SmallVector<int32_t> tables = {};
  /// Not null if its blocks compute tiles of a product.
  ProductAttr product = {};
  /// If not 0, its workgroup buffers lie in this much dynamic shared memory.
  int64_t dynamicBytes = 0;
};

/// Removes the marks that say what has been checked or decided, so that input
/// cannot claim either.
void dropMarks(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_MARKS_H
