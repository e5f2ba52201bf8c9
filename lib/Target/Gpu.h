//===- Gpu.h - What the GPUs' targets share ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_GPU_H
#define OFFLOAD_LIB_TARGET_GPU_H

#include "Target/Target.h"

namespace mlir::offload {

class GpuTarget : public Target {
public:
  LogicalResult prepareConversion(Operation *module) const override;
  LogicalResult optimize(Operation *source, llvm::Module &module,
                         llvm::TargetMachine &machine,
                         unsigned optLevel) const override;

protected:
  explicit GpuTarget(StringRef arch) : Target(arch) {
    hardware.isGpu = hardware.runsBlocks = true;
  }

  /// The vendor's `math` functions, as LLVM bitcode.
  struct MathLibrary {
    /// What the name of each starts with.
    StringRef prefix;
    /// Empty if it is not found.
    std::string file;
    /// What to say then.
    StringRef missing;
  };
  virtual MathLibrary getMathLibrary() const = 0;
  /// Defines what the linked library leaves to the program.
  virtual void configureLibrary(llvm::Module & /*module*/) const {}
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_GPU_H
