//===- IntegerSystem.cpp - Sparse rows for the Presburger library ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/IntegerSystem.h"
#include "mlir/Analysis/Presburger/Simplex.h"

using namespace mlir;
using namespace mlir::offload;
using llvm::DynamicAPInt;
using Expr = IntegerSystem::Expr;

Expr Expr::operator+(const Expr &other) const {
  Expr sum = *this;
  sum.constant += other.constant;
  sum.terms.append(other.terms);
  return sum;
}

Expr Expr::operator*(int64_t factor) const {
  Expr product = *this;
  product.constant *= factor;
  for (auto &term : product.terms)
    term.second *= factor;
  return product;
}

int64_t Expr::at(ArrayRef<DynamicAPInt> point) const {
  DynamicAPInt value = constant;
  for (const auto &[variable, factor] : terms)
    value += point[variable] * factor;
  return int64_t(
      std::clamp(value, DynamicAPInt(-INT64_MAX), DynamicAPInt(INT64_MAX)));
}

Expr IntegerSystem::addVariable() {
  Expr variable;
  variable.terms.emplace_back(numVariables++, 1);
  return variable;
}

Expr IntegerSystem::floorDiv(const Expr &dividend, int64_t divisor) {
  Expr quotient = addVariable();
  requireIndex(dividend - quotient * divisor, divisor);
  return quotient;
}

Expr IntegerSystem::evaluate(AffineExpr expr, ArrayRef<Expr> dims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Expr lhs = evaluate(binary.getLHS(), dims);
  if (expr.getKind() == AffineExprKind::Add)
    return lhs + evaluate(binary.getRHS(), dims);
  int64_t rhs = cast<AffineConstantExpr>(binary.getRHS()).getValue();
  switch (expr.getKind()) {
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return lhs - floorDiv(lhs, rhs) * rhs;
  case AffineExprKind::CeilDiv:
    return floorDiv(lhs + (rhs - 1), rhs);
  default:
    return floorDiv(lhs, rhs);
  }
}

bool IntegerSystem::isEmpty() const {
  // Eliminating variables also rounds bounds, but takes minutes over many rows.
  constexpr size_t maxRows = 48;
  presburger::IntegerPolyhedron set = build();
  if (rows.size() <= maxRows)
    return set.isEmpty();
  set.removeTrivialRedundancy();
  return set.isEmptyByGCDTest() || presburger::Simplex(set).isEmpty();
}

IntegerSystem IntegerSystem::relax() const {
  auto isHuge = [](const Expr &expr) {
    return llvm::any_of(expr.terms, [](const auto &term) {
      return abs(term.second) >= int64_t(1) << 40;
    });
  };
  IntegerSystem relaxed = *this;
  llvm::erase_if(relaxed.rows, isHuge);
  llvm::erase_if(relaxed.equalities, isHuge);
  return relaxed;
}

presburger::IntegerPolyhedron IntegerSystem::build(unsigned numSymbols) const {
  presburger::IntegerPolyhedron set(presburger::PresburgerSpace::getSetSpace(
      numVariables - numSymbols, numSymbols));
  auto densify = [&](const Expr &expr) {
    SmallVector<DynamicAPInt> row(numVariables + 1);
    row.back() = expr.constant;
    for (const auto &[variable, factor] : expr.terms)
      row[variable] += factor;
    return row;
  };
  for (const Expr &row : rows)
    set.addInequality(densify(row));
  for (const Expr &row : equalities)
    set.addEquality(densify(row));
  return set;
}
