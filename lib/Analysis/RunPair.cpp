//===- RunPair.cpp - Constraints on two runs of one body ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/RunPair.h"

#include "Dialect/Emitter.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limit, in atoms that are explained.
constexpr unsigned maxAtoms = 24;

Expr RunPair::translate(const Linear &sum, unsigned run) {
  if (sum.overflowed)
    return system.addVariable();
  Expr expr = sum.constant;
  for (auto [atom, factor] : sum.terms)
    expr = expr + translate(atom, run) * factor;
  return expr;
}

bool RunPair::isAtLeast(const Expr &expr, int64_t least) const {
  IntegerSystem below = system;
  below.requireLT(expr, least);
  return below.build().isEmpty();
}

void RunPair::assume(const Fact &fact, unsigned run) {
  for (Value value : fact.nonNegative)
    if (!isAtLeast(translate(Linear::of(value), run), 0))
      return;
  for (Value value : llvm::concat<const Value>(fact.exact, fact.nonNegative)) {
    Linear sum = Linear::of(value);
    unsigned width = getIntegerWidth(value);
    if (width == 64 || sum == Linear::atom(value))
      continue;
    // A narrow sum may have wrapped.
    int64_t half = int64_t(1) << (width - 1);
    Expr expr = translate(sum, run);
    if (!isAtLeast(expr, -half) || !isAtLeast(expr * -1, 1 - half))
      return;
  }
  if (!fact.sum.overflowed)
    system.requireLE(0, translate(fact.sum, run));
}

Expr RunPair::translate(Value atom, unsigned run) {
  if (std::optional<Expr> known = lookup(atom, run))
    return *known;
  std::pair key(atom, isShared(atom) ? 2 : run);
  if (auto known = atoms.find(key); known != atoms.end())
    return known->second;
  Expr variable = atoms[key] = system.addVariable();
  if (atoms.size() <= maxAtoms)
    explain(atom, variable, run);
  return variable;
}

void RunPair::explain(Value atom, const Expr &variable, unsigned run) {
  for (const Fact &fact : describeAtom(atom).facts)
    assume(fact, run);
  Operation *op = atom.getDefiningOp();
  auto isMultiple = [&](const Expr &expr, int64_t of) {
    system.requireEQ(expr, system.addVariable() * of);
  };
  auto operand = [&](Value value) { return translate(Linear::of(value), run); };
  if (scf::ForOp loop = scf::getForInductionVarOwner(atom)) {
    if (std::optional<int64_t> step = getConstantIntValue(loop.getStep()))
      isMultiple(variable - operand(loop.getLowerBound()), *step);
  } else if (isa_and_nonnull<gpu::BlockIdOp, memref::DimOp, DimOp>(op)) {
    system.requireLE(0, variable);
  } else if (isa_and_nonnull<arith::RemSIOp, arith::RemUIOp, arith::AndIOp>(
                 op)) {
    Linear divisor = Linear::of(op->getOperand(1));
    if (!divisor.isConstant())
      return;
    int64_t by = divisor.constant;
    by += isa<arith::AndIOp>(op) && by < INT64_MAX;
    // Wrapping, and reading as unsigned, keep only remainders by powers of 2.
    Value dividend = op->getOperand(0);
    Expr sum = operand(dividend);
    bool isSmall =
        isAtLeast(sum, 0) &&
        (dividend.getType().isIndex() ||
         isAtLeast(sum * -1,
                   -llvm::maxIntN(dividend.getType().getIntOrFloatBitWidth())));
    if (by > 0 &&
        (llvm::isPowerOf2_64(by) || (isSmall && !isa<arith::AndIOp>(op))))
      isMultiple(sum - variable, by);
  }
}
