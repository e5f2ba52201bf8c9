//===- Touches.h - Accesses to workgroup memory -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_TOUCHES_H
#define OFFLOAD_LIB_SAFETY_TOUCHES_H

#include "Analysis/Accesses.h"
#include "Analysis/Linear.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// An access in terms of the buffer underneath its subviews.
struct Touch {
  Access access;
  /// Null if it may be any workgroup memory. All dynamic memory is the kernel.
  const void *root = nullptr;
  /// Sums of the indices and offsets that lead to it, each of which is checked
  /// on its own. Empty if it may be anywhere in the root.
  SmallVector<Linear> first;
  SmallVector<int64_t> extents;
};

/// Whether two threads would race, if they met at these.
bool mayConflict(const Touch &a, const Touch &b);

class Touches {
public:
  /// Accesses for which `isProved` holds are left out.
  Touches(KernelOp kernel, function_ref<bool(Value memref)> isProved)
      : kernel(kernel), isProved(isProved) {}

  /// Null unless the op accesses workgroup memory.
  const Touch *get(Operation *op);

private:
  KernelOp kernel;
  function_ref<bool(Value)> isProved;
  DenseMap<Operation *, std::unique_ptr<Touch>> touches;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_TOUCHES_H
