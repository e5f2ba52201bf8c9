//===- Partition.h - How a strategy cuts a region ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_PARTITION_H
#define OFFLOAD_DIALECT_PARTITION_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AffineMap.h"

namespace mlir::offload {

/// The relation between the threads of a launch and the elements of a region.
/// A client's strategy fills in `origin`, and optionally `tile` and `block`.
struct Partition {
  enum class Kind : uint8_t {
    Affine,
    Indexed,
    Reduce,
    Atomic,
    Unsafe,
    Disjoint
  };

  /// The dimensions of `origin`: the x, y and z of each of these ids.
  enum Id : uint8_t { ThreadId = 0, BlockId = 3, GlobalId = 6, NumIds = 9 };

  /// The extent of a tile that spans its whole dimension, from origin 0.
  static constexpr int64_t whole = ShapedType::kDynamic;

  Kind kind = Kind::Affine;

  /// Maps a thread's ids to the first element of its tile. It uses either
  /// global ids, or thread and block ids. A thread whose origin is outside the
  /// region owns nothing.
  AffineMap origin;

  /// The tile's extent in each dimension. Empty for a single element.
  SmallVector<int64_t> tile;

  /// The block that the strategy is meant for, x first. Empty if it has none.
  SmallVector<int64_t> block;

  /// For `Indexed`, the kernel parameter that holds the list.
  unsigned list = 0;

  /// For `Reduce`, how accumulators are combined.
  arith::AtomicRMWKind combiner = arith::AtomicRMWKind::assign;
  /// If not null, a `CombinerAttrInterface` or a `CombineAttr` that does so
  /// instead.
  Attribute customCombiner;

  /// Whether a view is a thread's own part, so that some threads may own
  /// nothing.
  bool isExclusive() const {
    return kind == Kind::Affine || kind == Kind::Indexed;
  }

  /// Whether ownership depends on how threads are grouped into blocks.
  bool seesBlock() const;

  int64_t getExtent(unsigned dim) const { return tile.empty() ? 1 : tile[dim]; }
};

} // namespace mlir::offload

#endif // OFFLOAD_DIALECT_PARTITION_H
