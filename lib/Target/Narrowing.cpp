//===- Narrowing.cpp - Arithmetic in 32 bits where it fits ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Narrowing.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace {
/// Whether a value is the zero extension of its low half, or the sign
/// extension.
struct Fit {
  bool asUnsigned = true, asSigned = true;
  explicit operator bool() const { return asUnsigned || asSigned; }
  Fit operator&(Fit other) const {
    return {asUnsigned && other.asUnsigned, asSigned && other.asSigned};
  }
};

class Narrower {
public:
  Narrower(LazyValueInfo &values, ScalarEvolution &evolution)
      : values(values), evolution(evolution) {}
  bool run(Function &function);

private:
  Fit findFit(Value *value, Instruction *at);
  Fit judge(Instruction &op);
  bool isBoundsCheck(Instruction &op, unsigned index);
  Value *getLow(Value *value, Instruction *at);
  Value *emitLow(Instruction &op, Fit fit);

  LazyValueInfo &values;
  ScalarEvolution &evolution;
};
} // namespace

Fit Narrower::findFit(Value *value, Instruction *at) {
  const SCEV *expr = evolution.getSCEV(value);
  ConstantRange known =
      values.getConstantRange(value, at, /*UndefAllowed=*/false);
  ConstantRange range = evolution.getSignedRange(expr).intersectWith(
      known.intersectWith(evolution.getUnsignedRange(expr)));
  return {range.getActiveBits() <= 32, range.getMinSignedBits() <= 32};
}

/// The low half of these depends only on the low halves of their operands.
static bool wraps(const Instruction &op) {
  if (op.getOpcode() == Instruction::Shl) {
    auto *shift = dyn_cast<ConstantInt>(op.getOperand(1));
    return shift && shift->getValue().ult(32);
  }
  return op.isBitwiseLogicOp() || isa<SelectInst, PHINode>(op) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                      op.getOpcode());
}

Fit Narrower::judge(Instruction &op) {
  constexpr Fit never = {false, false};
  if (!(isa<ICmpInst>(op) ? op.getOperand(0) : &op)->getType()->isIntegerTy(64))
    return never;
  if (wraps(op))
    return findFit(&op, &op);
  bool divides = op.getOpcode() == Instruction::UDiv ||
                 op.getOpcode() == Instruction::URem;
  auto *shift = op.getOpcode() == Instruction::LShr
                    ? dyn_cast<ConstantInt>(op.getOperand(1))
                    : nullptr;
  bool isUnsigned = divides || (shift && shift->getValue().ult(32));
  if (!isUnsigned && !isa<ICmpInst, MinMaxIntrinsic>(op))
    return never;
  return findFit(op.getOperand(0), &op) & findFit(op.getOperand(1), &op) &
         Fit{true, !isUnsigned};
}

Value *Narrower::getLow(Value *value, Instruction *at) {
  IRBuilder<> builder(at);
  if (isa<ZExtInst, SExtInst>(value))
    if (Value *source = cast<Instruction>(value)->getOperand(0);
        source->getType()->isIntegerTy(32))
      return source;
  return builder.CreateTrunc(value, builder.getInt32Ty());
}

Value *Narrower::emitLow(Instruction &op, Fit fit) {
  IRBuilder<> builder(&op);
  auto low = [&](unsigned i) { return getLow(op.getOperand(i), &op); };
  // Values that fit only as unsigned numbers are not negative.
  auto order = [&](CmpInst::Predicate predicate) {
    return fit.asSigned ? predicate : ICmpInst::getUnsignedPredicate(predicate);
  };
  if (auto *phi = dyn_cast<PHINode>(&op))
    return builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
  if (isa<SelectInst>(op))
    return builder.CreateSelect(op.getOperand(0), low(1), low(2));
  if (auto *compare = dyn_cast<ICmpInst>(&op))
    return builder.CreateICmp(order(compare->getPredicate()), low(0), low(1));
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&op)) {
    bool isMin = ICmpInst::isLT(extreme->getPredicate());
    return builder.CreateBinaryIntrinsic(
        ICmpInst::isSigned(order(extreme->getPredicate()))
            ? (isMin ? Intrinsic::smin : Intrinsic::smax)
            : (isMin ? Intrinsic::umin : Intrinsic::umax),
        low(0), low(1));
  }
  // Without its flag, neighbouring accesses no longer look like neighbours.
  if (auto *either = dyn_cast<PossiblyDisjointInst>(&op))
    return builder.CreateOr(low(0), low(1), "", either->isDisjoint());
  return builder.CreateBinOp(cast<BinaryOperator>(op).getOpcode(), low(0),
                             low(1));
}

/// An index that was widened from 32 bits meets a size that was not. The size,
/// cut off at 2^31, gives the same answer and is worked out once.
bool Narrower::isBoundsCheck(Instruction &op, unsigned index) {
  auto *compare = dyn_cast<ICmpInst>(&op);
  if (!compare || !op.getOperand(0)->getType()->isIntegerTy(64))
    return false;
  CmpInst::Predicate order =
      index ? compare->getSwappedPredicate() : compare->getPredicate();
  return (order == CmpInst::ICMP_ULT || order == CmpInst::ICMP_UGE) &&
         isa<SExtInst>(op.getOperand(index)) &&
         findFit(op.getOperand(index), &op).asSigned &&
         evolution.isKnownNonNegative(
             evolution.getSCEV(op.getOperand(1 - index)));
}

bool Narrower::run(Function &function) {
  // All is judged first, since the analyses do not survive a change.
  std::vector<std::pair<Instruction *, Fit>> fitting;
  std::vector<Use *> sizes;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &op : *block) {
      if (Fit fit = judge(op)) {
        fitting.emplace_back(&op, fit);
      } else if (bool isFirst = isBoundsCheck(op, 0);
                 isFirst || isBoundsCheck(op, 1)) {
        fitting.emplace_back(&op, Fit());
        sizes.push_back(&op.getOperandUse(isFirst));
      }
    }
  for (Use *size : sizes) {
    IRBuilder<> builder(cast<Instruction>(size->getUser()));
    size->set(builder.CreateBinaryIntrinsic(Intrinsic::umin, *size,
                                            builder.getInt64(1U << 31)));
  }
  std::vector<std::pair<PHINode *, PHINode *>> phis;
  for (auto [op, fit] : fitting) {
    Value *low = emitLow(*op, fit);
    IRBuilder<> builder(op);
    if (auto *phi = dyn_cast<PHINode>(op)) {
      builder.SetInsertPoint(op->getParent()->getFirstInsertionPt());
      phis.emplace_back(phi, cast<PHINode>(low));
    }
    op->replaceAllUsesWith(
        builder.CreateIntCast(low, op->getType(), !fit.asUnsigned));
  }
  for (auto [phi, low] : phis)
    for (auto [value, from] : zip(phi->incoming_values(), phi->blocks())) {
      int earlier = low->getBasicBlockIndex(from);
      low->addIncoming(earlier >= 0 ? low->getIncomingValue(earlier)
                                    : getLow(value, from->getTerminator()),
                       from);
    }
  for (auto [op, fit] : fitting)
    op->eraseFromParent();
  return !fitting.empty();
}

PreservedAnalyses
mlir::offload::NarrowArithmetic::run(Function &function,
                                     FunctionAnalysisManager &analyses) {
  return Narrower(analyses.getResult<LazyValueAnalysis>(function),
                  analyses.getResult<ScalarEvolutionAnalysis>(function))
                 .run(function)
             ? PreservedAnalyses::none()
             : PreservedAnalyses::all();
}
