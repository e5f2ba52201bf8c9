//===- InPlace.h - What the bufferizer would share --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_INPLACE_H
#define OFFLOAD_IMPORT_LINALG_INPLACE_H

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"

namespace mlir::offload {

/// Runs upstream's analysis as the bufferizer will, and hands it to `use`.
inline LogicalResult analyzeInPlace(
    ModuleOp module,
    function_ref<LogicalResult(bufferization::OneShotAnalysisState &)> use) {
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  bufferization::OneShotAnalysisState state(module, options);
  if (failed(bufferization::analyzeModuleOp(module, state)))
    return failure();
  return use(state);
}

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_INPLACE_H
