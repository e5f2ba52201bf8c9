//===- ExpandOps.cpp - What upstream cannot convert as it is --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/PassDetail.h"
#include "Conversion/Words.h"
#include "Dialect/Values.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPANDOPSPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Upstream's expansion makes its -1 from 64 bits, and so is wrong above them.
static Value expandWideDivision(Emitter &emit, Operation *op) {
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  if (element.isIndex() || element.getIntOrFloatBitWidth() <= 64)
    return {};
  Value x = op->getOperand(0), y = op->getOperand(1);
  Value zero = arith::ConstantOp::create(emit, emit.getZeroAttr(type));
  Value one = arith::ConstantOp::create(emit, emit.getOneAttr(type));
  Value quotient = arith::DivSIOp::create(emit, x, y),
        rest = arith::RemSIOp::create(emit, x, y);
  Value signs = arith::XOrIOp::create(emit, x, y);
  Value rounded =
      isa<arith::FloorDivSIOp>(op)
          ? emit.select(emit.lt(signs, zero), emit.sub(quotient, one), quotient)
          : emit.select(emit.ge(signs, zero), emit.add(quotient, one),
                        quotient);
  return emit.select(emit.eq(rest, zero), quotient, rounded);
}

/// By squaring. A negative power is 0, unless the base is 1 or -1.
static Value expandPower(Emitter &emit, math::IPowIOp op) {
  if (!op.getType().isInteger())
    return {};
  Value one = emit.constant(op.getType(), 1);
  auto loop = scf::ForOp::create(
      emit, emit.index(0), emit.index(op.getType().getIntOrFloatBitWidth()),
      emit.index(1), ValueRange{one, op.getLhs(), op.getRhs()});
  {
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(loop.getBody());
    ValueRange now = loop.getRegionIterArgs();
    Value factor =
        emit.select(emit.eq(emit.both(now[2], one), one), now[1], one);
    scf::YieldOp::create(
        emit, ValueRange{emit.mul(now[0], factor), emit.mul(now[1], now[1]),
                         arith::ShRUIOp::create(emit, now[2], one)});
  }
  Value isUnit =
      emit.either(emit.eq(op.getLhs(), one), emit.eq(op.getLhs(), -1));
  return emit.select(emit.either(isUnit, emit.ge(op.getRhs(), 0)),
                     loop.getResult(0), 0);
}

static Value expandIsNormal(Emitter &emit, math::IsNormalOp op) {
  Type type = op.getOperand().getType();
  APFloat least = APFloat::getSmallestNormalized(
      cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics());
  Value large = arith::CmpFOp::create(
      emit, arith::CmpFPredicate::OGE,
      math::AbsFOp::create(emit, op.getOperand()),
      createScalarOrSplatConstant(emit, op.getLoc(), type, least));
  return emit.both(large,
                   Value(math::IsFiniteOp::create(emit, op.getOperand())));
}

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

static Value expand(Operation *op) {
  Emitter emit(op);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<arith::FloorDivSIOp, arith::CeilDivSIOp>(
          [&](auto) { return expandWideDivision(emit, op); })
      .Case([&](math::IPowIOp power) { return expandPower(emit, power); })
      .Case([&](math::IsNormalOp test) { return expandIsNormal(emit, test); })
      .Case([&](math::ClampFOp clamp) {
        return arith::MaximumFOp::create(
            emit,
            arith::MinimumFOp::create(emit, clamp.getValue(), clamp.getMax()),
            clamp.getMin());
      })
      .Case([&](memref::ExpandShapeOp reshape) {
        return expandShape(emit, reshape);
      })
      .Case([&](memref::AtomicRMWOp atomic) {
        return expandAtomic(emit, atomic);
      })
      .Default(Value());
}

namespace {
struct ExpandOps : offload::impl::ExpandOpsPassBase<ExpandOps> {
  void runOnOperation() override {
    SmallVector<Operation *> vectorOps;
    getOperation()->walk([&](Operation *op) {
      if (isa<vector::MultiDimReductionOp, vector::TransferReadOp,
              vector::TransferWriteOp, vector::PrintOp, vector::ScanOp,
              vector::MaskOp>(op))
        vectorOps.push_back(op);
      else if (Value value = op->getNumResults() ? expand(op) : Value())
        IRRewriter(op).replaceOp(op, value);
    });
    getOperation()->walk([](memref::GenericAtomicRMWOp op) {
      Emitter emit(op);
      if (Value value = expandAtomicLoop(emit, op))
        IRRewriter(op).replaceOp(op, value);
    });
    if (vectorOps.empty())
      return;
    RewritePatternSet patterns(&getContext());
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerParallel);
    vector::populateVectorScanLoweringPatterns(patterns);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
    vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
    populateVectorToSCFConversionPatterns(
        patterns, VectorTransferToSCFOptions().enableFullUnroll());
    (void)applyOpPatternsGreedily(
        vectorOps, std::move(patterns),
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }
};
} // namespace
