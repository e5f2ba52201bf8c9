//===- Plan.h - Where the parts of a product lie ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_PRODUCTS_PLAN_H
#define OFFLOAD_SCHEDULE_PRODUCTS_PLAN_H

#include "Analysis/Product.h"
#include "Dialect/Flow.h"

namespace mlir::offload {

/// Rewrites the kernel so that its sums are carried values and its loads name
/// whole buffers, and finds its product.
std::optional<Product> exposeProduct(KernelOp kernel);

/// How a block's tile is shared among its threads, and how its factors lie in
/// workgroup memory. Arrays of two are by axis: columns, and then rows.
struct ProductPlan {
  ProductPlan(const Product &product, ProductAttr step);

  struct Factor {
    /// What workgroup memory holds, and its load if it is no more than that.
    Value value;
    mutable memref::LoadOp load;
    /// Whether neighbours in workgroup memory belong to one term.
    bool isTransposed = false;
    /// A thread copies this many such neighbours together.
    int64_t width = 1;
    /// Whether they are neighbours in their input too.
    bool isContiguous = false;
    /// Whether an input's neighbours are terms, though they are not here.
    bool turns = false;
  };

  bool isOnLanes() const { return step.getUnit() == ProductUnit::Lanes; }
  /// Whether its threads have no registers to spare for edges. A tile that
  /// would reach past one then moves back, and a launch that is smaller takes a
  /// slow path.
  bool movesBack() const {
    return spans[0] * spans[1] / threads *
               product.getSumType().getIntOrFloatBitWidth() >=
           64 * 32;
  }
  /// Each stage is a matrix.
  SmallVector<int64_t> getStageShape() const;
  /// The line, or on lanes the column, at which a factor starts.
  int64_t getStart(unsigned axis) const { return axis ? spans[0] : 0; }
  /// The indices of one term of the row or column `offset`.
  Values locate(Emitter &emit, unsigned axis, Value stage, Value offset,
                Value term) const;

  Product product;
  ProductAttr step;
  Type element;
  /// The terms in a stage, and the elements in 16 bytes.
  int64_t depth, width;
  int64_t threads;
  /// The block's tile, and a subgroup's.
  int64_t spans[2], subgroupSpans[2];
  Factor factors[2];
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_PRODUCTS_PLAN_H
