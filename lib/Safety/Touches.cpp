//===- Touches.cpp - Accesses to workgroup memory -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Touches.h"

#include "Analysis/Kernels.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::offload;

bool offload::mayConflict(const Touch &a, const Touch &b) {
  return (a.access.writes || b.access.writes) &&
         !(a.access.isAtomic() && b.access.isAtomic()) &&
         (!a.root || !b.root || a.root == b.root);
}

/// Rewrites the touch in terms of the source of a view-like op, if it can.
static bool lookThrough(Operation *op, Touch &touch) {
  if (isa<memref::CastOp>(op))
    return true;
  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    SmallVector<Linear> first;
    SmallVector<int64_t> extents;
    unsigned next = 0;
    for (auto [dim, offset] : llvm::enumerate(subview.getMixedOffsets())) {
      int64_t stride = subview.getStaticStride(dim);
      if (stride < 1 || stride > INT32_MAX)
        return false;
      first.push_back(isa<Value>(offset)
                          ? Linear::atom(cast<Value>(offset))
                          : Linear(*getConstantIntValue(offset)));
      extents.push_back(dropped[dim] ? 1
                                     : (touch.extents[next] - 1) * stride + 1);
      if (!dropped[dim])
        first.back() = first.back() + touch.first[next++] * stride;
    }
    touch.first = first;
    touch.extents = extents;
    return true;
  }
  auto view = dyn_cast<memref::ViewOp>(op);
  if (!view)
    return false;
  SmallVector<int64_t> strides = view.getType().getStridesAndOffset().first;
  if (!ShapedType::isStaticShape(strides))
    return false;
  int64_t bytes = getElementBytes(view.getType().getElementType());
  Linear first = Linear::atom(view.getByteShift());
  int64_t extent = bytes;
  for (auto [index, count, stride] :
       llvm::zip(touch.first, touch.extents, strides)) {
    first = first + index * stride * bytes;
    extent += (count - 1) * stride * bytes;
  }
  touch.first = {first};
  touch.extents = {extent};
  return true;
}

const Touch *Touches::get(Operation *op) {
  std::optional<Access> access = getAccess(op);
  if (!access ||
      !gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(
          access->memref.getType()) ||
      (isProved && isProved(access->memref)))
    return nullptr;
  std::unique_ptr<Touch> &touch = touches[op];
  if (touch)
    return touch.get();
  touch.reset(new Touch{*access, nullptr,
                        llvm::map_to_vector(access->indices, Linear::atom),
                        access->extents});
  Value root = getUnderlyingBuffer(access->memref);
  bool exact = !access->offsets;
  for (Value at = access->memref; exact && at != root;
       at = at.getDefiningOp()->getOperand(0))
    exact = lookThrough(at.getDefiningOp(), *touch);
  if (root.getDefiningOp<gpu::DynamicSharedMemoryOp>())
    touch->root = kernel;
  else if (llvm::is_contained(kernel.getWorkgroupBuffers(), root) ||
           root.getDefiningOp<RecycleOp>())
    touch->root = root.getImpl();
  if (!exact || !touch->root)
    touch->first.clear();
  return touch.get();
}
