//===- Arithmetic.h - Leaves no integer undefined for a proof ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_ARITHMETIC_H
#define OFFLOAD_LIB_SAFETY_ARITHMETIC_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Drops the promises that nothing checks, such as `overflow<nsw>`, and keeps
/// shifts within their width. LLVM could otherwise take an index for poison,
/// and remove its check. A second run changes nothing.
void defineArithmetic(Operation *root);

/// Makes an integer converted from a float parameter 0 if it is out of range,
/// so that the host and the device agree on it.
void defineConversions(KernelOp kernel);

/// Has a loop count its iterations if its counter could wrap past its bound,
/// and no check says so. This hides the counter's range, so it follows the
/// proofs.
void preventWrapping(KernelOp kernel);

/// Checks the loops that `preventWrapping` leaves.
void checkLoopSteps(KernelOp kernel);

/// Upstream deletes a loop whose constant bounds are further apart than their
/// type can count.
void widenLongLoop(scf::ForOp loop);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_ARITHMETIC_H
