//===- ChainKernel.h - One kernel for a chain of stencils -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_CHAINKERNEL_H
#define OFFLOAD_HOST_STENCILS_CHAINKERNEL_H

#include "Dialect/Flow.h"
#include "Host/Stencils/Wavefront.h"

namespace mlir::offload {

/// Its parameters are these, in order:
/// - a region for each field in `stored`, which is the field's box, or a whole
///   shadow;
/// - the whole of each field in `loaded`, or its shadow;
/// - for each of those regions, its origin in every dimension;
/// - the `Controls`;
/// - the `extras`.
struct ChainKernel {
  /// Each is an `index`.
  enum Controls : uint8_t {
    /// How many rounds to run; the later ones change nothing.
    Rounds,
    /// If 0, transient fields are not stored.
    StoresAll,
    /// The planes that a block stores.
    Planes,
    /// How many blocks lie side by side, and how many in a whole plane.
    BlocksAcross,
    BlocksInPlane,
    NumControls,
  };

  /// With `checks`, the kernel checks each index of a field. It is outside any
  /// module.
  static ChainKernel build(Trace &trace, const Chain &chain,
                           const Wavefront &front, bool checks);

  OwningOpRef<KernelOp> kernel;
  SmallVector<unsigned> stored, loaded;
  /// Values of the trace, each with the round that it is for.
  SmallVector<std::pair<Value, unsigned>> extras;
};

/// The type in which a kernel takes a field, or a part of it.
MemRefType getOpenType(const Field &field);

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_CHAINKERNEL_H
