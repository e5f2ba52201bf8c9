//===- Legalize.cpp - What a device needs of its LLVM IR ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Legalize.h"

#include "Dialect/Marks.h"
#include "Target/Target.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::offload;

constexpr unsigned workgroupSpace = 3;
/// A device's copy of a buffer keeps the host's alignment up to this.
constexpr llvm::Align maxAlignment = llvm::Align::Constant<16>();

/// Upstream makes it a variable of no size, which LLVM takes at its word.
static void declareDynamicMemory(llvm::GlobalVariable &global) {
  if (global.getAddressSpace() != workgroupSpace ||
      !global.getName().starts_with("__dynamic_shmem__"))
    return;
  global.setInitializer(nullptr);
  global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  global.setAlignment(maxAlignment);
}

static void moveToPrivateSpace(llvm::AllocaInst *alloca) {
  unsigned space = alloca->getDataLayout().getAllocaAddrSpace();
  if (alloca->getAddressSpace() == space)
    return;
  llvm::IRBuilder<> builder(alloca);
  llvm::AllocaInst *moved = builder.CreateAlloca(alloca->getAllocatedType(),
                                                 space, alloca->getArraySize());
  moved->setAlignment(alloca->getAlign());
  alloca->replaceAllUsesWith(
      builder.CreateAddrSpaceCast(moved, alloca->getType()));
  alloca->eraseFromParent();
}

static void scopeAtomic(llvm::Instruction &atomic, const Target &target,
                        bool keepsOrder) {
  llvm::LLVMContext &context = atomic.getContext();
  // The fences of a barrier are narrow enough.
  if (llvm::getAtomicSyncScopeID(&atomic) ==
      context.getOrInsertSyncScopeID("workgroup"))
    return;
  auto *update = dyn_cast<llvm::AtomicRMWInst>(&atomic);
  auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
  unsigned space = update ? update->getPointerAddressSpace()
                   : swap ? swap->getPointerAddressSpace()
                          : 0;
  target.scopeAtomic(atomic, space == workgroupSpace);
  if (update && !keepsOrder)
    update->setOrdering(llvm::AtomicOrdering::Monotonic);
  if (swap && !keepsOrder)
    swap->setSuccessOrdering(llvm::AtomicOrdering::Monotonic);
}

void offload::legalize(Operation *source, llvm::Module &module) {
  const Target &target = *getTarget(source);
  llvm::for_each(module.globals(), declareDynamicMemory);
  for (auto original : source->getRegion(0).getOps<FunctionOpInterface>()) {
    llvm::Function *function = module.getFunction(original.getName());
    if (!function)
      continue;
    bool keepsOrder =
        !target.getHardware().isGpu || hasRole(original, Role::MayRace);
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(*function))) {
      if (auto *alloca = dyn_cast<llvm::AllocaInst>(&instruction))
        moveToPrivateSpace(alloca);
      else if (instruction.isAtomic())
        scopeAtomic(instruction, target, keepsOrder);
      else if (llvm::getLoadStorePointerOperand(&instruction))
        llvm::setLoadStoreAlignment(
            &instruction,
            std::min(llvm::getLoadStoreAlignment(&instruction), maxAlignment));
    }
  }
}
