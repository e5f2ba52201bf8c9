//===- Coroutines.cpp - CPU threads that can wait at a barrier ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Host/Host.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using llvm::BasicBlock;
namespace intrinsic = llvm::Intrinsic;

/// The frame is allocated by the first block that runs, and reused by the rest.
static void makeCoroutine(llvm::Function &function,
                          llvm::ArrayRef<llvm::CallInst *> yields) {
  llvm::LLVMContext &context = function.getContext();
  llvm::Value *frameSlot = function.getArg(0), *ended = function.getArg(1);
  llvm::SmallVector<llvm::Instruction *> returns;
  for (BasicBlock &block : function)
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
      returns.push_back(block.getTerminator());

  BasicBlock &entry = function.getEntryBlock();
  // Allocas that precede the frame must not be used before it exists.
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(entry))
    if (llvm::isa<llvm::AllocaInst>(instruction))
      instruction.moveBefore(entry.begin());
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::Instruction *start = &*builder.GetInsertPoint();
  llvm::Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
  llvm::Value *null = llvm::Constant::getNullValue(pointer);
  llvm::Value *none = llvm::ConstantTokenNone::get(context);
  constexpr unsigned alignment = 64;
  llvm::Value *id = builder.CreateIntrinsic(
      intrinsic::coro_id, {builder.getInt32(alignment), null, null, null});
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNull(builder.CreateLoad(pointer, frameSlot)), start,
      false));
  llvm::Value *size = builder.CreateIntrinsic(intrinsic::coro_size, word, {});
  size = builder.CreateAdd(builder.CreateOr(size, alignment - 1),
                           builder.getInt64(1));
  llvm::FunctionCallee allocate = function.getParent()->getOrInsertFunction(
      "aligned_alloc", pointer, word, word);
  builder.CreateStore(
      builder.CreateCall(allocate, {builder.getInt64(alignment), size}),
      frameSlot);
  builder.SetInsertPoint(start);
  llvm::Value *handle = builder.CreateIntrinsic(
      intrinsic::coro_begin, {id, builder.CreateLoad(pointer, frameSlot)});
  // LLVM takes the handle for a new object, which is dead unless it escapes.
  builder.CreateStore(handle, frameSlot);

  BasicBlock *leave = BasicBlock::Create(context, "leave", &function);
  builder.SetInsertPoint(leave);
  builder.CreateIntrinsic(intrinsic::coro_end,
                          {handle, builder.getFalse(), none});
  builder.CreateRetVoid();
  for (llvm::Instruction *exit : returns) {
    builder.SetInsertPoint(exit);
    builder.CreateStore(builder.getInt8(1), ended);
    builder.CreateBr(leave);
    exit->eraseFromParent();
  }
  for (llvm::CallInst *yield : yields) {
    BasicBlock *before = yield->getParent(),
               *after = before->splitBasicBlock(yield);
    before->getTerminator()->eraseFromParent();
    yield->eraseFromParent();
    builder.SetInsertPoint(before);
    llvm::Value *why = builder.CreateIntrinsic(intrinsic::coro_suspend,
                                               {none, builder.getFalse()});
    builder.CreateSwitch(why, leave)->addCase(builder.getInt8(0), after);
  }
  function.setPresplitCoroutine();
}

void mlir::offload::lowerYields(llvm::Module &module) {
  llvm::Function *yield = module.getFunction(yieldFunction);
  if (!yield)
    return;
  llvm::MapVector<llvm::Function *, SmallVector<llvm::CallInst *>> calls;
  for (llvm::User *user : yield->users())
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(user))
      calls[call->getFunction()].push_back(call);
  for (auto &[function, yields] : calls)
    if (function->arg_size() >= 2)
      makeCoroutine(*function, yields);
}
