//===- Codegen.h - LLVM's optimiser and code generators ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_CODEGEN_H
#define OFFLOAD_LIB_TARGET_CODEGEN_H

#include "Target/Toolchain.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::offload {

void initializeTargets();

/// Generates position-independent code that fuses a multiply and an add only
/// where both have the `contract` flag. Sets the module's triple and layout.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(llvm::Module &module, StringRef triple, StringRef cpu,
                    StringRef features, unsigned optLevel);

/// What a target adds to LLVM's pipeline, from -O2.
struct OwnPasses {
  llvm::FunctionPassManager beforeVectorizer, last;
};

void optimize(llvm::Module &module, llvm::TargetMachine &machine,
              unsigned optLevel, OwnPasses own = OwnPasses());

/// The same for the host's code, on which it spends less.
void optimizeHost(llvm::Module &module, llvm::TargetMachine &machine,
                  unsigned optLevel);

llvm::Expected<std::string> generateCode(llvm::Module &module,
                                         llvm::TargetMachine &machine,
                                         llvm::CodeGenFileType type);

std::string printModule(const llvm::Module &module);

/// Gives a module the sizes and alignments of this target's types. Translation
/// would otherwise bake LLVM's defaults into the IR.
void setDataLayout(Operation *module, StringRef triple);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_CODEGEN_H
