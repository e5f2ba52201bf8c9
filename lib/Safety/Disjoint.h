//===- Disjoint.h - The proof for 'disjoint' regions ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_DISJOINT_H
#define OFFLOAD_LIB_SAFETY_DISJOINT_H

#include "offload/Dialect/Offload.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::offload {

/// Proves that no thread touches an element of a `disjoint` region that another
/// writes.
class DisjointProof {
public:
  /// Keeps a copy of such a kernel, since planning takes its covers away.
  explicit DisjointProof(KernelOp kernel);

  /// Once the kernel is planned. It and its launches get checks of what the
  /// proof assumes.
  LogicalResult run(ArrayRef<LaunchOp> launches);

private:
  KernelOp kernel;
  OwningOpRef<KernelOp> copy;
  IRMapping copies;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_DISJOINT_H
