//===- Vectors.cpp - Where LLVM's vectoriser needs help -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Host/Vectors.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

/// An arm must be worth a branch that is often mispredicted.
constexpr int leastArmCost = 24;
/// The work limit, in stores that a load is moved past.
constexpr size_t maxStores = 64;

static bool isIntrinsic(const Value *value, Intrinsic::ID id) {
  auto *call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == id;
}

/// Roughly, in additions.
static int getCost(const Instruction &op) {
  if (op.getOpcode() == Instruction::FDiv || isIntrinsic(&op, Intrinsic::sqrt))
    return 12;
  if (isIntrinsic(&op, Intrinsic::masked_load))
    return 4;
  return !isa<PHINode, FreezeInst, GetElementPtrInst>(op);
}

static bool mostlyGathers(Loop &loop, ScalarEvolution &evolution) {
  int gathers = 0, work = 0;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &op : *block) {
      if (Value *pointer = getLoadStorePointerOperand(&op)) {
        const SCEV *address = evolution.getSCEV(pointer);
        bool steps = isa<SCEVAddRecExpr>(address);
        work += steps;
        gathers += !steps && !evolution.isLoopInvariant(address, &loop);
      } else if (op.getType()->isFloatingPointTy() ||
                 isa<CmpInst, SelectInst>(op) || op.isBitwiseLogicOp() ||
                 op.isShift()) {
        // Sums and products of integers are mostly the gathers' addresses.
        work += getCost(op);
      }
    }
  }
  return 2 * work < 3 * gathers;
}

PreservedAnalyses
mlir::offload::KeepGathersScalar::run(Function &function,
                                      FunctionAnalysisManager &analyses) {
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost() && mostlyGathers(*loop, evolution))
      addStringMetadataToLoop(loop, "llvm.loop.vectorize.width", 1);
  return PreservedAnalyses::all();
}

namespace {
/// The lanes in which a mask has this truth. With no mask, it is all of them.
using Lanes = PointerIntPair<Value *, 1, bool>;

/// The ops that give an operand of `user`, which only these lanes need.
struct Arm {
  Instruction *user;
  Lanes lanes;
  SmallVector<Instruction *> ops = {};
};
} // namespace

static Lanes getLanes(const Use &use) {
  User *user = use.getUser();
  unsigned at = use.getOperandNo();
  if (isa<SelectInst>(user) && at &&
      user->getOperand(0)->getType()->isVectorTy())
    return Lanes(user->getOperand(0), at == 1);
  if (isIntrinsic(user, Intrinsic::masked_store) && at == 0)
    return Lanes(user->getOperand(2), true);
  return {};
}

/// For each op of the block that could run later, the lanes that need it.
static DenseMap<Value *, Lanes> findNeeds(BasicBlock &block,
                                          AAResults &aliases) {
  DenseMap<Value *, Lanes> needs;
  SmallVector<Instruction *> stores;
  auto canSink = [&](Instruction &op) {
    if (!op.mayReadFromMemory())
      return !op.mayHaveSideEffects() && !isa<PHINode, AllocaInst>(op);
    if (!isIntrinsic(&op, Intrinsic::masked_load) || stores.size() > maxStores)
      return false;
    auto place =
        MemoryLocation::getForArgument(cast<CallBase>(&op), 0, nullptr);
    return none_of(stores, [&](Instruction *store) {
      return isModSet(aliases.getModRefInfo(store, place));
    });
  };
  for (Instruction &op : reverse(block)) {
    auto all = map_range(op.uses(), [&](const Use &use) {
      if (cast<Instruction>(use.getUser())->getParent() != &block)
        return Lanes();
      return needs.lookup_or(use.getUser(), getLanes(use));
    });
    if (!all.empty() && (*all.begin()).getPointer() && all_equal(all) &&
        canSink(op))
      needs.try_emplace(&op, *all.begin());
    if (op.mayWriteToMemory())
      stores.push_back(&op);
  }
  return needs;
}

/// An op that several users need belongs to the first.
static SmallVector<Arm> findArms(BasicBlock &block, AAResults &aliases) {
  DenseMap<Value *, Lanes> needs = findNeeds(block, aliases);
  SmallVector<Arm> arms;
  for (Instruction &user : block) {
    for (Use &use : user.operands()) {
      if (needs.contains(&user) || !needs.contains(use.get()))
        continue;
      Arm &arm = arms.emplace_back(Arm{&user, getLanes(use)});
      arm.ops.push_back(cast<Instruction>(use.get()));
    }
  }
  // Arms of the same lanes use each other's values, so all are skipped or none.
  DenseMap<Lanes, int> costs;
  for (Arm &arm : arms) {
    for (auto pending = std::exchange(arm.ops, {}); !pending.empty();) {
      Instruction *op = pending.pop_back_val();
      if (!needs.erase(op))
        continue;
      arm.ops.push_back(op);
      costs[arm.lanes] += getCost(*op);
      for (Value *operand : op->operands())
        if (needs.contains(operand))
          pending.push_back(cast<Instruction>(operand));
    }
    sort(arm.ops,
         [](Instruction *a, Instruction *b) { return a->comesBefore(b); });
  }
  erase_if(arms, [&](const Arm &arm) {
    return arm.ops.empty() || costs[arm.lanes] < leastArmCost;
  });
  return arms;
}

static void skipIfIdle(const Arm &arm) {
  IRBuilder<> builder(arm.user);
  Value *mask = arm.lanes.getPointer();
  // A lane may be poison where its result is unused, but a branch may not.
  mask = builder.CreateFreeze(mask);
  Value *any = builder.CreateOrReduce(
      arm.lanes.getInt() ? mask : builder.CreateNot(mask));
  BasicBlock *before = arm.user->getParent();
  Instruction *end =
      SplitBlockAndInsertIfThen(any, arm.user, /*Unreachable=*/false);
  for (Instruction *op : arm.ops)
    op->moveBefore(end->getIterator());
  builder.SetInsertPoint(arm.user);
  for (Instruction *op : arm.ops) {
    if (!op->isUsedOutsideOfBlock(end->getParent()))
      continue;
    PHINode *joined = builder.CreatePHI(op->getType(), 2);
    op->replaceUsesOutsideBlock(joined, end->getParent());
    joined->addIncoming(op, end->getParent());
    joined->addIncoming(Constant::getNullValue(op->getType()), before);
  }
}

PreservedAnalyses
mlir::offload::SkipIdleArms::run(Function &function,
                                 FunctionAnalysisManager &analyses) {
  SmallVector<Arm> arms;
  for (BasicBlock &block : function)
    append_range(arms,
                 findArms(block, analyses.getResult<AAManager>(function)));
  for_each(arms, skipIfIdle);
  return arms.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}
