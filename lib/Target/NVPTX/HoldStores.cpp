//===- HoldStores.cpp - Stores that wait for loads ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/NVPTX/HoldStores.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// A load that is more instructions back has most likely arrived.
constexpr size_t maxDistance = 256;
constexpr int64_t lineBytes = 128;

/// The instructions that lead straight to the store, the nearest first.
static SmallVector<Instruction *> findLead(StoreInst &store) {
  SmallVector<Instruction *> lead;
  auto getPrevious = [](Instruction *at) -> Instruction * {
    if (Instruction *previous = at->getPrevNode())
      return previous;
    BasicBlock *before = at->getParent()->getSinglePredecessor();
    return before ? before->getTerminator() : nullptr;
  };
  for (Instruction *at = getPrevious(&store); at && lead.size() < maxDistance;
       at = getPrevious(at))
    lead.push_back(at);
  return lead;
}

static bool isNumber(Type *type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

/// The last load from the store's line, unless the store waits for one anyway.
static LoadInst *findPendingLoad(StoreInst &store) {
  const DataLayout &layout = store.getDataLayout();
  int64_t place = 0;
  Value *base = GetPointerBaseWithConstantOffset(store.getPointerOperand(),
                                                 place, layout);
  if (!store.isSimple() || !isNumber(store.getValueOperand()->getType()) ||
      store.getPointerAddressSpace() > 1 ||
      !isa<Argument, PHINode>(getUnderlyingObject(base)))
    return nullptr;
  SmallPtrSet<Value *, 16> awaited(llvm::from_range, store.operand_values());
  LoadInst *pending = nullptr;
  for (Instruction *earlier : findLead(store)) {
    if (earlier->isTerminator() || awaited.contains(earlier))
      awaited.insert_range(earlier->operand_values());
    auto *load = dyn_cast<LoadInst>(earlier);
    int64_t other = 0;
    if (!load || !isNumber(load->getType()) ||
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), other,
                                         layout) != base ||
        AbsoluteDifference(other, place) >= lineBytes / 2)
      continue;
    if (awaited.contains(load))
      return nullptr;
    pending = pending ? pending : load;
  }
  return pending;
}

/// A number's bits, or those of a vector's first element.
static Value *getFirstBits(IRBuilder<> &builder, Value *value) {
  if (value->getType()->isVectorTy())
    value = builder.CreateExtractElement(value, uint64_t(0));
  return builder.CreateBitCast(
      value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
}

static void holdStoresOf(Function &function) {
  SmallVector<std::pair<StoreInst *, LoadInst *>> pairs;
  for (Instruction &instruction : instructions(function))
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      if (LoadInst *load = findPendingLoad(*store))
        pairs.emplace_back(store, load);
  if (pairs.empty())
    return;
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type *i32 = builder.getInt32Ty();
  // Only a true dependence binds ptxas, which does not know that this is 0.
  Value *zero = builder.CreateCall(InlineAsm::get(
      FunctionType::get(i32, false),
      "mov.u32 $0, %nctaid.y; shr.u32 $0, $0, 16;", "=r", false));
  for (auto [store, load] : pairs) {
    builder.SetInsertPoint(store);
    Value *value = store->getValueOperand(),
          *bits = getFirstBits(builder, value),
          *loaded = builder.CreateFreeze(getFirstBits(builder, load));
    Value *nothing =
        builder.CreateAnd(builder.CreateZExtOrTrunc(loaded, i32), zero);
    Value *same = builder.CreateBitCast(
        builder.CreateXor(bits,
                          builder.CreateZExtOrTrunc(nothing, bits->getType())),
        value->getType()->getScalarType());
    store->setOperand(
        0, value->getType()->isVectorTy()
               ? builder.CreateInsertElement(value, same, uint64_t(0))
               : same);
  }
}

void mlir::offload::holdStores(llvm::Module &module) {
  llvm::for_each(module, holdStoresOf);
}
