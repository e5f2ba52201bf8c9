//===- Remainders.cpp - Periodic indices without division -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Remainders.h"

#include "Analysis/Linear.h"
#include "Analysis/Residues.h"
#include "Dialect/Emitter.h"

using namespace mlir;
using namespace mlir::offload;

/// A constant needs no division, and a quotient shares the remainder's.
static bool isWorthSkipping(const Residue &residue) {
  auto divides = [](Operation *user) {
    return isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(user);
  };
  // That is how a schedule takes a number apart.
  if (residue.kind == Residue::Unsigned &&
      Linear::of(residue.dividend).isAtom())
    return false;
  return residue.kind != Residue::Masked &&
         getIntegerWidth(residue.modulus) >= 32 &&
         !getSignedConstant(residue.modulus) &&
         llvm::none_of(residue.dividend.getUsers(), divides);
}

/// Moves the ops that only the block uses to its start.
static void sinkInto(Block &block, Operation *last) {
  for (Value operand : last->getOperands()) {
    Operation *op = operand.getDefiningOp();
    if (op && op->getBlock() == block.getParentOp()->getBlock() &&
        isa<arith::ArithDialect>(op->getDialect()) &&
        llvm::all_of(op->getUsers(), [&](Operation *user) {
          return user->getBlock() == &block;
        })) {
      op->moveBefore(&block, block.begin());
      sinkInto(block, op);
    }
  }
}

void offload::shortenRemainders(KernelOp kernel) {
  // The last op of an idiom comes first, and takes the others with it.
  SmallVector<Operation *> ops;
  kernel.walk([&](Operation *op) {
    if (op->getNumResults() == 1 && matchResidue(op->getResult(0)) &&
        !op->getParentOfType<memref::GenericAtomicRMWOp>())
      ops.push_back(op);
  });
  DenseSet<Block *> slow;
  for (Operation *op : llvm::reverse(ops)) {
    Value result = op->getResult(0);
    std::optional<Residue> residue = matchResidue(result);
    if (!residue || slow.contains(op->getBlock()) || !isWorthSkipping(*residue))
      continue;
    Emitter emit(op);
    auto [kind, near, modulus] = *residue;
    // `(i + n - 1) % n` is mostly in the second period.
    if (llvm::any_of(Linear::of(near).terms,
                     [period = Linear::of(modulus)](auto term) {
                       return period.getFactor(term.first) == term.second;
                     }))
      near = arith::MinUIOp::create(emit, near, emit.sub(near, modulus));
    // No negative dividend comes into range with a period this short.
    Value isShort = emit.both(
        emit.gt(modulus, 0),
        emit.le(modulus, int64_t(1) << (getIntegerWidth(modulus) - 2)));
    Value isInside =
        arith::CmpIOp::create(emit, arith::CmpIPredicate::ult, near,
                              emit.select(isShort, modulus, 0));
    auto branch = scf::IfOp::create(emit, result.getType(), isInside,
                                    /*withElseRegion=*/true);
    result.replaceAllUsesWith(branch.getResult(0));
    emit.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(emit, near);
    emit.setInsertionPointToEnd(branch.elseBlock());
    op->moveBefore(scf::YieldOp::create(emit, result));
    sinkInto(*branch.elseBlock(), op);
    slow.insert(branch.elseBlock());
  }
}
