//===- LargeFunctions.cpp - Keeping LLVM's time linear --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/LargeFunctions.h"

#include "mlir/Support/LLVM.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace mlir;
using namespace mlir::offload;

constexpr size_t maxBlocks = 256, maxChecks = 128, maxArguments = 128;

/// Only the branches of our checks have weights.
static bool endsInCheck(const llvm::BasicBlock &block) {
  return llvm::hasBranchWeightMD(*block.getTerminator());
}

/// InstCombine sinks each value toward its use one check at a time.
static void pinValues(llvm::Function &function) {
  if (size_t(llvm::count_if(function, endsInCheck)) <= maxChecks)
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
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass,
                                                     llvm::Any unit) {
    return pass != "ConstraintEliminationPass" ||
           llvm::any_cast<const llvm::Function *>(unit)->size() <= maxBlocks;
  });
}

LargeFunctions::~LargeFunctions() {
  if (llvm::Function *pin = llvm::Intrinsic::getDeclarationIfExists(
          &module, llvm::Intrinsic::fake_use))
    for (llvm::User *use : llvm::make_early_inc_range(pin->users()))
      cast<llvm::Instruction>(use)->eraseFromParent();
  if (llvm::Triple(module.getTargetTriple()).isGPU())
    return;
  llvm::for_each(module, spareWrapper);
}
