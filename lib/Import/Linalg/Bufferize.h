//===- Bufferize.h - From tensors to linalg on memrefs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_IMPORT_LINALG_BUFFERIZE_H
#define OFFLOAD_LIB_IMPORT_LINALG_BUFFERIZE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::offload {

/// As the options of `convert-parallel-to-offload` of these names.
struct LinalgOptions {
  bool fusion, flattens;
};

/// Does nothing to a module without tensors. `run` runs passes on the module.
LogicalResult bufferize(ModuleOp module, LinalgOptions options,
                        function_ref<LogicalResult(OpPassManager &)> run);

/// Adds the dialects that it may make.
void getBufferizeDialects(DialectRegistry &registry);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_IMPORT_LINALG_BUFFERIZE_H
