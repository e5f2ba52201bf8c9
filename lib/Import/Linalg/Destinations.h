//===- Destinations.h - Results that name their buffers ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_DESTINATIONS_H
#define OFFLOAD_IMPORT_LINALG_DESTINATIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Says which tensor arguments of public functions may be written.
void markWritable(ModuleOp module);

/// Has the ops before a `materialize_in_destination` write straight to its
/// buffer.
LogicalResult writeToDestinations(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_DESTINATIONS_H
