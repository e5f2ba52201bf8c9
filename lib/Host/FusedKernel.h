//===- FusedKernel.h - One kernel that does the work of several -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_HOST_FUSEDKERNEL_H
#define OFFLOAD_LIB_HOST_FUSEDKERNEL_H

#include "Safety/Simplify.h"

namespace mlir::offload {

/// A launch of a kernel whose body is one view of all its regions, each of
/// which gives a thread the element at its global id.
struct FusionMember {
  LaunchOp launch;
  KernelOp kernel;
  ViewOp view;
};

struct FusedKernel {
  KernelOp kernel;
  SmallVector<Value> args;
  /// The buffers that the members write, and those that they only read.
  SmallVector<Value> written, read;
  /// How many of the written ones never leave their threads.
  unsigned numDropped = 0;
};

/// Builds the kernel, outside any module. Where a member reads a buffer that
/// another writes, it reads only its thread's own element.
FusedKernel buildFusedKernel(ArrayRef<FusionMember> members);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_HOST_FUSEDKERNEL_H
