//===- Facts.cpp - Inequalities that ops and branches imply ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Facts.h"

#include "Analysis/Loops.h"
#include "Analysis/Residues.h"
#include "offload/Dialect/Offload.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

static bool isTracked(Value value) {
  return getIntegerWidth(value) && getIntegerWidth(value) <= 64;
}

/// a + slack <= b.
static Linear atMost(Value a, Value b, int64_t slack = 0) {
  return Linear::atom(b) - Linear::atom(a) - slack;
}

static AtomFacts describeCounter(scf::ForOp loop) {
  Value counter = loop.getInductionVar(), from = loop.getLowerBound(),
        to = loop.getUpperBound();
  AtomFacts out{{{atMost(from, counter)}, {atMost(counter, to, 1)}}, {}};
  std::optional<int64_t> first = getSignedConstant(from),
                         end = getSignedConstant(to),
                         by = getSignedConstant(loop.getStep());
  if (first && end && by && *by > 1 && *first >= 0 && *end > *first)
    out.facts[1] = {Linear(*end - 1 - (*end - 1 - *first) % *by) -
                    Linear::atom(counter)};
  // Below a bound without its top bit, both orders agree.
  if (loop.getUnsignedCmp()) {
    out.facts.push_back({Linear::atom(counter)});
    for (Fact &fact : out.facts)
      fact.given = {Linear::atom(to)};
  }
  return out;
}

/// Describes `x / divisor` for x >= 0, or rounded down for any x.
static void describeQuotient(Value atom, Value x, int64_t divisor, bool floors,
                             AtomFacts &out) {
  if (divisor < 1 || divisor > Linear::maxFactor)
    return;
  Linear rest = Linear::atom(x) - Linear::atom(atom) * divisor;
  out.facts = {{rest}, {Linear(divisor - 1) - rest}};
  for (Fact &fact : out.facts)
    if (!floors)
      fact.given = {Linear::atom(x)};
}

/// If a loop carries `value` and only ever divides it, as a tree reduction does
/// its stride, returns its first value.
static Value findStartOfShrinking(BlockArgument value) {
  auto shrinks = [](Value next, Value from) {
    Operation *op = next.getDefiningOp();
    return isa_and_nonnull<arith::ShRUIOp, arith::ShRSIOp, arith::DivUIOp,
                           arith::DivSIOp>(op) &&
           op->getOperand(0) == from &&
           getSignedConstant(op->getOperand(1)) > 0;
  };
  Operation *owner = value.getOwner()->getParentOp();
  if (auto loop = dyn_cast<scf::ForOp>(owner))
    return shrinks(loop.getTiedLoopYieldedValue(value)->get(), value)
               ? loop.getTiedLoopInit(value)->get()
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

static AtomFacts describeCast(Operation *op) {
  Value atom = op->getResult(0), x = op->getOperand(0);
  if (!isTracked(x))
    return {};
  unsigned from = getIntegerWidth(x), to = getIntegerWidth(atom);
  Linear self = Linear::atom(atom), source = Linear::atom(x);
  AtomFacts out;
  if (from > to) {
    // A value that is not negative can only shrink.
    out.facts = {{source - self, {source}}};
    if (to >= 32)
      out.cases = {x};
    return out;
  }
  out.facts = {{self - source}, {source - self}};
  if (from == to || !isa<arith::IndexCastUIOp, arith::ExtUIOp>(op))
    return out;
  out.facts[1].given = {source};
  if (from <= 32)
    out.facts.append({{self}, {Linear((int64_t(1) << from) - 1) - self}});
  return out;
}

AtomFacts offload::describeAtom(Value atom) {
  AtomFacts out;
  if (!isTracked(atom))
    return out;
  if (scf::ForOp loop = getCountedLoop(atom))
    return describeCounter(loop);
  Linear self = Linear::atom(atom);
  Operation *op = atom.getDefiningOp();
  if (!op) {
    if (Value start = findStartOfShrinking(cast<BlockArgument>(atom)))
      out.facts = {{self, {Linear::atom(start)}},
                   {atMost(atom, start), {Linear::atom(start)}}};
    return out;
  }
  Value x = op->getNumOperands() > 0 ? op->getOperand(0) : Value();
  Value y = op->getNumOperands() > 1 ? op->getOperand(1) : Value();
  Linear left = x ? Linear::atom(x) : 0, right = y ? Linear::atom(y) : 0;
  int64_t number = y ? getSignedConstant(y).value_or(-1) : -1;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ThreadNumberOp thread) {
        out.facts = {{self}, {Linear(thread.getLimit() - 1) - self}};
      })
      .Case([&](arith::MinSIOp) {
        out = {{{left - self}, {right - self}}, {x, y}};
      })
      .Case([&](arith::MaxSIOp) {
        out = {{{self - left}, {self - right}}, {x, y}};
      })
      .Case([&](arith::MinUIOp) {
        for (const Linear &bound : {left, right})
          out.facts.append({{bound - self, {bound}}, {self, {bound}}});
      })
      .Case([&](arith::SelectOp) {
        std::optional<Residue> residue = matchResidue(atom);
        Linear last = residue ? Linear::atom(residue->modulus) - 1 : 0;
        if (residue)
          out.facts = {{self, {last}}, {last - self, {last}}};
        else
          out.cases = {y, op->getOperand(2)};
      })
      .Case([&](scf::IfOp branch) {
        unsigned index = cast<OpResult>(atom).getResultNumber();
        out.cases = {branch.thenYield().getOperand(index),
                     branch.elseYield().getOperand(index)};
      })
      .Case<arith::RemUIOp, arith::RemSIOp>([&](auto) {
        out.facts = {{self, {isa<arith::RemSIOp>(op) ? left : right}},
                     {right - self - 1, {right - 1}},
                     {left - self, {left}}};
      })
      .Case([&](arith::AndIOp) {
        if (number >= 0)
          out.facts = {{self}, {Linear(number) - self}};
      })
      .Case<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>([&](auto) {
        describeQuotient(atom, x, number, isa<arith::FloorDivSIOp>(op), out);
        if (out.facts.empty())
          out.facts = {{self, {left, right}}, {left - self, {left, right}}};
      })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([&](auto) {
        if (number >= 0 && number < 32)
          describeQuotient(atom, x, int64_t(1) << number,
                           isa<arith::ShRSIOp>(op), out);
        else
          out.facts = {{self, {left}}, {left - self, {left}}};
      })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
            arith::ExtUIOp, arith::TruncIOp>(
          [&](auto) { out = describeCast(op); });
  return out;
}

