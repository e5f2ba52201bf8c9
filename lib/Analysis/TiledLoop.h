//===- TiledLoop.h - A loop whose loads a block can share -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_TILEDLOOP_H
#define OFFLOAD_LIB_ANALYSIS_TILEDLOOP_H

#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::offload {

/// A loop that all threads of a plane run alike, and in which each load is the
/// same for a whole row of threads or a whole column, as in a matrix product.
struct TiledLoop {
  /// Nothing unless the lowered kernel has one, and can run in lockstep.
  static std::optional<TiledLoop> find(KernelOp kernel);

  struct Load {
    memref::LoadOp op;
    /// The one axis that it varies along.
    unsigned axis;
    /// Whether successive iterations read neighbouring elements.
    bool sweeps;
    /// What computes it from the id on that axis and the loop's variable.
    SmallVector<Operation *> slice;
  };

  scf::ForOp loop;
  SmallVector<Load, 2> loads;
  int64_t elementBytes = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_TILEDLOOP_H
