//===- Passes.h - Passes within the dialect ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRANSFORMS_PASSES_H
#define OFFLOAD_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::offload {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

#endif // OFFLOAD_TRANSFORMS_PASSES_H
