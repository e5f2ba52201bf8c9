//===- Views.cpp - Where a view lies in its array -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Views.h"

#include "Analysis/Kernels.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::offload;

static int64_t getRank(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  return type ? type.getRank() : INT64_MAX;
}

/// All of the plane that a subview lies in, or null if it spans several.
static Value findPlane(Emitter &emit, memref::SubViewOp subview,
                       size_t numOuter, ArrayView::Planes &planes) {
  if (subview.getDroppedDims().find_first_unset() < int(numOuter))
    return nullptr;
  Value source = subview.getSource();
  SmallVector<OpFoldResult> origin =
      getAsOpFoldResult(getValueOrCreateConstantIndexOp(
          emit, emit.getLoc(), subview.getMixedOffsets()));
  SmallVector<const void *> key = {stripCasts(source).getAsOpaquePointer()};
  for (OpFoldResult index : ArrayRef(origin).take_front(numOuter))
    key.push_back(index.getOpaqueValue());
  Value &plane = planes[key];
  if (plane)
    return plane;
  SmallVector<OpFoldResult> sizes(origin.size(), emit.getIndexAttr(1)),
      strides = sizes;
  for (size_t dim = numOuter; dim < origin.size(); ++dim) {
    origin[dim] = emit.getIndexAttr(0);
    // A dynamic size cannot be taken for one that is dropped.
    sizes[dim] = emit.dim(source, int64_t(dim));
  }
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      SmallVector<int64_t>(origin.size() - numOuter, ShapedType::kDynamic),
      subview.getSourceType(), origin, sizes, strides);
  return plane = memref::SubViewOp::create(emit, type, source, origin, sizes,
                                           strides);
}

std::optional<ArrayView> ArrayView::of(Emitter &emit, Value memref,
                                       unsigned rank, Planes &planes) {
  if (getRank(memref) > rank)
    return std::nullopt;
  ArrayView view;
  view.array = memref;
  view.sizes = emit.dims(memref);
  view.origin.assign(view.sizes.size(), emit.index(0));
  view.dims = llvm::to_vector(llvm::seq<int>(int(view.sizes.size())));
  while (isa_and_nonnull<memref::CastOp, memref::SubViewOp>(
      view.array.getDefiningOp())) {
    Operation *op = view.array.getDefiningOp();
    auto subview = dyn_cast<memref::SubViewOp>(op);
    Value source = op->getOperand(0);
    if (subview && !llvm::all_of(subview.getMixedStrides(), isOneInteger))
      break;
    size_t numOuter = std::max<int64_t>(getRank(source) - rank, 0);
    if (numOuter &&
        !(subview && (source = findPlane(emit, subview, numOuter, planes))))
      break;
    view.array = source;
    if (!subview)
      continue;
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    SmallVector<OpFoldResult> offsets = subview.getMixedOffsets();
    for (auto [dim, offset] :
         llvm::enumerate(ArrayRef(offsets).drop_front(numOuter))) {
      if (dropped[numOuter + dim]) {
        view.origin.insert(view.origin.begin() + dim, emit.index(0));
        view.sizes.insert(view.sizes.begin() + dim, emit.index(1));
        view.dims.insert(view.dims.begin() + dim, -1);
      }
      view.origin[dim] =
          emit.add(getValueOrCreateConstantIndexOp(emit, emit.getLoc(), offset),
                   view.origin[dim]);
    }
    if (numOuter)
      break;
  }
  if (getRank(view.array) != rank)
    return std::nullopt;
  return view;
}

void offload::trimArray(Emitter &emit, ArrayRef<ArrayView *> views) {
  Value array = views[0]->array;
  SmallVector<OpFoldResult> origin, sizes;
  for (auto [dim, size] : llvm::enumerate(emit.dims(array))) {
    Value first = size, end = emit.index(0);
    for (ArrayView *view : views) {
      first = emit.min(first, view->origin[dim]);
      end = emit.max(end, emit.add(view->origin[dim], view->sizes[dim]));
    }
    // An empty view may lie anywhere.
    first = emit.max(first, 0);
    origin.push_back(first);
    sizes.push_back(emit.max(emit.sub(emit.min(end, size), first), 0));
    for (ArrayView *view : views)
      view->origin[dim] = emit.sub(view->origin[dim], first);
  }
  Value part = memref::SubViewOp::create(
      emit, array, origin, sizes,
      SmallVector<OpFoldResult>(origin.size(), emit.getIndexAttr(1)));
  for (ArrayView *view : views)
    view->array = part;
}

std::pair<Box, Value> offload::emitHull(Emitter &emit, ArrayRef<Box> boxes) {
  if (boxes.size() == 1)
    return {boxes[0], emit.boolean(true)};
  // A gap would have a first corner, and each of its coordinates is the hull's
  // start or the end of a box. These have a bit for each box at such a corner.
  Box hull;
  SmallVector<Value> corners = {emit.index(-1)};
  for (size_t dim = 0; dim < boxes[0].origin.size(); ++dim) {
    auto ends = llvm::map_to_vector(boxes, [&](const Box &box) {
      return emit.add(box.origin[dim], box.sizes[dim]);
    });
    Value first = boxes[0].origin[dim], end = ends[0];
    for (auto [box, own] : llvm::zip(boxes, ends)) {
      first = emit.min(first, box.origin[dim]);
      end = emit.max(end, own);
    }
    hull.origin.push_back(first);
    hull.sizes.push_back(emit.sub(end, first));
    SmallVector<Value> places = ends, next;
    places.push_back(first);
    for (Value place : places) {
      Value at = emit.select(emit.lt(place, end), place, first),
            bits = emit.index(0);
      for (auto [index, box, own] : llvm::enumerate(boxes, ends))
        bits = emit.select(
            emit.both(emit.ge(at, box.origin[dim]), emit.lt(at, own)),
            emit.either(bits, int64_t(1) << index), bits);
      for (Value corner : corners)
        next.push_back(emit.both(corner, bits));
    }
    corners = next;
  }
  Value least = corners[0];
  for (Value corner : corners)
    least = emit.min(least, corner);
  return {hull, emit.gt(least, 0)};
}
