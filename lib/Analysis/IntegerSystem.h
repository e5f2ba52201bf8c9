//===- IntegerSystem.h - Sparse rows for the Presburger library -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_INTEGERSYSTEM_H
#define OFFLOAD_LIB_ANALYSIS_INTEGERSYSTEM_H

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/IR/AffineExpr.h"

namespace mlir::offload {

/// Collects integer constraints while the variables are still being found.
class IntegerSystem {
public:
  /// A sum of multiples of variables, and a constant.
  struct Expr {
    Expr(int64_t constant = 0) : constant(constant) {}
    llvm::DynamicAPInt constant;
    SmallVector<std::pair<unsigned, llvm::DynamicAPInt>, 4> terms;

    Expr operator+(const Expr &other) const;
    Expr operator*(int64_t factor) const;
    Expr operator-(const Expr &other) const { return *this + other * -1; }
    int64_t at(ArrayRef<llvm::DynamicAPInt> point) const;
  };

  /// Variables are numbered in the order of these calls.
  Expr addVariable();
  void requireLE(const Expr &a, const Expr &b) { rows.push_back(b - a); }
  void requireLT(const Expr &a, const Expr &b) { requireLE(a + 1, b); }
  void requireEQ(const Expr &a, const Expr &b) { equalities.push_back(b - a); }
  /// 0 <= a < limit.
  void requireIndex(const Expr &a, const Expr &limit) {
    requireLE(0, a);
    requireLT(a, limit);
  }

  Expr floorDiv(const Expr &dividend, int64_t divisor);
  /// `expr` is purely affine, with positive divisors and no symbols.
  Expr evaluate(AffineExpr expr, ArrayRef<Expr> dims);

  /// The last `numSymbols` variables become symbols.
  presburger::IntegerPolyhedron build(unsigned numSymbols = 0) const;
  /// False may also mean that it cannot tell.
  bool isEmpty() const;
  /// Without the rows that model a wrap, on which a search for a point may
  /// never end.
  IntegerSystem relax() const;

private:
  unsigned numVariables = 0;
  SmallVector<Expr, 0> rows, equalities;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_INTEGERSYSTEM_H
