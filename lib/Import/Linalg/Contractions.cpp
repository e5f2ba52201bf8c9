//===- Contractions.cpp - Contractions as matrix products -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Contractions.h"

#include "Analysis/Kernels.h"
#include "Import/Linalg/Elements.h"
#include "Import/Linalg/Sizes.h"

#include "Dialect/Collapse.h"
#include "Dialect/Values.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// Groups the output's dimensions. The last two groups are those that only one
/// input has, and only the other. Empty if there are no such two.
static SmallVector<ReassociationIndices>
findGroups(AffineMap output, ArrayRef<int64_t> shape,
           ArrayRef<ElementSource> inputs) {
  auto isOwn = [&](int64_t dim, bool side) {
    unsigned loop = output.getDimPosition(dim);
    return inputs[side].map.isFunctionOfDim(loop) &&
           !inputs[!side].map.isFunctionOfDim(loop);
  };
  int64_t last = int64_t(shape.size()) - 1;
  while (last > 0 && shape[last] == 1)
    --last;
  SmallVector<ReassociationIndices> groups;
  auto end = int64_t(shape.size());
  bool side = last >= 0 && isOwn(last, true);
  for (bool own : {side, !side}) {
    int64_t first = end;
    while (first > 0 && (shape[first - 1] == 1 || isOwn(first - 1, own)))
      --first;
    if (first == end)
      return {};
    groups.push_back(
        llvm::to_vector<2>(llvm::seq(first, std::exchange(end, first))));
  }
  while (end > 0)
    groups.push_back({--end});
  std::reverse(groups.begin(), groups.end());
  return groups;
}

/// An order of the output's dimensions that gives larger rows and columns than
/// `groups` have. Empty if they will do.
static SmallVector<int64_t>
findBetterOrder(AffineMap output, ArrayRef<int64_t> shape,
                ArrayRef<ElementSource> inputs,
                ArrayRef<ReassociationIndices> groups) {
  constexpr int64_t enough = 32;
  auto isLarge = [&](ArrayRef<int64_t> dims) {
    int64_t size = 1;
    for (int64_t dim : dims)
      size = std::min(
          size * (ShapedType::isDynamic(shape[dim]) ? enough : shape[dim]),
          enough);
    return size == enough;
  };
  SmallVector<int64_t> order, own[2];
  for (int64_t dim : llvm::seq(int64_t(shape.size()))) {
    bool first = inputs[0].map.isFunctionOfDim(output.getDimPosition(dim)),
         second = inputs[1].map.isFunctionOfDim(output.getDimPosition(dim));
    (first == second || shape[dim] == 1 ? order : own[second]).push_back(dim);
  }
  if (!isLarge(own[0]) || !isLarge(own[1]) ||
      (!groups.empty() && llvm::all_of(groups.take_back(2), isLarge)))
    return {};
  bool last = own[1].back() > own[0].back();
  order.append(own[!last]);
  order.append(own[last]);
  return order;
}

/// Has the op give its result in that order, for a transposition to undo.
static linalg::LinalgOp reorder(linalg::LinalgOp op, ArrayRef<int64_t> order) {
  Emitter emit(op);
  Value init = op.getDpsInits()[0];
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(emit, op.getLoc(), init);
  auto makeEmpty = [&](ArrayRef<OpFoldResult> shape) -> Value {
    return tensor::EmptyOp::create(emit, shape, getElementTypeOrSelf(init));
  };
  Value turned =
      linalg::TransposeOp::create(
          emit, init, makeEmpty(applyPermutation(sizes, order)), order)
          ->getResult(0);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.back() =
      AffineMap::getPermutationMap(order, op.getContext()).compose(maps.back());
  auto copy =
      linalg::GenericOp::create(emit, turned.getType(), op.getDpsInputs(),
                                turned, maps, op.getIteratorTypesArray());
  copy.getRegion().takeBody(op->getRegion(0));
  IRRewriter(op).replaceOp(
      op, linalg::TransposeOp::create(emit, copy.getResult(0), makeEmpty(sizes),
                                      invertPermutationVector(order))
              ->getResults());
  return copy;
}

/// The fill that gives the buffer its values just before the op.
static linalg::FillOp findFill(Operation *op, Value buffer) {
  do
    op = op->getPrevNode();
  while (op && isMemoryEffectFree(op));
  auto fill = dyn_cast_or_null<linalg::FillOp>(op);
  return fill && fill.output() == buffer &&
                 fill.value().getType() == getElementTypeOrSelf(buffer)
             ? fill
             : nullptr;
}

