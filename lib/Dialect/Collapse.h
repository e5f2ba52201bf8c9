//===- Collapse.h - Joining the dimensions of a buffer ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_COLLAPSE_H
#define OFFLOAD_DIALECT_COLLAPSE_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Upstream infers 0 for 0 times an open size, and then refuses it.
inline Value emitCollapse(Emitter &emit, Value buffer,
                          ArrayRef<ReassociationIndices> groups) {
  auto whole = cast<MemRefType>(buffer.getType());
  MemRefType type =
      memref::CollapseShapeOp::computeCollapsedType(whole, groups);
  SmallVector<int64_t> shape(type.getShape());
  for (auto [size, group] : llvm::zip(shape, groups))
    if (llvm::any_of(group,
                     [&](int64_t dim) { return whole.isDynamicDim(dim); }))
      size = ShapedType::kDynamic;
  return memref::CollapseShapeOp::create(emit, type.clone(shape), buffer,
                                         groups);
}

} // namespace mlir::offload

#endif // OFFLOAD_DIALECT_COLLAPSE_H
