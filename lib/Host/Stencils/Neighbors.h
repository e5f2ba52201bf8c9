//===- Neighbors.h - Values of the threads next door ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_NEIGHBORS_H
#define OFFLOAD_HOST_STENCILS_NEIGHBORS_H

#include "Host/Stencils/Wavefront.h"

namespace mlir::offload {

/// A thread's part of one plane of a field, row by row.
using Plane = SmallVector<Value>;

/// Reads a plane beyond a thread's own part: along a row by shuffles, and
/// across rows through workgroup memory. It serves one pass through the body of
/// a loop, and fetches each value once. At a tile's edge it gives any value.
class Neighbors {
public:
  /// Exchanges take two sets of buffers in turn, and so need one barrier each.
  using Buffers = DenseMap<std::pair<Type, unsigned>, Value>;

  Neighbors(Emitter &emit, KernelOp kernel, const Wavefront &front,
            Buffers &buffers)
      : emit(emit), kernel(kernel), front(front), buffers(buffers) {}

  /// `reach` has the rows round a thread's own that anything reads.
  Value get(const Plane &plane, Wavefront::Margin reach, int64_t row,
            int64_t column);
  /// Makes it safe for the loop to go round again.
  void finish();

private:
  void exchange(const Plane &plane, Wavefront::Margin reach);

  Emitter &emit;
  KernelOp kernel;
  const Wavefront &front;
  Buffers &buffers;
  /// What a value is so many lanes away, or so many subgroups.
  DenseMap<std::pair<Value, int64_t>, Value> inLane, inSubgroup;
  unsigned numExchanges = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_NEIGHBORS_H
