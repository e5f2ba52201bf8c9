//===- FlatIndices.cpp - Arithmetic on ids that stand for rows and columns
//-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/FlatIndices.h"

#include "Analysis/Loops.h"
#include "Dialect/Divisions.h"

using namespace mlir;
using namespace mlir::offload;

using Predicate = arith::CmpIPredicate;

static bool isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
             arith::RemSIOp, arith::RemUIOp>(op) &&
         op->getResult(0).getType().isIntOrIndex();
}

FlatIndices::FlatIndices(KernelOp kernel, Value id, Value count)
    : kernel(kernel), ids{id}, count(count) {
  invariants.insert_range(kernel.getParameters());
  SmallVector<Operation *> ops;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    // What follows from the count changes its form with each split.
    if ((!isa<arith::ArithDialect>(op->getDialect()) &&
         !isa<DimOp, memref::DimOp>(op)) ||
        llvm::is_contained(op->getOperands(), count))
      return;
    if (mayTrap(op) || !llvm::all_of(op->getOperands(), [&](Value operand) {
          return isInvariant(operand);
        }))
      return;
    ops.push_back(op);
    invariants.insert_range(op->getResults());
  });
  for (Operation *op : llvm::reverse(ops))
    op->moveBefore(&kernel.front(), kernel.front().begin());
  if (id)
    kernel.walk([&](Operation *op) {
      if (isDivision(op) && !isInvariant(op->getOperand(0)) &&
          isInvariant(op->getOperand(1)))
        assumePositive(op->getOperand(1));
    });
}

/// It looks through the choice by which a front end avoids a division by 0.
void FlatIndices::assumePositive(Value value, unsigned depth) {
  if (auto choice = value.getDefiningOp<arith::SelectOp>();
      choice && depth < 4 && matchPattern(choice.getTrueValue(), m_One()))
    return assumePositive(choice.getFalseValue(), depth + 1);
  if (Polynomial sum = of(value); sum.terms.size() == 1)
    positives.insert_range(sum.terms[0].atoms);
}

Polynomial FlatIndices::compute(Value value) {
  if (std::optional<int64_t> number = getSignedConstant(value))
    return *number;
  Operation *op = value.getDefiningOp();
  if (!op || getIntegerWidth(value) > 64)
    return Polynomial::atom(value);
  auto operand = [&](unsigned index) { return of(op->getOperand(index)); };
  if (isa<arith::AddIOp>(op))
    return operand(0) + operand(1);
  if (isa<arith::SubIOp>(op))
    return operand(0) - operand(1);
  if (isa<arith::MulIOp>(op))
    return operand(0) * operand(1);
  if (isa<arith::ShLIOp>(op))
    if (int64_t shift = getSignedConstant(op->getOperand(1)).value_or(-1);
        shift >= 0 && shift < 31)
      return operand(0) * (int64_t(1) << shift);
  if (isa<arith::IndexCastOp, arith::TruncIOp, arith::ExtSIOp>(op)) {
    Value source = op->getOperand(0);
    if (getIntegerWidth(source) <= 64 &&
        (getIntegerWidth(source) >= getIntegerWidth(value) ||
         operand(0).terms.empty() || requireFit(operand(0), source.getType())))
      return operand(0);
  }
  return Polynomial::atom(value);
}

/// The sum equals the value modulo its width.
Polynomial FlatIndices::of(Value value) {
  if (auto known = sums.find(value); known != sums.end())
    return known->second;
  Polynomial sum = compute(value);
  return sums[value] = sum.isTooLarge ? Polynomial::atom(value) : sum;
}

/// A sum of invariants that an id or a counter is below. Neither is negative.
std::optional<Polynomial> FlatIndices::findLimit(Value atom) {
  if (auto *id = llvm::find(ids, atom); id != ids.end())
    return size_t(id - ids.begin()) < extents.size()
               ? Polynomial(extents[id - ids.begin()])
               : Polynomial::atom(count);
  scf::ForOp loop = getCountedLoop(atom);
  if (!loop || loop.getUnsignedCmp() ||
      getSignedConstant(loop.getLowerBound()).value_or(-1) < 0 ||
      !isInvariant(loop.getUpperBound()))
    return std::nullopt;
  if (std::optional<int64_t> end = getSignedConstant(loop.getUpperBound()))
    return *end;
  return Polynomial::atom(loop.getUpperBound());
}

