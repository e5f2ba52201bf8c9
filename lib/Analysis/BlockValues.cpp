//===- BlockValues.cpp - An integer in each thread of a block -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/BlockValues.h"

#include "Dialect/Emitter.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

constexpr unsigned maxDepth = 64;

/// Nothing if the op is another, or its result is not defined.
static std::optional<APInt> apply(Operation *op, const APInt &a,
                                  const APInt &b) {
  using Result = std::optional<APInt>;
  bool divides = b.isStrictlyPositive(), shifts = b.ult(b.getBitWidth());
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case([&](arith::AddIOp) { return a + b; })
      .Case([&](arith::SubIOp) { return a - b; })
      .Case([&](arith::MulIOp) { return a * b; })
      .Case([&](arith::AndIOp) { return a & b; })
      .Case([&](arith::OrIOp) { return a | b; })
      .Case([&](arith::XOrIOp) { return a ^ b; })
      .Case([&](arith::DivUIOp) {
        return divides ? Result(a.udiv(b)) : Result();
      })
      .Case([&](arith::DivSIOp) {
        return divides ? Result(a.sdiv(b)) : Result();
      })
      .Case([&](arith::RemUIOp) {
        return divides ? Result(a.urem(b)) : Result();
      })
      .Case([&](arith::RemSIOp) {
        return divides ? Result(a.srem(b)) : Result();
      })
      .Case([&](arith::ShLIOp) { return shifts ? Result(a.shl(b)) : Result(); })
      .Case(
          [&](arith::ShRUIOp) { return shifts ? Result(a.lshr(b)) : Result(); })
      .Case(
          [&](arith::ShRSIOp) { return shifts ? Result(a.ashr(b)) : Result(); })
      .Default(Result());
}

std::vector<APInt> BlockValues::compute(Operation *op, unsigned depth) {
  int64_t size = llvm::product_of(block);
  std::vector<APInt> values;
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant))) {
    values.assign(size, constant);
  } else if (auto id = dyn_cast<gpu::ThreadIdOp>(op)) {
    auto axis = unsigned(id.getDimension());
    int64_t stride = llvm::product_of(block.take_front(axis));
    for (int64_t thread = 0; thread < size; ++thread)
      values.emplace_back(64, thread / stride % block[axis]);
  } else if (op->getNumOperands() == 2 &&
             isa<arith::ArithDialect>(op->getDialect())) {
    ArrayRef<APInt> first = get(op->getOperand(0), depth + 1),
                    second = get(op->getOperand(1), depth + 1);
    for (auto [a, b] : llvm::zip(first, second)) {
      std::optional<APInt> result = apply(op, a, b);
      if (!result)
        return {};
      values.push_back(*result);
    }
  }
  return values;
}

ArrayRef<APInt> BlockValues::get(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || !value.getType().isIntOrIndex() || depth > maxDepth)
    return {};
  if (!known.contains(value)) {
    std::vector<APInt> values = compute(op, depth);
    known[value] = std::move(values);
  }
  return known[value];
}
