//===- MappedLoops.h - Loops that name their blocks and threads -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_GPU_MAPPEDLOOPS_H
#define OFFLOAD_IMPORT_GPU_MAPPEDLOOPS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Makes a `gpu.launch` of each `scf.forall` that is mapped to blocks, and
/// holds ones that are mapped to threads. Returns whether there was any.
FailureOr<bool> launchMappedLoops(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_GPU_MAPPEDLOOPS_H
