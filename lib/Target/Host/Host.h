//===- Host.h - The CPU that the program runs on ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_HOST_HOST_H
#define OFFLOAD_LIB_TARGET_HOST_HOST_H

#include "Target/Target.h"

namespace mlir::offload {

class HostTarget : public Target {
public:
  explicit HostTarget(StringRef arch);

  void buildConversion(OpPassManager &pm) const override;
  std::string getTriple() const override;
  std::string getProcessor() const override;
  StringRef getFeatures() const override;
  void scopeAtomic(llvm::Instruction &atomic, bool inWorkgroup) const override;
  LogicalResult optimize(Operation *source, llvm::Module &module,
                         llvm::TargetMachine &machine,
                         unsigned optLevel) const override;
  Codes generate(llvm::Module &module, llvm::TargetMachine &machine,
                 const CodeOptions &options) const override;
};

/// Converts code whose control flow is branches to the LLVM dialect.
void buildCpuToLLVMPipeline(OpPassManager &pm);

/// The kind of host, "x86-64" or "aarch64", that a CPU target is for.
StringRef getHostOf(StringRef arch);
/// For this machine's kind, it is the triple of this process.
std::string getHostTriple(StringRef host);

/// The highest x86-64 level of this machine, or "generic" on another processor.
std::string getHostLevel();

/// A device function calls this to let the block's other threads catch up. It
/// makes the function a coroutine, whose first two parameters point to where it
/// keeps its frame, and to a byte that it sets when it ends.
constexpr StringLiteral yieldFunction = "offload.yield";

/// Makes each function that calls the yield function a coroutine.
void lowerYields(llvm::Module &module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_HOST_HOST_H
