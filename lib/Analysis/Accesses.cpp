//===- Accesses.cpp - The ops that read and write memrefs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"

#include "Dialect/Emitter.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

std::optional<Access> offload::getAccess(Operation *op) {
  Access access;
  auto set = [&](Value memref, ValueRange indices, VectorType vector = {}) {
    auto type = dyn_cast<MemRefType>(memref.getType());
    if (!type)
      return;
    access.op = op;
    access.memref = cast<TypedValue<MemRefType>>(memref);
    access.indices = indices;
    access.extents.assign(indices.size(), 1);
    access.clipped.assign(indices.size(), false);
    if (vector && !isa<VectorType>(type.getElementType()))
      for (auto [extent, size] : llvm::zip(llvm::reverse(access.extents),
                                           llvm::reverse(vector.getShape())))
        extent = size;
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, AtomicLoadOp, AtomicStoreOp>(
          [&](auto op) { set(op.getMemref(), op.getIndices()); })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto op) {
        set(op.getBase(), op.getIndices(), op.getVectorType());
      })
      .Case([&](CopyAheadOp op) {
        set(op.getMemref(), op.getIndices(),
            dyn_cast<VectorType>(op.getValue().getType()));
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto op) {
        set(op.getBase(), op.getIndices(), op.getVectorType());
        access.mask = op.getMask();
      })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto op) {
        set(op.getBase(), op.getOffsets());
        access.mask = op.getMask();
        access.offsets = op.getIndices();
      })
      .Case<vector::TransferReadOp, vector::TransferWriteOp>([&](auto op) {
        set(op.getBase(), op.getIndices());
        if (!access.op)
          return;
        for (auto [i, expr] :
             llvm::enumerate(op.getPermutationMap().getResults())) {
          if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
            access.extents[dim.getPosition()] =
                op.getVectorType().getDimSize(i);
            access.clipped[dim.getPosition()] = !op.isDimInBounds(i);
          }
        }
      });
  if (!access.op)
    return std::nullopt;
  bool atomic = isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
                    AtomicLoadOp, AtomicStoreOp>(op);
  access.reads = atomic || op->getNumResults() != 0;
  access.writes = atomic || op->getNumResults() == 0;
  return access;
}

Value offload::getWholeBuffer(Value memref) {
  while (isa_and_nonnull<memref::CastOp, memref::SubViewOp, SliceOp,
                         memref::TransposeOp, AssumeLayoutOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

SmallVector<Value> offload::emitWholeIndices(Emitter &emit, Value memref,
                                             ValueRange indices) {
  if (getWholeBuffer(memref) == memref)
    return indices;
  Operation *op = memref.getDefiningOp();
  SmallVector<Value> outer;
  if (auto slice = dyn_cast<SliceOp>(op)) {
    outer = slice.getOrigin();
    for (auto [dim, index] : llvm::zip(slice.getDims(), indices))
      outer[dim] = emit.add(outer[dim], index);
  } else if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    auto get = [&](OpFoldResult value) {
      return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), value);
    };
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    for (auto [dim, offset, stride] : llvm::enumerate(
             subview.getMixedOffsets(), subview.getMixedStrides())) {
      outer.push_back(get(offset));
      if (dropped[dim])
        continue;
      outer.back() =
          emit.add(outer.back(), emit.mul(indices.front(), get(stride)));
      indices = indices.drop_front();
    }
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
    outer = applyPermutationMap<Value>(
        inversePermutation(transpose.getPermutation()),
        SmallVector<Value>(indices));
  } else {
    outer = indices;
  }
  return emitWholeIndices(emit, op->getOperand(0), outer);
}

/// The values that may hold what `use` passes on.
static SmallVector<Value> getSuccessors(OpOperand &use) {
  Operation *op = use.getOwner();
  unsigned position = use.getOperandNumber();
  if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0) {
    op = op->getParentOp();
    if (isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
      return {op->getResult(position)};
    position += isa<scf::ForOp>(op) ? 3 : 0;
  }
  if (auto loop = dyn_cast<scf::ForOp>(op); loop && position >= 3)
    return {loop.getResult(position - 3), loop.getRegionIterArg(position - 3)};
  SmallVector<Value> values = op->getResults();
  if (!isa<FunctionOpInterface>(op))
    for (Region &region : op->getRegions())
      llvm::append_range(values, region.getArguments());
  for (Block *successor : op->getSuccessors())
    llvm::append_range(values, successor->getArguments());
  return values;
}

void offload::forEachUseOfViews(Value memref,
                                function_ref<void(OpOperand &)> visit,
                                function_ref<bool(Value)> isApart) {
  SetVector<Value> views;
  views.insert(memref);
  for (size_t i = 0; i < views.size(); ++i) {
    for (OpOperand &use : Value(views[i]).getUses()) {
      visit(use);
      for (Value next : getSuccessors(use))
        if (isa<BaseMemRefType>(next.getType()) && !(isApart && isApart(next)))
          views.insert(next);
    }
  }
}

bool offload::mayRepeatElements(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    if (auto strided = dyn_cast<OffsetSizeAndStrideOpInterface>(*view);
        strided &&
        llvm::any_of(strided.getMixedStrides(), [](OpFoldResult stride) {
          return !getConstantIntValue(stride).value_or(0);
        }))
      return true;
    memref = view.getViewSource();
  }
  return false;
}