/// Has the host test that the sum fits the type, if it can.
bool FlatIndices::requireFit(const Polynomial &sum, Type type) {
  if (sum.terms.size() == 1 && sum.terms[0].factor == 1 &&
      sum.terms[0].atoms.size() == 1 &&
      getIntegerWidth(sum.terms[0].atoms[0]) <= getIntegerWidth(type))
    return true;
  Polynomial bound;
  for (Term term : sum.terms) {
    term.factor = std::abs(term.factor);
    bound = bound + Polynomial(term).substitute([&](Value atom, const Term &) {
      return findLimit(atom);
    });
  }
  if (sum.isTooLarge || bound.isTooLarge)
    return false;
  for (const Term &term : bound.terms)
    if (term.factor < 0 ||
        !llvm::all_of(
            term.atoms, [&](Value atom) { return isInvariant(atom); }))
      return false;
  fits.emplace_back(bound, getIntegerWidth(type));
  return true;
}

bool FlatIndices::isNotNegative(const Polynomial &sum) {
  auto hasSign = [&](Value atom) {
    return atom == count || positives.contains(atom) ||
           llvm::is_contained(ids, atom);
  };
  if (!llvm::all_of(sum.terms, [&](const Term &term) {
        return llvm::all_of(term.atoms, hasSign);
      }))
    return false;
  // Each id takes its worst value, and then each size is 1 or more.
  Polynomial least =
      sum.substitute(
             [&](Value atom, const Term &term) -> std::optional<Polynomial> {
               if (!llvm::is_contained(ids, atom))
                 return std::nullopt;
               return term.factor > 0 ? Polynomial(0) : *findLimit(atom) - 1;
             })
          .substitute([](Value atom, const Term &) {
            return std::optional(Polynomial::atom(atom) + 1);
          });
  return !least.isTooLarge && llvm::all_of(least.terms, [](const Term &term) {
    return term.factor > 0;
  });
}

bool FlatIndices::isBelow(const Polynomial &sum, const Term &limit) {
  return isNotNegative(sum) && isNotNegative(Polynomial(limit) - sum - 1);
}

Value FlatIndices::simplifyTest(Emitter &emit, arith::CmpIOp test) {
  Value left = test.getLhs(), right = test.getRhs();
  Type type = left.getType();
  Predicate predicate = test.getPredicate();
  if (!type.isIntOrIndex() || getIntegerWidth(type) > 64 ||
      getIntegerWidth(type) < 32)
    return {};
  auto isPlainlyNotNegative = [&](Value value) {
    return isNotNegative(of(value)) && requireFit(of(value), type);
  };
  // A floored division compares the signs of two values so.
  if (auto signs = left.getDefiningOp<arith::XOrIOp>())
    return predicate == Predicate::slt && isFalse(right) &&
                   llvm::all_of(signs->getOperands(), isPlainlyNotNegative)
               ? emit.boolean(false)
               : nullptr;
  auto fitsBoth = [&] {
    return requireFit(of(left), type) && requireFit(of(right), type);
  };
  Polynomial difference = of(left) - of(right);
  if (predicate == Predicate::eq || predicate == Predicate::ne)
    return (isNotNegative(difference - 1) ||
            isNotNegative(difference * -1 - 1)) &&
                   fitsBoth()
               ? emit.boolean(predicate == Predicate::ne)
               : nullptr;
  if (predicate > Predicate::sge)
    return {};

  // The test is that this is not negative.
  Polynomial excess = predicate == Predicate::sge   ? difference
                      : predicate == Predicate::sgt ? difference - 1
                      : predicate == Predicate::sle ? difference * -1
                                                    : difference * -1 - 1;
  if (bool holds = isNotNegative(excess);
      holds || isNotNegative(excess * -1 - 1))
    return fitsBoth() ? emit.boolean(holds) : nullptr;
  bool isSimpler = false;
  for (auto [id, extent] : llvm::zip(ids, extents)) {
    auto [rows, rest] = excess.divide(extent);
    if (llvm::none_of(rest.terms, [own = id](const Term &term) {
          return llvm::is_contained(term.atoms, own);
        }))
      continue;
    if (isBelow(rest + extent, extent))
      rows = rows - 1;
    else if (!isBelow(rest, extent))
      break;
    // A test of the column alone is as simple as it gets.
    if (llvm::all_of(rows.terms,
                     [](const Term &term) { return term.atoms.empty(); }))
      break;
    excess = rows;
    isSimpler = true;
  }
  return isSimpler && fitsBoth() && requireFit(excess, emit.getIndexType())
             ? emit.ge(excess.emit(emit), 0)
             : nullptr;
}

