//===- LargeFunctions.h - Keeping LLVM's time linear ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_LARGEFUNCTIONS_H
#define OFFLOAD_LIB_TARGET_LARGEFUNCTIONS_H

namespace llvm {
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace mlir::offload {

/// While it lives, steers the optimiser away from what takes time in the square
/// of a function's checks or arguments. Small functions are left alone.
class LargeFunctions {
public:
  LargeFunctions(llvm::Module &module,
                 llvm::PassInstrumentationCallbacks &callbacks);
  ~LargeFunctions();

private:
  llvm::Module &module;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_LARGEFUNCTIONS_H
