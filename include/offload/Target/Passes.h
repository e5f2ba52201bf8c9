//===- Passes.h - Compiling device code -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_PASSES_H
#define OFFLOAD_TARGET_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::offload {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "offload/Target/Passes.h.inc"
} // namespace mlir::offload

#endif // OFFLOAD_TARGET_PASSES_H
