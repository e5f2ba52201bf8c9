//===- RunPair.cpp - Constraints on two runs of one body ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/RunPair.h"

#include "Analysis/Loops.h"
#include "Dialect/Emitter.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limits, in atoms that are explained and in wraps that are modelled.
constexpr unsigned maxAtoms = 24, maxWraps = 6;
/// More iterations of one loop than this would take days.
constexpr int64_t maxTrips = int64_t(1) << 48;

static Expr shiftLeft(const Expr &expr, unsigned bits) {
  return expr * (int64_t(1) << bits / 2) * (int64_t(1) << (bits - bits / 2));
}

Expr RunPair::translate(const Linear &sum, unsigned run) {
  if (sum.overflowed)
    return system.addVariable();
  Expr expr = sum.constant;
  for (auto [atom, factor] : sum.terms)
    expr = expr + translate(atom, run) * factor;
  return expr;
}

Expr RunPair::evaluate(const Linear &sum, unsigned width, unsigned run) {
  Expr expr = translate(sum, run);
  if (ensure([&](Magnitudes &sizes) { return sizes.fits(sum, width); }))
    return expr;
  Expr half = shiftLeft(1, width - 1);
  auto requireFits = [&](const Expr &value) {
    system.requireIndex(value + half, half * 2);
  };
  for (Value atom : llvm::make_first_range(sum.terms))
    requireFits(translate(atom, run));
  if (isAtLeast(expr, half * -1) && isAtLeast(half - 1, expr))
    return expr;
  expr = ++numWraps > maxWraps ? system.addVariable()
                               : expr - shiftLeft(system.addVariable(), width);
  requireFits(expr);
  return expr;
}

Expr RunPair::evaluate(Value value, unsigned run) {
  if (auto known = values.find(getKey(value, run)); known != values.end())
    return known->second;
  Expr expr = evaluate(Linear::of(value), getIntegerWidth(value), run);
  return values[getKey(value, run)] = expr;
}

Expr RunPair::evaluateIndex(Value index, unsigned run) {
  // To wrap into a buffer, a sum must come near 2^64.
  Linear sum = Linear::of(index);
  return magnitudes.of(sum) < 0x1p64 - 4 * maxExtent ? translate(sum, run)
                                                     : evaluate(index, run);
}

bool RunPair::isAtLeast(const Expr &expr, const Expr &least) const {
  IntegerSystem below = system;
  below.requireLT(expr, least);
  return below.isEmpty();
}

void RunPair::assume(const Fact &fact, unsigned run) {
  auto total = [&](const Linear &sum) {
    Expr expr = sum.constant;
    for (auto [value, factor] : sum.terms)
      expr = expr + evaluate(value, run) * factor;
    return expr;
  };
  for (const Linear &condition : fact.given)
    if (condition.overflowed || !isAtLeast(total(condition), 0))
      return;
  if (!fact.sum.overflowed)
    system.requireLE(0, total(fact.sum));
}

Expr RunPair::translate(Value atom, unsigned run) {
  if (std::optional<Expr> known = lookup(atom, run))
    return *known;
  Key key = getKey(atom, run);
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
  if (scf::ForOp loop = getCountedLoop(atom)) {
    int64_t step = getSignedConstant(loop.getStep()).value_or(0);
    if (step < 2 || (loop.getUnsignedCmp() &&
                     !isAtLeast(evaluate(loop.getUpperBound(), run), 0)))
      return;
    Expr trips = system.addVariable();
    system.requireEQ(variable - evaluate(loop.getLowerBound(), run),
                     trips * step);
    if (!small && !llvm::isPowerOf2_64(step))
      system.requireLT(trips, maxTrips);
  } else if (isExtent(atom) || isa_and_nonnull<gpu::BlockIdOp>(op)) {
    system.requireLE(0, variable);
  } else if (isa_and_nonnull<arith::RemSIOp, arith::RemUIOp, arith::AndIOp>(
                 op)) {
    int64_t by = getSignedConstant(op->getOperand(1)).value_or(0);
    by += isa<arith::AndIOp>(op) && by < INT64_MAX;
    // Wrapping, and reading as unsigned, keep only remainders by powers of 2.
    bool isPower = by > 0 && llvm::isPowerOf2_64(by);
    if (by < 1 || (!isPower && isa<arith::AndIOp>(op)))
      return;
    Expr dividend = isPower ? translate(Linear::of(op->getOperand(0)), run)
                            : evaluate(op->getOperand(0), run);
    if (isPower || isa<arith::RemSIOp>(op) || isAtLeast(dividend, 0))
      system.requireEQ(dividend - variable, system.addVariable() * by);
  }
}
