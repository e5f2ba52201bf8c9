//===- OutlineLaunches.h - Keeping long host functions cheap ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_OUTLINELAUNCHES_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_OUTLINELAUNCHES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// LLVM's time grows much faster than a function does. So in a function with
/// many launches, this moves each, with its checks and transfers, to a function
/// of its own. Returns the calls of those.
SmallVector<func::CallOp> outlineLaunches(ModuleOp module);

/// Once they are lowered, most of those functions differ only in the constant
/// data that they name. This passes that in, and keeps one of each kind.
void mergeOutlined(ModuleOp module, ArrayRef<func::CallOp> calls);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_OUTLINELAUNCHES_H
