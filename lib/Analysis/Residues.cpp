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

namespace {
/// Follows choices as they go for operands of the usual signs.
struct UsualSigns : Quotient {
  Value resolve(Value value, unsigned depth);
  bool isNatural(Value value, unsigned depth);
  std::optional<bool> decide(Value test, unsigned depth);
};
} // namespace

Value UsualSigns::resolve(Value value, unsigned depth) {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  std::optional<bool> taken = choice && value != divisor && value != dividend
                                  ? decide(choice.getCondition(), depth)
                                  : std::nullopt;
  return taken ? resolve(choice->getOperand(*taken ? 1 : 2), depth - 1) : value;
}

bool UsualSigns::isNatural(Value value, unsigned depth) {
  if (value == dividend || value == divisor)
    return true;
  Operation *op = value.getDefiningOp();
  return depth && isa_and_nonnull<arith::RemSIOp, arith::XOrIOp>(op) &&
         isNatural(op->getOperand(0), depth - 1) &&
         (isa<arith::RemSIOp>(op) || isNatural(op->getOperand(1), depth - 1));
}

std::optional<bool> UsualSigns::decide(Value test, unsigned depth) {
  Operation *op = depth ? test.getDefiningOp() : nullptr;
  if (isa_and_nonnull<arith::AndIOp, arith::OrIOp>(op)) {
    bool decisive = isa<arith::OrIOp>(op);
    auto a = decide(op->getOperand(0), depth - 1),
         b = decide(op->getOperand(1), depth - 1);
    return a == decisive || b == decisive ? decisive
           : a && b                       ? a
                                          : std::nullopt;
  }
  auto compare = dyn_cast_or_null<arith::CmpIOp>(op);
  if (!compare)
    return std::nullopt;
  Value left = resolve(compare.getLhs(), depth - 1);
  std::optional<int64_t> bound = getSignedConstant(compare.getRhs());
  bool isEquality = compare.getPredicate() == arith::CmpIPredicate::eq;
  if (isEquality && left == compare.getRhs())
    return true;
  if (bound && *bound <= 0 &&
      (isEquality ? left == divisor
                  : compare.getPredicate() == arith::CmpIPredicate::slt &&
                        isNatural(left, depth)))
    return false;
  return std::nullopt;
}

static std::optional<Quotient> findQuotient(Value whole, Value part,
                                            unsigned depth) {
  constexpr unsigned maxDepth = 6;
  Operation *op = part.getDefiningOp();
  if (isa_and_nonnull<arith::SelectOp>(op) && depth) {
    std::optional<Quotient> found =
        findQuotient(whole, op->getOperand(1), depth - 1);
    return found ? found : findQuotient(whole, op->getOperand(2), depth - 1);
  }
  if (!isa_and_nonnull<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
    return std::nullopt;
  Value given = op->getOperand(1);
  auto guard = given.getDefiningOp<arith::SelectOp>();
  for (Value divisor : {guard ? guard.getFalseValue() : given, given})
    if (UsualSigns signs{{op->getOperand(0), divisor}};
        signs.resolve(given, maxDepth) == divisor &&
        signs.resolve(whole, maxDepth) == part)
      return signs;
  return std::nullopt;
}

std::optional<Quotient> offload::matchQuotient(Value value) {
  unsigned width = getIntegerWidth(value);
  return width && width <= 64 ? findQuotient(value, value, 2) : std::nullopt;
}
