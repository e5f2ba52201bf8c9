//===- Linear.cpp - Integer values as sums, and facts about them ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Linear.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

/// Keeps a sum of 64-bit atoms well within 128 bits.
constexpr int64_t maxFactor = int64_t(1) << 36;
/// Shared subexpressions would make an unlimited search exponential.
constexpr int maxSteps = 256;

static bool tooLarge(int64_t factor) {
  return factor > maxFactor || factor < -maxFactor;
}

Linear Linear::atom(Value value) {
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

static std::optional<int64_t> getConstant(Value value) {
  unsigned width = getIntegerWidth(value);
  return width && width <= 64 ? getConstantIntValue(value) : std::nullopt;
}

static Linear linearize(Value value, int &steps) {
  if (std::optional<int64_t> constant = getConstant(value))
    return *constant;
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
    if (std::optional<int64_t> factor = getConstant(op->getOperand(1)))
      sum = operand(0) * *factor;
    else if (std::optional<int64_t> factor = getConstant(op->getOperand(0)))
      sum = operand(1) * *factor;
  } else if (isa<arith::ShLIOp>(op)) {
    int64_t shift = getConstant(op->getOperand(1)).value_or(-1);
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

/// a + slack <= b.
static Fact atMost(Value a, Value b, int64_t slack = 0) {
  return {Linear::of(b) - Linear::of(a) - slack, {a, b}};
}

static void describeLoop(Value atom, Value from, Value to, Value step,
                         AtomFacts &out) {
  // Every loop op requires a positive step.
  out.facts = {atMost(from, atom), atMost(atom, to, 1)};
  std::optional<int64_t> first = getConstant(from), end = getConstant(to),
                         by = getConstant(step);
  if (first && end && by && *by > 1 && *first >= 0 && *end > *first)
    out.facts[1] = {Linear(*end - 1 - (*end - 1 - *first) % *by) -
                    Linear::atom(atom)};
}

/// Describes `x / divisor` for x >= 0, or rounded down for any x.
static void describeQuotient(Value atom, Value x, int64_t divisor, bool floors,
                             AtomFacts &out) {
  if (divisor < 1 || tooLarge(divisor))
    return;
  Linear rest = Linear::of(x) - Linear::atom(atom) * divisor;
  out.facts = {{rest, {x}}, {Linear(divisor - 1) - rest, {x}}};
  for (Fact &fact : out.facts)
    if (!floors)
      fact.nonNegative = {x};
}

/// If a loop carries `value` and only ever divides it, as a tree reduction does
/// its stride, returns its first value.
static Value findStartOfShrinking(BlockArgument value) {
  auto shrinks = [](Value next, Value from) {
    Operation *op = next.getDefiningOp();
    return isa_and_nonnull<arith::ShRUIOp, arith::ShRSIOp, arith::DivUIOp,
                           arith::DivSIOp>(op) &&
           op->getOperand(0) == from && getConstant(op->getOperand(1)) > 0;
  };
  Operation *owner = value.getOwner()->getParentOp();
  unsigned position = value.getArgNumber();
  if (auto loop = dyn_cast<scf::ForOp>(owner))
    return shrinks(loop.getYieldedValues()[position - 1], value)
               ? loop.getInitArgs()[position - 1]
               : Value();
  auto loop = dyn_cast<scf::WhileOp>(owner);
  if (!loop)
    return {};
  for (auto [passed, received] :
       llvm::zip(loop.getConditionOp().getArgs(), loop.getAfterArguments())) {
    auto tested = dyn_cast<BlockArgument>(passed);
    if (tested && tested.getOwner() == loop.getBeforeBody() &&
        (value == tested || value == received) &&
        shrinks(loop.getYieldOp().getOperand(tested.getArgNumber()), received))
      return loop.getInits()[tested.getArgNumber()];
  }
  return {};
}

AtomFacts offload::describeAtom(Value atom) {
  AtomFacts out;
  Linear self = Linear::atom(atom);
  if (scf::ForOp loop = scf::getForInductionVarOwner(atom)) {
    if (!loop.getUnsignedCmp())
      describeLoop(atom, loop.getLowerBound(), loop.getUpperBound(),
                   loop.getStep(), out);
    return out;
  }
  Operation *op = atom.getDefiningOp();
  if (!op) {
    if (Value start = findStartOfShrinking(cast<BlockArgument>(atom)))
      out.facts = {{self, {}, {start}},
                   {Linear::of(start) - self, {start}, {start}}};
    return out;
  }
  if (!getIntegerWidth(atom) || getIntegerWidth(atom) > 64)
    return out;
  Value x = op->getNumOperands() > 0 ? op->getOperand(0) : Value();
  Value y = op->getNumOperands() > 1 ? op->getOperand(1) : Value();
  int64_t number = y ? getConstant(y).value_or(-1) : -1;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](arith::MinSIOp) {
        out = {{atMost(atom, x), atMost(atom, y)}, {x, y}};
      })
      .Case([&](arith::MaxSIOp) {
        out = {{atMost(x, atom), atMost(y, atom)}, {x, y}};
      })
      .Case([&](arith::MinUIOp) {
        for (Value bound : {x, y}) {
          out.facts.push_back({Linear::of(bound) - self, {bound}, {bound}});
          out.facts.push_back({self, {}, {bound}});
        }
      })
      .Case([&](arith::SelectOp) { out.cases = {y, op->getOperand(2)}; })
      .Case([&](scf::IfOp branch) {
        unsigned index = cast<OpResult>(atom).getResultNumber();
        out.cases = {branch.thenYield().getOperand(index),
                     branch.elseYield().getOperand(index)};
      })
      .Case<arith::RemUIOp, arith::RemSIOp>([&](auto) {
        out.facts = {{self, {}, {y}}, {Linear::of(y) - self - 1, {y}, {y}}};
        if (isa<arith::RemSIOp>(op))
          out.facts[0].nonNegative = {x};
        out.facts.push_back({Linear::of(x) - self, {x}, {x}});
      })
      .Case([&](arith::AndIOp) {
        if (number >= 0)
          out.facts = {{self}, {Linear(number) - self}};
      })
      .Case<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>([&](auto) {
        describeQuotient(atom, x, number, isa<arith::FloorDivSIOp>(op), out);
        if (out.facts.empty())
          out.facts = {{self, {}, {x, y}}, {Linear::of(x) - self, {x}, {x, y}}};
      })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([&](auto) {
        if (number >= 0 && number < 32)
          describeQuotient(atom, x, int64_t(1) << number,
                           isa<arith::ShRSIOp>(op), out);
        else
          out.facts = {{self, {}, {x}}, {Linear::of(x) - self, {x}, {x}}};
      })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
            arith::ExtUIOp, arith::TruncIOp>([&](auto) {
        if (getIntegerWidth(x) > 64)
          return;
        bool narrows = getIntegerWidth(x) > getIntegerWidth(atom);
        bool zeroExtends =
            !narrows && isa<arith::IndexCastUIOp, arith::ExtUIOp>(op);
        Linear excess = self - Linear::of(x);
        if (narrows) {
          // A value that is not negative can only shrink.
          out.facts = {{excess * -1, {x}, {x}}};
          if (getIntegerWidth(atom) >= 32)
            out.cases = {x};
          return;
        }
        out.facts = {{excess, {x}}, {excess * -1, {x}}};
        if (!zeroExtends)
          return;
        out.facts[1].nonNegative = {x};
        if (getIntegerWidth(x) <= 32)
          out.facts.append(
              {{self},
               {Linear((int64_t(1) << getIntegerWidth(x)) - 1) - self}});
      });
  return out;
}

