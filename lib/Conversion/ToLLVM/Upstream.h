//===- Upstream.h - Upstream's way down to the LLVM dialect -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H

#include "mlir/Pass/PassManager.h"

namespace mlir::offload {

/// Expands what upstream cannot convert directly, ending in `cf` branches.
void buildExpansionPipeline(OpPassManager &pm);

/// Converts the rest, for code that runs on a CPU.
void buildCpuToLLVMPipeline(OpPassManager &pm);

/// All of the above, and what only a host program has.
void buildHostPipeline(OpPassManager &pm, bool debug);

/// Gives each function of a module a line table.
void addLineTables(Operation *module, bool forNvidia);

/// Reports the first op that `mlir-translate` would not accept.
LogicalResult checkLowered(Operation *module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H
