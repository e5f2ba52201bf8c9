//===- BlockValues.cpp - An integer in each thread of a block -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/BlockValues.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Dialect/Threads.h"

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
      .Case([&](arith::FloorDivSIOp) {
        return divides ? Result(llvm::APIntOps::RoundingSDiv(
                             a, b, APInt::Rounding::DOWN))
                       : Result();
      })
      .Case([&](arith::MinSIOp) { return llvm::APIntOps::smin(a, b); })
      .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(a, b); })
      .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(a, b); })
      .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(a, b); })
      .Case([&](arith::CmpIOp compare) {
        return APInt(1, arith::applyCmpPredicate(compare.getPredicate(), a, b));
      })
      .Default(Result());
}

static std::optional<int64_t> evaluateId(Operation *op, ArrayRef<int64_t> block,
                                         int64_t thread) {
  if (auto id = dyn_cast<gpu::ThreadIdOp>(op)) {
    auto axis = unsigned(id.getDimension());
    return thread / llvm::product_of(block.take_front(axis)) % block[axis];
  }
  if (isa<gpu::LaneIdOp>(op))
    return thread % shuffleLanes;
  if (isa<gpu::SubgroupIdOp>(op))
    return thread / shuffleLanes;
  // Otherwise the block is only a bound.
  if (!isa<gpu::BlockDimOp, gpu::NumSubgroupsOp>(op) ||
      !op->getParentOfType<KernelOp>().getBlock())
    return std::nullopt;
  if (auto size = dyn_cast<gpu::BlockDimOp>(op))
    return block[unsigned(size.getDimension())];
  return llvm::divideCeilSigned(llvm::product_of(block), shuffleLanes);
}

std::optional<APInt> offload::evaluate(Operation *op, ArrayRef<APInt> operands,
                                       ArrayRef<int64_t> block,
                                       int64_t thread) {
  unsigned width =
      op->getNumResults() == 1 ? getIntegerWidth(op->getResult(0)) : 0;
  if (!width)
    return std::nullopt;
  if (operands.size() == 2)
    return apply(op, operands[0], operands[1]);
  if (isa<arith::SelectOp>(op))
    return operands[operands[0].isZero() ? 2 : 1];
  if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
    return operands[0].sextOrTrunc(width);
  if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op))
    return operands[0].zextOrTrunc(width);
  if (std::optional<int64_t> id = evaluateId(op, block, thread))
    return APInt(width, *id);
  APInt constant;
  return matchPattern(op, m_ConstantInt(&constant)) ? std::optional(constant)
                                                    : std::nullopt;
}

std::vector<APInt> BlockValues::compute(Operation *op, unsigned depth) {
  SmallVector<ArrayRef<APInt>> columns;
  for (Value operand : op->getOperands())
    if (columns.emplace_back(get(operand, depth + 1)).empty())
      return {};
  std::vector<APInt> values;
  for (int64_t thread : llvm::seq(llvm::product_of(block))) {
    std::optional<APInt> result =
        evaluate(op,
                 llvm::map_to_vector(
                     columns, [&](ArrayRef<APInt> all) { return all[thread]; }),
                 block, thread);
    if (!result)
      return {};
    values.push_back(*result);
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
