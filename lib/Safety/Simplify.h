//===- Simplify.h - Tidying kernels, and making versions --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_SIMPLIFY_H
#define OFFLOAD_LIB_SAFETY_SIMPLIFY_H

#include "Analysis/Kernels.h"
#include "Dialect/Emitter.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::offload {

/// Canonicalises the kernel's body and merges common subexpressions.
void simplify(KernelOp kernel);

/// Moves the kernel's ids, and the sizes of its parameters, to its start, so
/// that each is one value.
void gatherInvariants(KernelOp kernel);

/// Adds a private copy of the kernel, which has the same name in messages.
KernelOp addVersion(KernelOp kernel, StringRef suffix, SymbolTable &symbols,
                    IRMapping &mapping);

/// Launches `version` instead where `condition` holds.
/// Gives the launch of the former kernel, if one is left.
LaunchOp choose(LaunchOp launch, Value condition, KernelOp version);

/// If the launch is a fused or a reshaped one, the branch that runs the
/// originals instead.
scf::IfOp findFusionGuard(LaunchOp launch);

/// Replaces a branch that has no results by its `else`.
void keepElse(scf::IfOp branch);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_SIMPLIFY_H
