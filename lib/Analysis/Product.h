//===- Product.h - A sum of products, as in a matrix product ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ANALYSIS_PRODUCT_H
#define OFFLOAD_ANALYSIS_PRODUCT_H

#include "Dialect/Emitter.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::offload {

/// A nest of loops that every thread runs, and that only adds up products. One
/// factor is the same for a row of threads, and the other for a column.
struct Product {
  /// The lowered kernel's first, if it has any.
  static std::optional<Product> find(KernelOp kernel);

  /// Outermost first. A *term* is one iteration of the innermost.
  mutable SmallVector<scf::ForOp, 3> loops;
  /// By the axis that each varies along. They follow from inputs alone.
  Value factors[2];
  /// These make the next sum. They are one op if that is `math.fma`.
  Operation *multiply, *add;
  /// Whether the terms may be added in any order.
  bool isOpen;

  Type getSumType() const { return factors[0].getType(); }
  /// The type of 16 bits that both factors are extended from, or else their
  /// own.
  Type getFactorType() const;
  /// The number of terms, if that is a constant.
  std::optional<int64_t> countTerms() const;

  /// Whether the load's elements lie side by side for each `width` terms, or
  /// for neighbouring threads.
  bool runsAlongTerms(memref::LoadOp load, int64_t width) const;
  bool runsAlongAxis(memref::LoadOp load, unsigned axis) const;
};

/// Computes a value again from what `mapping` has, and adds the rest to that.
Value emitAgain(Emitter &emit, Value value, IRMapping &mapping);

} // namespace mlir::offload

#endif // OFFLOAD_ANALYSIS_PRODUCT_H
