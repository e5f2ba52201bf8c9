//===- Residues.cpp - The spellings of a remainder ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Residues.h"

#include "Analysis/Linear.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::offload;

static bool areSame(Value a, Value b) {
  return a == b ||
         (getSignedConstant(a) && getSignedConstant(a) == getSignedConstant(b));
}

/// The truth of a test, if `modulus` is positive and `rest` has this sign.
static std::optional<bool> decide(Value test, Value rest, int sign,
                                  Value modulus, unsigned depth = 0) {
  Operation *op = test.getDefiningOp();
  if (isa_and_nonnull<arith::AndIOp, arith::OrIOp>(op) && depth < 4) {
    bool decisive = isa<arith::OrIOp>(op);
    auto a = decide(op->getOperand(0), rest, sign, modulus, depth + 1),
         b = decide(op->getOperand(1), rest, sign, modulus, depth + 1);
    if (a == decisive || b == decisive)
      return decisive;
    return a && b ? a : std::nullopt;
  }
  auto compare = dyn_cast_or_null<arith::CmpIOp>(op);
  int64_t bound = compare ? getSignedConstant(compare.getRhs()).value_or(1) : 1;
  if (bound > 0)
    return std::nullopt;
  Value tested = compare.getLhs();
  arith::CmpIPredicate predicate = compare.getPredicate();
  if (areSame(tested, modulus) && predicate == arith::CmpIPredicate::eq)
    return false;
  if (bound == 0 && tested == rest && predicate == arith::CmpIPredicate::ne)
    return sign != 0;
  if (auto signs = tested.getDefiningOp<arith::XOrIOp>();
      signs && areSame(signs.getRhs(), modulus))
    tested = signs.getLhs();
  if (bound == 0 && tested == rest && predicate == arith::CmpIPredicate::slt)
    return sign < 0;
  return std::nullopt;
}

/// `rest < 0 ? rest + modulus : rest`, with any guard against a zero divisor.
static std::optional<Residue> matchCorrected(arith::SelectOp choice) {
  auto sum = choice.getTrueValue().getDefiningOp<arith::AddIOp>();
  auto rest = choice.getFalseValue().getDefiningOp<arith::RemSIOp>();
  if (!sum || !rest || sum.getLhs() != rest)
    return std::nullopt;
  Value modulus = sum.getRhs(), divisor = rest.getRhs();
  if (auto guard = divisor.getDefiningOp<arith::SelectOp>();
      guard && decide(guard.getCondition(), rest, 0, modulus) == false)
    divisor = guard.getFalseValue();
  for (int sign : {-1, 0, 1})
    if (decide(choice.getCondition(), rest, sign, modulus) != (sign < 0))
      return std::nullopt;
  if (!areSame(divisor, modulus))
    return std::nullopt;
  return Residue{Residue::Floored, rest.getLhs(), modulus};
}

std::optional<Residue> offload::matchResidue(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumOperands() < 2 || !getIntegerWidth(value) ||
      getIntegerWidth(value) > 64)
    return std::nullopt;
  if (auto choice = dyn_cast<arith::SelectOp>(op))
    return matchCorrected(choice);
  Value x = op->getOperand(0), y = op->getOperand(1);
  if (isa<arith::RemUIOp, arith::RemSIOp>(op))
    return Residue{
        isa<arith::RemUIOp>(op) ? Residue::Unsigned : Residue::Truncated, x, y};
  if (int64_t mask = getSignedConstant(y).value_or(0);
      isa<arith::AndIOp>(op) && mask > 0 && llvm::isMask_64(mask))
    return Residue{Residue::Masked, x, y};
  auto product = y.getDefiningOp<arith::MulIOp>();
  auto quotient = product && isa<arith::SubIOp>(op)
                      ? product.getLhs().getDefiningOp<arith::FloorDivSIOp>()
                      : nullptr;
  if (quotient && quotient.getLhs() == x &&
      areSame(quotient.getRhs(), product.getRhs()))
    return Residue{Residue::Floored, x, product.getRhs()};
  return std::nullopt;
}
