//===- PlainLoops.h - One form for every kind of parallel loop --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_IMPORT_LOOPS_PLAINLOOPS_H
#define OFFLOAD_LIB_IMPORT_LOOPS_PLAINLOOPS_H

#include "Safety/Inliner.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// Rewrites the contents of `scratch` as `scf.for` loops that load and store
/// the buffers from outside directly. What the outermost loop carries goes
/// through memory, and what does not change moves to before `scratch`. Returns
/// that loop, or null if there is none. Errors are diagnostics.
FailureOr<scf::ForOp> lowerToPlainLoops(scf::ExecuteRegionOp scratch,
                                        Inliner &inliner);

/// Erases unused ops that have no effect and no regions.
void eraseDeadOps(Region &region);

/// Leaves in `root` only `scf` loops, and an `alloca` for each small buffer.
LogicalResult lowerStructuredOps(Operation *root, Inliner &inliner);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_IMPORT_LOOPS_PLAINLOOPS_H
