//===- Tiles.cpp - How a view's type relates to its tile ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Tiles.h"

using namespace mlir;
using namespace mlir::offload;

FailureOr<SmallVector<unsigned>> offload::matchTile(RegionType region,
                                                    MemRefType view) {
  MemRefType buffer = region.getBuffer();
  Partition partition = region.getPartition();
  if (view.getElementType() != buffer.getElementType() || !view.isStrided() ||
      view.getMemorySpace() || view.getRank() > buffer.getRank())
    return failure();

  SmallVector<unsigned> dims;
  int64_t toDrop = buffer.getRank() - view.getRank();
  for (unsigned dim = 0; dim < buffer.getRank(); ++dim) {
    if (toDrop && partition.getExtent(dim) == 1)
      --toDrop;
    else
      dims.push_back(dim);
  }
  if (toDrop)
    return failure();

  SmallVector<int64_t> strides = buffer.getStridesAndOffset().first;
  SmallVector<int64_t> viewStrides = view.getStridesAndOffset().first;
  bool innerIsWhole = buffer.getLayout().isIdentity();
  unsigned next = buffer.getRank();
  for (int i = int(dims.size()) - 1; i >= 0; next = dims[i--]) {
    unsigned dim = dims[i];
    int64_t extent = partition.getExtent(dim);
    bool isWhole = extent == Partition::whole;
    if (!view.isDynamicDim(i) &&
        view.getDimSize(i) != (isWhole ? buffer.getDimSize(dim) : extent))
      return failure();
    innerIsWhole &= dim + 1 == next;
    // An identity layout's dynamic stride is the product of the inner sizes.
    bool strideFits = ShapedType::isStatic(viewStrides[i])
                          ? viewStrides[i] == strides[dim]
                          : !view.getLayout().isIdentity() || innerIsWhole;
    if (!strideFits && extent != 1)
      return failure();
    innerIsWhole &= isWhole;
  }
  return dims;
}

MemRefType offload::getViewType(RegionType region) {
  MemRefType buffer = region.getBuffer();
  Partition partition = region.getPartition();
  if (partition.kind == Partition::Kind::Reduce)
    return MemRefType::get(buffer.getShape(), buffer.getElementType());
  if (!partition.isExclusive())
    return buffer;
  if (partition.tile.empty())
    return MemRefType::get({}, buffer.getElementType());
  SmallVector<int64_t> shape;
  for (auto [extent, size] : llvm::zip(partition.tile, buffer.getShape()))
    shape.push_back(extent == Partition::whole ? size
                    : extent == 1              ? 1
                                               : ShapedType::kDynamic);
  return MemRefType::get(
      shape, buffer.getElementType(),
      StridedLayoutAttr::get(region.getContext(), ShapedType::kDynamic,
                             buffer.getStridesAndOffset().first));
}
