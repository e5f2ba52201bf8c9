//===- Core.h - Where no sweep meets an edge --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_CORE_H
#define OFFLOAD_HOST_STENCILS_CORE_H

#include "Host/Stencils/Chain.h"

namespace mlir::offload {

/// A box of positions that is inside every field and every sweep, apart from
/// the sweeps of an edge, which it is clear of.
struct Core {
  Core(Trace &trace, const Chain &chain);

  /// Values of the trace, from 0 to the fields' extents.
  PerHeading<Value> first, end;
  /// How the sweeps' own tests for an edge come out there.
  std::vector<DenseMap<Operation *, bool>> outcomes;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_CORE_H
