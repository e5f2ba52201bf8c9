//===- TwoThreads.cpp - The constraints on two threads of a launch --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/TwoThreads.h"

#include "Analysis/Kernels.h"
#include "Safety/Inverses.h"

using namespace mlir;
using namespace mlir::offload;

TwoThreads::TwoThreads(KernelOp kernel, Polynomials &algebra,
                       ArrayRef<int64_t> limits, IsSame isShared)
    : RunPair(isShared), algebra(algebra) {
  SmallVector<int64_t> block = getStatedBlock(kernel);
  for (unsigned id = 0; id < Partition::NumIds; ++id) {
    for (unsigned run : {0, 1}) {
      Expr &own = ids[run][id];
      own = id >= Partition::GlobalId && !block.empty() && seesBlock(kernel)
                ? ids[run][Partition::BlockId + id % 3] * block[id % 3] +
                      ids[run][id % 3]
            : limits[id] == 1 ? 0
                              : system.addVariable();
      system.requireIndex(own, limits[id]);
    }
  }
}

std::optional<RunPair::Expr> TwoThreads::lookup(Value atom, unsigned run) {
  if (std::optional<unsigned> id = algebra.findId(atom))
    return ids[run][*id];
  if (algebra.unify(atom) != atom)
    return evaluate(algebra.unify(atom), run);
  return std::nullopt;
}

void TwoThreads::assumeSwaps(ArrayRef<Access> accesses, IsSame isSame) {
  SetVector<Value> atoms;
  for (const Access &access : accesses)
    for (Value index : access.indices)
      for (const auto &term : algebra.get(index).terms)
        for (unsigned number : term.first)
          atoms.insert(algebra.getAtom(number));
  for (Value atom : atoms)
    if (Value x = undoXor(atom, isSame))
      for (unsigned run : {0, 1})
        if (Expr mine = evaluate(x, run), partner = evaluate(atom, 1 - run);
            areEqual(mine, partner))
          system.requireEQ(evaluate(atom, run), evaluate(x, 1 - run));
}

void TwoThreads::assumeCarries(Operation *guarded, IsSame isSame) {
  SetVector<Value> atoms;
  for (const Fact &fact : algebra.describePath(guarded))
    for (Value atom : llvm::make_first_range(fact.sum.terms))
      atoms.insert(algebra.unify(atom));
  for (Value atom : atoms)
    if (auto op = atom.getDefiningOp<arith::AndIOp>();
        op && isSame(op.getRhs()))
      for (unsigned run : {0, 1})
        if (Expr mask = evaluate(op.getRhs(), run),
            x = evaluate(op.getLhs(), run),
            other = evaluate(op.getLhs(), 1 - run);
            areEqual(evaluate(atom, run), 0) && areEqual(other, x + mask))
          system.requireEQ(evaluate(atom, 1 - run), mask);
}
