//===- LargeFunctions.cpp - Keeping LLVM's time linear --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/LargeFunctions.h"

#include "mlir/Support/LLVM.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace mlir;
using namespace mlir::offload;

constexpr size_t maxChecks = 8, maxInstructions = 4000, maxArguments = 128,
                 loadsBetweenPins = 16;

/// Only the branches of our checks have weights.
static bool endsInCheck(const llvm::BasicBlock &block) {
  return llvm::hasBranchWeightMD(*block.getTerminator());
}

static bool isLarge(const llvm::Function &function) {
  return function.getInstructionCount() > maxInstructions &&
         size_t(llvm::count_if(function, endsInCheck)) > maxChecks;
}

/// InstCombine sinks each value toward its use one check at a time.
static void pinValues(llvm::Function &function) {
  if (!isLarge(function))
    return;
  for (llvm::BasicBlock &block :
       llvm::make_filter_range(function, endsInCheck)) {
    llvm::IRBuilder<> builder(block.getTerminator());
    for (llvm::Instruction &value : block)
      if (isa<llvm::LoadInst, llvm::BinaryOperator>(value) &&
          value.isUsedOutsideOfBlock(&block))
        builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::fake_use,
                                {&value});
  }
}

/// The code generator compares each argument that goes on the stack with every
/// other. A function that only passes them on loses little without it.
static void spareWrapper(llvm::Function &function) {
  if (function.size() != 1 ||
      function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
      llvm::none_of(function.front(), [](llvm::Instruction &instruction) {
        auto *call = dyn_cast<llvm::CallInst>(&instruction);
        return call && call->arg_size() > maxArguments;
      }))
    return;
  function.addFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::NoInline);
}

LargeFunctions::LargeFunctions(llvm::Module &module,
                               llvm::PassInstrumentationCallbacks &callbacks)
    : module(module) {
  llvm::for_each(module, pinValues);
  // This pass compares each condition with all before it.
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef pass, llvm::Any unit) {
        return pass != "ConstraintEliminationPass" ||
               !isLarge(*llvm::any_cast<const llvm::Function *>(unit));
      });
}

/// The code generator sinks values too, which keeps loads in flight. The pins
/// that stay bound how many, and with that the register allocator's work.
static void thinPins(llvm::Function &function) {
  size_t loads = 0;
  for (llvm::BasicBlock &block : function) {
    SmallVector<llvm::Instruction *> pins;
    for (llvm::Instruction &instruction : block) {
      loads += isa<llvm::LoadInst>(instruction);
      if (auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == llvm::Intrinsic::fake_use)
        pins.push_back(call);
    }
    if (pins.empty())
      continue;
    // The x86 back end would otherwise branch for each check of a group.
    block.getTerminator()->setMetadata(
        llvm::LLVMContext::MD_unpredictable,
        llvm::MDNode::get(block.getContext(), {}));
    if (loads >= loadsBetweenPins)
      loads = 0;
    else
      for (llvm::Instruction *pin : pins)
        pin->eraseFromParent();
  }
}

LargeFunctions::~LargeFunctions() {
  llvm::for_each(module, thinPins);
  if (llvm::Triple(module.getTargetTriple()).isGPU())
    return;
  llvm::for_each(module, spareWrapper);
}