static void describeCondition(Value condition, bool holds, int depth,
                              SmallVectorImpl<Fact> &facts,
                              SmallVectorImpl<Linear> *nonzero = nullptr) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth > 12)
    return;
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      describeCondition(operand, holds, depth + 1, facts, nonzero);
  if (isa<arith::XOrIOp>(op) &&
      getSignedConstant(op->getOperand(1)).value_or(0))
    describeCondition(op->getOperand(0), !holds, depth + 1, facts, nonzero);
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || !isTracked(compare.getLhs()))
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
    facts.append({{atMost(a, b)}, {atMost(b, a)}});
  } else if (predicate == Predicate::ne) {
    if (nonzero)
      nonzero->push_back(atMost(a, b));
    // It moves a bound in by one, as `i != 0` and `i != n - 1` do.
    facts.push_back({atMost(b, a, 1), {atMost(b, a)}});
    if (getSignedConstant(b) != 0)
      facts.push_back({atMost(a, b, 1), {atMost(a, b)}});
  } else if (isAny({Predicate::slt, Predicate::sle, Predicate::sgt,
                    Predicate::sge})) {
    facts.push_back({atMost(a, b, slack)});
  } else {
    facts.push_back({atMost(a, b, slack), {Linear::atom(b)}});
    facts.push_back({Linear::atom(a), {Linear::atom(b)}});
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

SmallVector<Fact> offload::describePathTo(Operation *op,
                                          SmallVectorImpl<Linear> *nonzero) {
  SmallVector<Fact> facts;
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    if (auto branch = dyn_cast<scf::IfOp>(parent))
      describeCondition(branch.getCondition(),
                        region == &branch.getThenRegion(), 0, facts, nonzero);
    auto loop = dyn_cast<scf::WhileOp>(parent);
    if (!loop || region != &loop.getAfter())
      continue;
    // The body's arguments are the values that the condition was tested on.
    scf::ConditionOp test = loop.getConditionOp();
    describeCondition(test.getCondition(), true, 0, facts);
    for (auto [passed, received] :
         llvm::zip(test.getArgs(), region->getArguments()))
      if (isTracked(passed))
        facts.append({{atMost(passed, received)}, {atMost(received, passed)}});
  }
  return facts;
}
