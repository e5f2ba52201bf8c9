//===- ExpandOps.cpp - What upstream cannot convert as it is --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/Common/Words.h"
#include "Conversion/ToLLVM/ExpandArithmetic.h"
#include "Conversion/ToLLVM/ExpandVectors.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPANDOPSPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Upstream crashes on two dynamic sizes in one group.
static Value expandShape(Emitter &emit, memref::ExpandShapeOp op) {
  MemRefType type = op.getResultType();
  if (type.getNumDynamicDims() < 2)
    return {};
  auto source = memref::ExtractStridedMetadataOp::create(emit, op.getSrc());
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  auto choose = [&](int64_t known, Value value) {
    return ShapedType::isStatic(known) ? OpFoldResult(emit.getIndexAttr(known))
                                       : value;
  };
  SmallVector<Value> shape = getValueOrCreateConstantIndexOp(
      emit, op.getLoc(), op.getMixedOutputShape());
  SmallVector<OpFoldResult> sizes(type.getRank()), strides(type.getRank());
  for (auto [group, inner] :
       llvm::zip(op.getReassociationIndices(), source.getStrides())) {
    Value stride = inner;
    for (int64_t dim : llvm::reverse(group)) {
      sizes[dim] = choose(type.getDimSize(dim), shape[dim]);
      strides[dim] = choose(knownStrides[dim], stride);
      stride = emit.mul(stride, shape[dim]);
    }
  }
  return memref::ReinterpretCastOp::create(
      emit, type, source.getBaseBuffer(),
      choose(knownOffset, source.getOffset()), sizes, strides);
}

/// No hardware multiplies atomically.
static Value expandAtomic(Emitter &emit, memref::AtomicRMWOp op) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return {};
  auto loop =
      memref::GenericAtomicRMWOp::create(emit, op.getMemref(), op.getIndices());
  emit.setInsertionPointToEnd(loop.getBody());
  memref::AtomicYieldOp::create(
      emit, arith::getReductionOp(op.getKind(), emit, op.getLoc(),
                                  loop.getCurrentValue(), op.getValue()));
  return loop;
}

/// Upstream's loop compares and swaps floats, which LLVM does only for
/// integers, and crashes on a body that yields a value from outside.
static Value expandAtomicLoop(Emitter &emit, memref::GenericAtomicRMWOp op) {
  if (!op.getType().isIntOrIndexOrFloat() ||
      !isTransferable(
          MemRefType::Builder(op.getMemref().getType()).setMemorySpace({})))
    return {};
  Value address = getAddress(emit, op.getMemref(), op.getIndices());
  Type bits = emit.getIntegerType(*getPackedBits(op.getType()));
  auto loop = scf::WhileOp::create(
      emit, bits, ValueRange{LLVM::LoadOp::create(emit, bits, address)});
  Value old = fromBits(emit, op.getType(), loop.getResult(0));
  Block *again = emit.createBlock(&loop.getAfter(), {}, bits, op.getLoc());
  scf::YieldOp::create(emit, again->getArguments());
  Block *body = emit.createBlock(&loop.getBefore(), {}, bits, op.getLoc());
  Operation *yield = op.getBody()->getTerminator();
  IRRewriter(emit).mergeBlocks(
      op.getBody(), body, fromBits(emit, op.getType(), body->getArgument(0)));
  emit.setInsertionPoint(yield);
  Value swap = LLVM::AtomicCmpXchgOp::create(
      emit, address, body->getArgument(0), toBits(emit, yield->getOperand(0)),
      LLVM::AtomicOrdering::acq_rel, LLVM::AtomicOrdering::monotonic);
  scf::ConditionOp::create(
      emit, emit.negate(LLVM::ExtractValueOp::create(emit, swap, 1)),
      ValueRange{LLVM::ExtractValueOp::create(emit, swap, 0)});
  yield->erase();
  return old;
}

/// Replaces each op for which `expand` gives a value.
template <typename Op>
static void expandAll(Operation *root, Value (*expand)(Emitter &, Op)) {
  root->walk([&](Op op) {
    Emitter emit(op);
    if (Value value = expand(emit, op))
      IRRewriter(op).replaceOp(op, value);
  });
}

namespace {
struct ExpandOps : offload::impl::ExpandOpsPassBase<ExpandOps> {
  void runOnOperation() override {
    expandAll(getOperation(), expandShape);
    expandAll(getOperation(), expandAtomic);
    expandAll(getOperation(), expandAtomicLoop);
    expandArithmetic(getOperation());
    expandVectors(getOperation());
    expandExtrema(getOperation());
  }
};
} // namespace
