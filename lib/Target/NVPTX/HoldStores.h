//===- HoldStores.h - Stores that wait for loads ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_NVPTX_HOLDSTORES_H
#define OFFLOAD_TARGET_NVPTX_HOLDSTORES_H

#include "llvm/IR/Module.h"

namespace mlir::offload {

/// A store to a cache line that its thread is still loading takes about four
/// times as long as the two would in turn. This has such a store wait.
void holdStores(llvm::Module &module);

} // namespace mlir::offload

#endif // OFFLOAD_TARGET_NVPTX_HOLDSTORES_H
