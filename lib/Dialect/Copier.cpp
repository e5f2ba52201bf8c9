//===- Copier.cpp - Computing a value somewhere else ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Copier.h"

#include "Dialect/Divisions.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"

using namespace mlir;
using namespace mlir::offload;

/// Ops outside are copied too, to this depth, so that equal values are one.
constexpr unsigned maxOutsideDepth = 12;

Copier::Copier(Emitter &emit, KernelOp kernel, ValueRange args,
               ValueRange threads)
    : Copier(emit, [](Operation *) { return true; }) {
  mapping.map(kernel.getParameters(), args);
  for (Operation &op : kernel.front()) {
    if (auto buffer = dyn_cast<BufferOp>(op))
      mapping.map(buffer.getResult(), mapping.lookup(buffer.getSource()));
    else if (auto count = dyn_cast<ThreadCountOp>(op))
      mapping.map(count.getResult(), threads[count.getAxis()]);
    else if (auto dim = dyn_cast<DimOp>(op))
      mapping.map(dim.getResult(), emit.dim(mapping.lookup(dim.getSource()),
                                            *dim.getConstantIndex()));
  }
}

Operation *Copier::unique(Operation *op) {
  using Equivalence = OperationEquivalence;
  SmallVector<Operation *, 1> &alike = made[Equivalence::computeHash(
      op, Equivalence::directHashValue, Equivalence::ignoreHashValue,
      Equivalence::IgnoreLocations)];
  for (Operation *other : alike)
    if (Equivalence::isEquivalentTo(op, other, Equivalence::IgnoreLocations)) {
      op->erase();
      return other;
    }
  alike.push_back(op);
  return op;
}

Value Copier::copyChoice(scf::IfOp branch, unsigned result) {
  Value condition = copy(branch.getCondition()),
        yes = copy(branch.thenYield().getOperand(result)),
        no = copy(branch.elseYield().getOperand(result));
  return condition && yes && no ? emit.select(condition, yes, no) : nullptr;
}

Value Copier::copy(Value value, unsigned depth) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (!op)
    return isInside(value.getParentBlock()->getParentOp()) ? nullptr : value;
  bool isPlain = isMemoryEffectFree(op) && !op->getNumRegions() &&
                 !isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  if (!isInside(op) && (!isPlain || ++depth > maxOutsideDepth))
    return value;
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Value choice = copyChoice(branch, cast<OpResult>(value).getResultNumber());
    if (choice)
      mapping.map(value, choice);
    return choice;
  }
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(copy(operand, depth)))
      return nullptr;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    auto results =
        affine::expandAffineMap(emit, op->getLoc(), apply.getMap(), operands);
    return results ? results->front() : nullptr;
  }
  if (!isPlain)
    return nullptr;
  bool divides = mayTrap(op);
  if (divides)
    if (Value known =
            quotients.lookup({op->getName(), operands[0], operands[1]}))
      return known;
  Operation *twin = emit.insert(op->clone());
  twin->setOperands(operands);
  if (SmallVector<Value> folded;
      !operands.empty() && twin->getNumResults() == 1 &&
      llvm::all_of(operands,
                   [](Value operand) {
                     return getConstantIntValue(operand).has_value();
                   }) &&
      !divides && succeeded(emit.tryFold(twin, folded)) && !folded.empty()) {
    twin->erase();
    if (llvm::is_contained(operands, folded[0])) {
      mapping.map(value, folded[0]);
      return folded[0];
    }
    twin = folded[0].getDefiningOp();
  }
  if (divides) {
    quotients[{op->getName(), operands[0], operands[1]}] = twin->getResult(0);
    guardDivisor(twin);
  } else {
    twin = unique(twin);
  }
  mapping.map(op->getResults(), twin->getResults());
  return mapping.lookup(value);
}
