//===- Passes.h - Passes out of the dialect ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_PASSES_H
#define OFFLOAD_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::offload {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

#endif // OFFLOAD_CONVERSION_PASSES_H
