//===- OmpTargetShim.h - The omptarget runtime, linked in -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_OMPTARGETSHIM_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_OMPTARGETSHIM_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Defines the runtime functions that the module declares, as private functions
/// that call libomptarget.
LogicalResult linkOmpTargetShim(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_OMPTARGETSHIM_H