void offload::flattenContraction(linalg::LinalgOp op) {
  if (op.getNumDpsInputs() != 2 || op.getNumDpsInits() != 1 ||
      !op.getNumReductionLoops() || !isPlainReduction(op, 0) ||
      isInParallelLoop(op) ||
      !llvm::all_of(op.getDpsInputs(),
                    [](Value input) {
                      return isa<TensorType, MemRefType>(input.getType());
                    }) ||
      !llvm::all_of(*op.getBlock(), [](Operation &each) {
        return isMemoryEffectFree(&each) && !each.getNumRegions();
      }))
    return;
  for (Type operand : op->getOperandTypes())
    if (auto memref = dyn_cast<MemRefType>(operand);
        memref && (memref.getMemorySpace() || !isTransferable(memref)))
      return;
  OpOperand &init = *op.getDpsInitOperand(0);
  AffineMap outputMap = op.getMatchingIndexingMap(&init);
  auto type = cast<ShapedType>(init.get().getType());
  if (!outputMap.isProjectedPermutation() ||
      outputMap.getNumResults() != op.getNumParallelLoops())
    return;
  ElementSource inputs[] = {ElementSource(op->getOpOperand(0)),
                            ElementSource(op->getOpOperand(1))},
                first(init);
  SmallVector<ReassociationIndices> groups =
      findGroups(outputMap, type.getShape(), inputs);
  auto buffer = dyn_cast<MemRefType>(type);
  if (SmallVector<int64_t> order =
          findBetterOrder(outputMap, type.getShape(), inputs, groups);
      !buffer && !order.empty() && !llvm::is_sorted(order)) {
    checkSizes(op);
    return flattenContraction(reorder(op, order));
  }
  bool collapses = int64_t(groups.size()) < type.getRank();
  linalg::FillOp fill = buffer ? findFill(op, init.get()) : nullptr;
  if (groups.empty() ||
      (buffer && (collapses ? !buffer.getLayout().isIdentity() : !fill)))
    return;

  checkSizes(op);
  Emitter emit(op);
  Values sizes = emitLoopSizes(emit, op);
  if (fill) {
    first.value = fill.value();
    first.map = first.map.getSubMap({});
  }
  // Buffers that overlap would show the new order.
  if (buffer) {
    auto branch =
        scf::IfOp::create(emit,
                          DisjointOp::create(emit, emit.getI1Type(), init.get(),
                                             op.getDpsInputs()),
                          /*withElseRegion=*/true);
    if (fill)
      fill->moveBefore(branch.elseYield());
    op->moveBefore(branch.elseYield());
    emit.setInsertionPoint(branch.thenYield());
  }
  auto getSize = [&](int64_t dim) {
    return type.isDynamicDim(dim) ? sizes[outputMap.getDimPosition(dim)]
                                  : emit.index(type.getDimSize(dim));
  };
  Values outputSizes = llvm::map_to_vector(llvm::seq(type.getRank()), getSize);
  Value output = init.get();
  bool isInPlace = first.value == output && !matchPattern(output, m_Constant());
  if (!isInPlace && !buffer)
    output = findDestination(output);
  if (!output) {
    auto shape = llvm::map_to_vector(
        groups, [&](const ReassociationIndices &group) -> OpFoldResult {
          Value size = emit.index(1);
          for (int64_t dim : group)
            size = emit.mul(size, outputSizes[dim]);
          bool isOpen = llvm::any_of(
              group, [&](int64_t dim) { return type.isDynamicDim(dim); });
          return isOpen ? size : getAsOpFoldResult(size);
        });
    output = tensor::EmptyOp::create(emit, shape, type.getElementType());
  } else if (collapses) {
    output = buffer ? emitCollapse(emit, output, groups)
                    : tensor::CollapseShapeOp::create(emit, output, groups);
  }
  auto body = [&](OpBuilder &builder, Location loc, ValueRange own) {
    Emitter inner(loc, builder);
    Values point(sizes.size());
    for (auto [number, group] : llvm::enumerate(groups)) {
      Value index = linalg::IndexOp::create(inner, number);
      for (int64_t dim : llvm::reverse(group)) {
        // Its index must not seem to vary, as an operand of the other side may
        // use it.
        if (type.getDimSize(dim) == 1) {
          point[outputMap.getDimPosition(dim)] = inner.index(0);
          continue;
        }
        Value size = inner.max(outputSizes[dim], 1);
        bool isFirst =
            llvm::all_of(llvm::seq(group[0], dim), [&](int64_t other) {
              return type.getDimSize(other) == 1;
            });
        point[outputMap.getDimPosition(dim)] =
            isFirst ? index : inner.rem(index, size);
        if (!isFirst)
          index = inner.div(index, size);
      }
    }
    linalg::YieldOp::create(
        inner, emitReduction(inner, op, 0, point, sizes,
                             isInPlace ? own[0] : first.emitAt(inner, point),
                             [&](OpOperand &operand, ValueRange at) {
                               return inputs[operand.getOperandNumber()].emitAt(
                                   inner, at);
                             }));
  };
  auto flat = linalg::GenericOp::create(
      emit, buffer ? TypeRange() : TypeRange(ValueRange(output).getTypes()),
      ValueRange(), output, emit.getMultiDimIdentityMap(groups.size()),
      SmallVector(groups.size(), utils::IteratorType::parallel), body);
  Values results = flat.getResults();
  if (collapses && !buffer)
    results[0] = tensor::ExpandShapeOp::create(
        emit, type, results[0], groups,
        llvm::map_to_vector(
            llvm::seq(type.getRank()), [&](int64_t dim) -> OpFoldResult {
              return type.isDynamicDim(dim)
                         ? OpFoldResult(outputSizes[dim])
                         : emit.getIndexAttr(type.getDimSize(dim));
            }));
  if (!buffer)
    IRRewriter(op).replaceOp(op, results);
}
