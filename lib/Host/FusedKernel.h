//===- FusedKernel.h - One kernel that does the work of several -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_HOST_FUSEDKERNEL_H
#define OFFLOAD_LIB_HOST_FUSEDKERNEL_H

#include "Safety/Simplify.h"

namespace mlir::offload {

/// A launch of a kernel whose body is one view of all its regions. Each gives a
/// thread the element at its global id, or else an accumulator.
struct FusionMember {
  LaunchOp launch;
  KernelOp kernel;
  ViewOp view;
  /// How many axes its threads have.
  unsigned rank = 0;
  /// If its threads are those of a cover: a copy of the kernel without it,
  /// which `kernel` is, and the cover's extents in that.
  std::shared_ptr<OwningOpRef<KernelOp>> uncovered = {};
  SmallVector<Value, 3> extents = {};
};

/// Whether the type is a region that threads reduce into.
inline bool isTotal(Type type) {
  auto region = dyn_cast<RegionType>(type);
  return region && region.getPartition().kind == Partition::Kind::Reduce;
}

struct FusedKernel {
  KernelOp kernel;
  SmallVector<Value> args;
  /// The buffers whose elements the members own, those that they reduce into,
  /// and those that they only read.
  SmallVector<Value> written, totals, read;
  /// How many of the written ones never leave their threads.
  unsigned numDropped = 0;
};

/// Builds the kernel, outside any module. Where a member reads a buffer that
/// another writes, it reads only its thread's own element.
FusedKernel buildFusedKernel(ArrayRef<FusionMember> members);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_HOST_FUSEDKERNEL_H