static void describeCondition(Value condition, bool holds, int depth,
                              SmallVectorImpl<Fact> &facts) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth > 12)
    return;
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      describeCondition(operand, holds, depth + 1, facts);
  if (isa<arith::XOrIOp>(op) && getConstant(op->getOperand(1)).value_or(0))
    describeCondition(op->getOperand(0), !holds, depth + 1, facts);
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || getIntegerWidth(compare.getLhs()) > 64)
    return;
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = holds ? compare.getPredicate()
                              : arith::invertPredicate(compare.getPredicate());
  auto isAny = [&](std::initializer_list<Predicate> predicates) {
    return llvm::is_contained(predicates, predicate);
  };
  Value a = compare.getLhs(), b = compare.getRhs();
  if (isAny({Predicate::sgt, Predicate::sge, Predicate::ugt, Predicate::uge}))
    std::swap(a, b);
  int64_t slack =
      isAny({Predicate::slt, Predicate::sgt, Predicate::ult, Predicate::ugt});
  if (predicate == Predicate::eq) {
    facts.append({atMost(a, b), atMost(b, a)});
  } else if (predicate == Predicate::ne) {
    if (getConstant(b) == 0)
      facts.push_back({Linear::of(a) - 1, {a}, {a}});
  } else if (isAny({Predicate::slt, Predicate::sle, Predicate::sgt,
                    Predicate::sge})) {
    facts.push_back(atMost(a, b, slack));
  } else {
    facts.push_back({atMost(a, b, slack).sum, {a, b}, {b}});
    facts.push_back({Linear::of(a), {a}, {b}});
  }
}

SmallVector<Fact> offload::describeChoice(Value atom, Value chosen) {
  SmallVector<Fact> facts;
  SmallVector<Value, 2> cases = describeAtom(atom).cases;
  Operation *op = atom.getDefiningOp();
  if (isa<arith::SelectOp, scf::IfOp>(op) && cases[0] != cases[1])
    describeCondition(op->getOperand(0), chosen == cases[0], 0, facts);
  return facts;
}

SmallVector<Fact> offload::describePathTo(Operation *op) {
  SmallVector<Fact> facts;
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    if (auto branch = dyn_cast<scf::IfOp>(parent))
      describeCondition(branch.getCondition(),
                        region == &branch.getThenRegion(), 0, facts);
    auto loop = dyn_cast<scf::WhileOp>(parent);
    if (!loop || region != &loop.getAfter())
      continue;
    // The body's arguments are the values that the condition was tested on.
    scf::ConditionOp test = loop.getConditionOp();
    describeCondition(test.getCondition(), true, 0, facts);
    for (auto [passed, received] :
         llvm::zip(test.getArgs(), region->getArguments()))
      if (getIntegerWidth(passed) && getIntegerWidth(passed) <= 64)
        facts.append({atMost(passed, received), atMost(received, passed)});
  }
  return facts;
}
