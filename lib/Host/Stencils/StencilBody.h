//===- StencilBody.h - A kernel that may be a stencil -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_STENCILBODY_H
#define OFFLOAD_HOST_STENCILS_STENCILBODY_H

#include "Dialect/Copier.h"

namespace mlir::offload {

/// A copy of a kernel without loops or slices, which only computes, branches,
/// loads and stores.
class StencilBody {
public:
  /// Null if the kernel has no such form.
  static std::unique_ptr<StencilBody> of(KernelOp kernel);

  KernelOp get() { return *kernel; }

  /// The parameter that is this memref, or whose buffer it is; else null.
  static BlockArgument findParameter(Value memref);

  /// What a value follows from.
  struct Sources {
    /// One bit for each axis whose id it needs.
    unsigned axes = 0;
    bool readsMemory = false;
    llvm::SmallBitVector parameters;
  };
  Sources findSources(Value value);

  /// Computes a value that reads no memory on the host, for the threads of
  /// `launch` that have this id.
  Value emitOnHost(Emitter &emit, LaunchOp launch, Value value, Value id);

private:
  OwningOpRef<KernelOp> kernel;
  DenseMap<Value, Sources> sources;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_STENCILBODY_H
