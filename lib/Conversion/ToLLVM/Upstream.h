//===- Upstream.h - Upstream's way down to the LLVM dialect -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H

#include "mlir/Pass/PassManager.h"

namespace mlir::offload {

/// Expands what upstream cannot convert directly, ending in `cf` branches.
void buildExpansionPipeline(OpPassManager &pm);

/// Takes a host program all the way.
void buildHostPipeline(OpPassManager &pm, bool debug);

/// Gives each function of a module a line table.
void addLineTables(Operation *module, bool asDirectives);

/// Reports the first op that `mlir-translate` would not accept.
LogicalResult checkLowered(Operation *module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_UPSTREAM_H
