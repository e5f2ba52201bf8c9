//===- Legalize.cpp - What a device needs of its LLVM IR ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Legalize.h"

#include "Conversion/Common/DeviceModule.h"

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

/// No other device, and no host thread, touches a launch's buffers as it runs.
static StringRef getScope(Vendor vendor, unsigned addressSpace) {
  bool isShared = addressSpace == workgroupSpace;
  return vendor == Vendor::Nvidia ? (isShared ? "block" : "device")
         : vendor == Vendor::Amd  ? (isShared ? "workgroup" : "agent")
                                  : "";
}

static void scopeAtomic(llvm::Instruction &atomic, Vendor vendor,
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
  llvm::setAtomicSyncScopeID(
      &atomic, context.getOrInsertSyncScopeID(getScope(vendor, space)));
  if (update && !keepsOrder)
    update->setOrdering(llvm::AtomicOrdering::Monotonic);
  if (swap && !keepsOrder)
    swap->setSuccessOrdering(llvm::AtomicOrdering::Monotonic);
  // Without these, AMD's back end makes a loop of most of them.
  if (update && vendor == Vendor::Amd)
    for (StringRef promise :
         {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"})
      update->setMetadata(promise, llvm::MDNode::get(context, {}));
}

void offload::legalize(Operation *source, llvm::Module &module) {
  Vendor vendor = *getVendor(getArch(source));
  llvm::for_each(module.globals(), declareDynamicMemory);
  for (auto original : source->getRegion(0).getOps<FunctionOpInterface>()) {
    llvm::Function *function = module.getFunction(original.getName());
    if (!function)
      continue;
    bool keepsOrder = vendor == Vendor::Cpu || original->hasAttr(mark::mayRace);
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(*function))) {
      if (auto *alloca = dyn_cast<llvm::AllocaInst>(&instruction))
        moveToPrivateSpace(alloca);
      else if (instruction.isAtomic())
        scopeAtomic(instruction, vendor, keepsOrder);
      else if (llvm::getLoadStorePointerOperand(&instruction))
        llvm::setLoadStoreAlignment(
            &instruction,
            std::min(llvm::getLoadStoreAlignment(&instruction), maxAlignment));
    }
  }
}

/// From sm_100, LLVM cannot select a truncation of two words to two bits.
static llvm::Value *testLowBits(llvm::Instruction &truncation) {
  llvm::IRBuilder<> builder(&truncation);
  return builder.CreateIsNotNull(
      builder.CreateAnd(truncation.getOperand(0), 1));
}

/// LLVM never finishes with a choice between f80s, but can choose their bits.
static llvm::Value *chooseBits(llvm::Instruction &choice) {
  llvm::IRBuilder<> builder(&choice);
  llvm::Type *type = choice.getType(),
             *bits = type->getWithNewType(builder.getIntNTy(80));
  auto *phi = dyn_cast<llvm::PHINode>(&choice);
  llvm::Instruction *copy = builder.Insert(choice.clone());
  copy->setFastMathFlags({});
  copy->mutateType(bits);
  for (llvm::Use &use : llvm::drop_begin(copy->operands(), phi ? 0 : 1)) {
    builder.SetInsertPoint(
        phi ? phi->getIncomingBlock(use.getOperandNo())->getTerminator()
            : copy);
    use = builder.CreateBitCast(use, bits);
  }
  builder.SetInsertPoint(*copy->getInsertionPointAfterDef());
  return builder.CreateBitCast(copy, type);
}

void offload::legalizeOptimized(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction &old :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      llvm::Type *type = old.getType();
      if (isa<llvm::TruncInst>(old) && type->isVectorTy() &&
          type->isIntOrIntVectorTy(1))
        old.replaceAllUsesWith(testLowBits(old));
      else if (isa<llvm::SelectInst, llvm::PHINode>(old) &&
               type->getScalarType()->isX86_FP80Ty())
        old.replaceAllUsesWith(chooseBits(old));
      else
        continue;
      old.eraseFromParent();
    }
  }
}

std::string offload::legalizePtx(StringRef ptx) {
  std::string result;
  llvm::raw_string_ostream out(result);
  for (StringRef line : llvm::split(ptx.rtrim('\n'), '\n')) {
    // It negates in 32 bits, and then takes -32768 to be extended already.
    // Only here is each of these in sight: the back end makes some.
    StringRef rest = line.ltrim(), name = rest.take_front(3);
    if (!rest.consume_front("neg.s16") && !rest.consume_front("abs.s16")) {
      out << line << '\n';
      continue;
    }
    auto [to, from] = rest.trim().split(',');
    out << "\t{ .reg .s32 wide; cvt.s32.s16 wide," << from << ' ' << name
        << ".s32 wide, wide; cvt.u16.u32 " << to << ", wide; }\n";
  }
  return result;
}