Value FlatIndices::simplifyDivision(Emitter &emit, Operation *op) {
  Type type = op->getResult(0).getType();
  Polynomial dividend = of(op->getOperand(0)), by = of(op->getOperand(1));
  if (getIntegerWidth(type) > 64 || by.terms.size() != 1 ||
      !isNotNegative(by - 1) || !isNotNegative(dividend) ||
      !llvm::all_of(by.terms[0].atoms,
                    [&](Value atom) { return positives.contains(atom); }))
    return {};
  auto [quotient, rest] = dividend.divide(by.terms[0]);
  if (isBelow(rest, by.terms[0]) && requireFit(dividend, type) &&
      requireFit(by, type))
    return emit.convert(
        (isa<arith::RemSIOp, arith::RemUIOp>(op) ? rest : quotient).emit(emit),
        type);
  // Perhaps the last id, with its weight, is what stands in the way.
  for (const Term &term : rest.terms) {
    std::optional<Term> weight = term.divide({1, {ids.back()}});
    std::optional<Term> extent =
        weight ? by.terms[0].divide(*weight) : std::nullopt;
    if (extent && isBelow(rest - term, *weight) &&
        !llvm::is_contained(extent->atoms, count) &&
        (!divisor || divisor->divide(*extent)))
      divisor = extent;
  }
  return {};
}

void FlatIndices::simplifyAll() {
  sums.clear();
  divisor.reset();
  SmallVector<Operation *> ops;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isDivision(op) ||
        isa<arith::CmpIOp, arith::SelectOp, arith::AndIOp, arith::OrIOp>(op))
      ops.push_back(op);
  });
  // Ops stay, unused, since the host may need them to test what is assumed.
  for (Operation *op : ops) {
    Emitter emit(op);
    SmallVector<Value> folded;
    Value simpler;
    if (op->use_empty())
      continue;
    if (succeeded(emit.tryFold(op, folded)) && !folded.empty())
      simpler = folded[0];
    else if (auto test = dyn_cast<arith::CmpIOp>(op))
      simpler = simplifyTest(emit, test);
    else if (isDivision(op))
      simpler = simplifyDivision(emit, op);
    if (!simpler)
      continue;
    if (matchPattern(simpler, m_Constant()))
      invariants.insert(simpler);
    op->getResult(0).replaceAllUsesWith(simpler);
    // A division that is not needed must not trap.
    if (mayTrap(op))
      op->setOperand(1, emit.constant(op->getResult(0).getType(), 1));
  }
}

bool FlatIndices::split() {
  simplifyAll();
  if (!divisor || ids.size() == 3)
    return false;
  // What was assumed of the old count says too little of the new one.
  for (Polynomial &bound : llvm::make_first_range(fits))
    bound = bound.substitute(
        [&](Value atom, const Term &) -> std::optional<Polynomial> {
          if (atom != count)
            return std::nullopt;
          return Polynomial::atom(count) * *divisor;
        });
  Value inner = ids.back();
  SmallVector<OpOperand *> idUses(llvm::make_pointer_range(inner.getUses())),
      countUses(llvm::make_pointer_range(count.getUses()));
  Emitter emit(inner.getDefiningOp()->getNextNode());
  Value extent = Polynomial(*divisor).emit(emit),
        outer = emit.id<gpu::GlobalIdOp>(ids.size()),
        flat = emit.add(emit.mul(outer, extent), inner),
        all = emit.mul(count, extent);
  for (OpOperand *use : idUses)
    use->set(flat);
  for (OpOperand *use : countUses)
    use->set(all);
  ids.push_back(outer);
  extents.push_back(*divisor);
  return true;
}

Value FlatIndices::emitHolds(Emitter &emit, function_ref<Value(Value)> lookup) {
  Value holds = emit.boolean(true);
  for (Value atom : positives)
    holds = emit.both(holds, emit.gt(lookup(atom), 0));
  // Floats cannot overflow, and a bit to spare covers their rounding.
  FloatType real = emit.getF64Type();
  auto number = [&](double value) -> Value {
    return arith::ConstantOp::create(emit, emit.getF64FloatAttr(value));
  };
  for (size_t index : llvm::seq(fits.size())) {
    const auto &fit = fits[index];
    const auto &[bound, width] = fit;
    if (llvm::any_of(ArrayRef(fits).take_front(index), [&](const auto &other) {
          return other.second == fit.second &&
                 (other.first - fit.first).terms.empty();
        }))
      continue;
    Value sum = number(0);
    for (const Term &term : bound.terms) {
      Value product = number(double(term.factor));
      for (Value atom : term.atoms)
        product = arith::MulFOp::create(
            emit, product,
            arith::SIToFPOp::create(
                emit, real, emit.convert(lookup(atom), emit.getI64Type())));
      sum = arith::AddFOp::create(
          emit, sum,
          arith::MaxNumFOp::create(emit, product,
                                   arith::NegFOp::create(emit, product)));
    }
    holds = emit.both(holds, Value(arith::CmpFOp::create(
                                 emit, arith::CmpFPredicate::OLT, sum,
                                 number(std::ldexp(1, int(width) - 2)))));
  }
  return holds;
}
