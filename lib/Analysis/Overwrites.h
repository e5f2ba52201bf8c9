//===- Overwrites.h - Whether a view's old value matters --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_OVERWRITES_H
#define OFFLOAD_LIB_ANALYSIS_OVERWRITES_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// What happens first to the element that a view of rank 0 names.
enum class FirstUse : uint8_t {
  /// Some path leaves it alone, and none reads it first.
  MaybeNothing,
  /// Every path writes it before any read.
  Written,
  MaybeRead,
};
FirstUse findFirstUse(Value element, Block &block);

/// Whether a launch that reaches every view writes the whole region, and never
/// needs what it held. The kernel is not lowered yet.
bool overwrites(KernelOp kernel, BlockArgument region);

/// Whether each thread owns the one element at its global id.
bool isElementwise(RegionType region);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_OVERWRITES_H
