//===- Checks.h - Checks in device functions --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_TOLLVM_CHECKS_H
#define OFFLOAD_CONVERSION_TOLLVM_CHECKS_H

#include "mlir/IR/Operation.h"

namespace mlir::offload {

/// Makes each failed check write the fault record and end the thread. Control
/// flow must be branches by now.
void lowerChecks(Operation *deviceModule, bool forOmpTarget);

} // namespace mlir::offload

#endif // OFFLOAD_CONVERSION_TOLLVM_CHECKS_H
