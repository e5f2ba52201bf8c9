//===- Deallocate.h - Freeing what bufferization allocated ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_DEALLOCATE_H
#define OFFLOAD_IMPORT_LINALG_DEALLOCATE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Frees the buffers that bufferization made, after their last use. The
/// program's own have `Role::Original`. Upstream's pass would refuse a program
/// that frees any by itself.
void freeTemporaries(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_DEALLOCATE_H
