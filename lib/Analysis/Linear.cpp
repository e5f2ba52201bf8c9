//===- Linear.cpp - Integer values as sums --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Linear.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// Shared subexpressions would make an unlimited search exponential.
constexpr int maxSteps = 256;

static bool tooLarge(int64_t factor) {
  return factor > Linear::maxFactor || factor < -Linear::maxFactor;
}

Linear Linear::atom(Value value) {
  if (std::optional<int64_t> constant = getSignedConstant(value))
    return *constant;
  Linear sum;
  sum.terms.emplace_back(value, 1);
  return sum;
}

Linear Linear::operator+(const Linear &other) const {
  Linear sum = *this;
  sum.overflowed |= other.overflowed;
  sum.overflowed |=
      llvm::AddOverflow(constant, other.constant, sum.constant) != 0;
  for (const auto &term : other.terms) {
    auto *found = llvm::find_if(
        sum.terms, [&](const auto &mine) { return mine.first == term.first; });
    if (found == sum.terms.end()) {
      sum.terms.push_back(term);
      continue;
    }
    sum.overflowed |=
        llvm::AddOverflow(found->second, term.second, found->second) ||
        tooLarge(found->second);
    if (found->second == 0)
      sum.terms.erase(found);
  }
  return sum;
}

Linear Linear::operator*(int64_t factor) const {
  if (factor == 0)
    return 0;
  Linear product = *this;
  product.overflowed |=
      llvm::MulOverflow(constant, factor, product.constant) != 0;
  for (auto &term : product.terms)
    product.overflowed |= llvm::MulOverflow(term.second, factor, term.second) ||
                          tooLarge(term.second);
  return product;
}

int64_t Linear::getFactor(Value atom) const {
  for (auto [value, factor] : terms)
    if (value == atom)
      return factor;
  return 0;
}

unsigned offload::getIntegerWidth(Type type) {
  return type.isIndex()     ? 64
         : type.isInteger() ? type.getIntOrFloatBitWidth()
                            : 0;
}

std::optional<int64_t> offload::getSignedConstant(Value value) {
  unsigned width = getIntegerWidth(value);
  return width && width <= 64 ? getConstantIntValue(value) : std::nullopt;
}

static Linear linearize(Value value, int &steps) {
  Operation *op = value.getDefiningOp();
  if (!op || !getIntegerWidth(value) || getIntegerWidth(value) > 64 ||
      --steps < 0)
    return Linear::atom(value);
  auto operand = [&](unsigned i) {
    return linearize(op->getOperand(i), steps);
  };
  std::optional<Linear> sum;
  if (isa<arith::AddIOp>(op)) {
    sum = operand(0) + operand(1);
  } else if (isa<arith::SubIOp>(op)) {
    sum = operand(0) - operand(1);
  } else if (isa<arith::MulIOp>(op)) {
    if (std::optional<int64_t> factor = getSignedConstant(op->getOperand(1)))
      sum = operand(0) * *factor;
    else if (std::optional<int64_t> factor =
                 getSignedConstant(op->getOperand(0)))
      sum = operand(1) * *factor;
  } else if (isa<arith::ShLIOp>(op)) {
    int64_t shift = getSignedConstant(op->getOperand(1)).value_or(-1);
    if (shift >= 0 && shift < 32)
      sum = operand(0) * (int64_t(1) << shift);
  } else if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
             getIntegerWidth(op->getOperand(0)) == getIntegerWidth(value) &&
             op->getDiscardableAttrDictionary().empty()) {
    sum = operand(0);
  }
  return sum && !sum->overflowed ? *sum : Linear::atom(value);
}

Linear Linear::of(Value value) {
  int steps = maxSteps;
  return linearize(value, steps);
}
