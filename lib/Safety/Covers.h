//===- Covers.h - The threads that a kernel asks for ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_COVERS_H
#define OFFLOAD_LIB_SAFETY_COVERS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Gives the users of each `offload.cover` comparisons of the global ids in
/// place of its result, so that the proofs understand them.
void spellOutCovers(KernelOp kernel);

/// A kernel's `offload.cover` ops, apart from it, with the arithmetic that
/// gives their extents.
class Covers {
public:
  /// One of them, for one launch.
  struct Box {
    /// Three, none of them negative.
    SmallVector<Value, 3> extents;
    StringRef subject;
    Location loc;
  };

  /// Moves them out of a kernel that has these launches. It is an error if the
  /// host cannot compute an extent.
  LogicalResult takeFrom(KernelOp kernel, ArrayRef<LaunchOp> launches);

  /// Computes the extents from the launch's arguments.
  SmallVector<Box> emitBoxes(Emitter &emit, LaunchOp launch);

  bool needWholeBlocks() const { return wholeBlocks; }

private:
  /// Its arguments are the kernel's parameters.
  Block ops;
  bool wholeBlocks = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_COVERS_H
