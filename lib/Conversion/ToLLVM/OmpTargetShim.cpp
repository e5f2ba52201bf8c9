//===- OmpTargetShim.cpp - The omptarget runtime, linked in ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/OmpTargetShim.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"

using namespace mlir;

/// lib/Runtime/OmpTarget/Shim.cpp, compiled by the build.
static const unsigned char bitcode[] = {
#include "OmpTargetShim.inc"
};

/// Keeps what the module needs, under names that cannot clash with its own.
static LogicalResult trim(llvm::Module &shim, SymbolTable &symbols,
                          Location loc) {
  for (Operation &op : symbols.getOp()->getRegion(0).getOps())
    if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
      if (function.getName().starts_with("offloadRt") &&
          !shim.getFunction(function.getName()))
        return emitError(loc)
               << "the omptarget runtime has no " << function.getName();
  for (llvm::GlobalObject &object : shim.global_objects()) {
    object.setComdat(nullptr);
    if (object.isDeclaration() || object.hasWeakAnyLinkage())
      continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (!object.getName().starts_with("offloadRt"))
      object.setName("offload_shim_" + object.getName().str());
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (llvm::Function &function : llvm::make_early_inc_range(shim)) {
      if (!function.use_empty() || symbols.lookup(function.getName()))
        continue;
      function.eraseFromParent();
      changed = true;
    }
  }
  shim.getComdatSymbolTable().clear();
  return success();
}

LogicalResult offload::linkOmpTargetShim(ModuleOp module) {
  llvm::LLVMContext llvmContext;
  auto parsed = llvm::parseBitcodeFile(
      {StringRef(reinterpret_cast<const char *>(bitcode), sizeof bitcode),
       "shim"},
      llvmContext);
  if (!parsed)
    return emitError(module.getLoc()) << toString(parsed.takeError());
  SymbolTable symbols(module);
  if (failed(trim(**parsed, symbols, module.getLoc())))
    return failure();
  OwningOpRef<ModuleOp> shim = translateLLVMIRToModule(
      std::move(*parsed), module.getContext(), /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false);
  if (!shim)
    return failure();

  for (Operation &op : llvm::make_early_inc_range(*shim->getBody())) {
    if (!isa<LLVM::LLVMFuncOp, LLVM::GlobalOp>(op))
      continue;
    StringAttr name = SymbolTable::getSymbolName(&op);
    if (Operation *existing = symbols.lookup(name)) {
      auto mine = dyn_cast<LLVM::LLVMFuncOp>(op);
      auto theirs = dyn_cast<LLVM::LLVMFuncOp>(existing);
      if (!mine || !theirs ||
          mine.getFunctionType() != theirs.getFunctionType())
        return emitError(existing->getLoc())
               << "the omptarget runtime needs the name " << name
               << " for itself";
      if (mine.isExternal())
        continue;
      symbols.erase(existing);
    }
    op.remove();
    symbols.insert(&op);
  }
  return success();
}
