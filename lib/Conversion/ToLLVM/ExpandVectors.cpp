//===- ExpandVectors.cpp - Vector ops that a target lacks -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/ExpandVectors.h"

#include "Dialect/Emitter.h"

#include "Dialect/Flow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

/// LLVM can choose a lane at run time, but not a row. This tries each value of
/// the first such index, and returns the ops that it has made.
static SmallVector<Operation *>
expandRowChoice(Operation *op, VectorType type,
                ArrayRef<OpFoldResult> position) {
  const auto *open = llvm::find_if(position, llvm::IsaPred<Value>);
  int64_t dim = open - position.begin();
  if (open == position.end() || dim + 1 == type.getRank())
    return {};
  Emitter emit(op);
  SmallVector<Operation *> made;
  SmallVector<OpFoldResult> fixed(position);
  Value result;
  for (int64_t row = 0; row < type.getDimSize(dim); ++row) {
    fixed[dim] = emit.getI64IntegerAttr(row);
    made.push_back(
        isa<vector::ExtractOp>(op)
            ? vector::ExtractOp::create(emit, op->getOperand(0), fixed)
            : vector::InsertOp::create(emit, op->getOperand(0),
                                       op->getOperand(1), fixed)
                  .getOperation());
    Value chosen = made.back()->getResult(0);
    result = result
                 ? emit.select(emit.eq(cast<Value>(*open), row), chosen, result)
                 : chosen;
  }
  IRRewriter(op).replaceOp(op, result);
  return made;
}

/// What leaves any value as it is under this kind of reduction.
static Value emitNeutral(Emitter &emit, vector::CombiningKind kind,
                         VectorType type) {
  using Kind = vector::CombiningKind;
  if (auto real = dyn_cast<FloatType>(type.getElementType())) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    APFloat value = kind == Kind::ADD   ? APFloat::getZero(format, true)
                    : kind == Kind::MUL ? APFloat::getOne(format)
                    : kind == Kind::MINIMUMF || kind == Kind::MAXIMUMF
                        ? APFloat::getInf(format, kind == Kind::MAXIMUMF)
                        : APFloat::getQNaN(format);
    return arith::ConstantOp::create(emit, DenseElementsAttr::get(type, value));
  }
  unsigned bits = getLaneWidth(type);
  return emit.constant(type,
                       kind == Kind::MINSI   ? APInt::getSignedMaxValue(bits)
                       : kind == Kind::MAXSI ? APInt::getSignedMinValue(bits)
                       : kind == Kind::AND || kind == Kind::MINUI
                           ? APInt::getAllOnes(bits)
                           : APInt(bits, kind == Kind::MUL));
}

static void unmaskReduction(vector::MaskOp mask) {
  auto reduction = dyn_cast_or_null<vector::ReductionOp>(mask.getMaskableOp());
  if (!reduction || mask.getPassthru())
    return;
  Emitter emit(mask);
  Value neutral =
      emitNeutral(emit, reduction.getKind(), reduction.getSourceVectorType());
  reduction.getVectorMutable().set(
      emit.select(mask.getMask(), reduction.getVector(), neutral));
  reduction->moveBefore(mask);
  IRRewriter(mask).replaceOp(mask, reduction);
}

/// Upstream gives the shuffles the wrong type for `index`.
static void expandDeinterleave(vector::DeinterleaveOp op) {
  VectorType type = op.getResultVectorType();
  if (type.getRank() != 1 || type.isScalable())
    return;
  Emitter emit(op);
  for (OpResult result : op->getResults()) {
    auto lanes =
        llvm::map_to_vector(llvm::seq(type.getDimSize(0)), [&](int64_t i) {
          return 2 * i + result.getResultNumber();
        });
    result.replaceAllUsesWith(
        vector::ShuffleOp::create(emit, op.getSource(), op.getSource(), lanes));
  }
  op.erase();
}

/// A load or a store of several rows is a transfer that stays in bounds.
static void expandRows(Operation *op, Value base, VectorType type) {
  if (type.getRank() < 2 ||
      isa<VectorType>(cast<MemRefType>(base.getType()).getElementType()))
    return;
  Emitter emit(op);
  SmallVector<bool> inBounds(type.getRank(), true);
  if (auto store = dyn_cast<vector::StoreOp>(op))
    vector::TransferWriteOp::create(emit, store.getValueToStore(), base,
                                    store.getIndices(), ArrayRef(inBounds));
  else
    op->replaceAllUsesWith(vector::TransferReadOp::create(
        emit, type, base, cast<vector::LoadOp>(op).getIndices(),
        /*padding=*/std::nullopt, ArrayRef(inBounds)));
  op->erase();
}

static void expand(Operation *op) {
  SmallVector<Operation *> made;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](vector::ExtractOp extract) {
        made = expandRowChoice(op, extract.getSourceVectorType(),
                               extract.getMixedPosition());
      })
      .Case([&](vector::InsertOp insert) {
        made = expandRowChoice(op, insert.getDestVectorType(),
                               insert.getMixedPosition());
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        expandRows(op, access.getBase(), access.getVectorType());
      });
  llvm::for_each(made, expand);
}

/// Upstream lowers only a transfer along the last dimension, where that is
/// dense.
static void expandLanes(VectorTransferOpInterface op) {
  auto buffer = dyn_cast<MemRefType>(op.getShapedType());
  VectorType type = op.getVectorType();
  AffineMap map = op.getPermutationMap();
  if (!buffer || buffer.getElementType() != type.getElementType() ||
      type.isScalable() || !type.getRank() ||
      isa<vector::MaskOp>(op->getParentOp()) ||
      (type.getRank() == 1 && map.isMinorIdentity() &&
       buffer.isLastDimUnitStride()))
    return;
  Emitter emit(op);
  auto read = dyn_cast<vector::TransferReadOp>(*op);
  Value vector =
      read ? vector::BroadcastOp::create(emit, type, read.getPadding())
           : op->getOperand(0);
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (int64_t number = 0; number < type.getNumElements(); ++number) {
    SmallVector<int64_t> lane = delinearize(number, strides), inMask;
    SmallVector<Value> indices = op.getIndices();
    Value isOn = emit.boolean(true);
    // The mask has the dimensions that are not broadcast, in the buffer's
    // order.
    for (auto [dim, index] : llvm::enumerate(indices)) {
      std::optional<unsigned> at =
          map.getResultPosition(emit.getAffineDimExpr(dim));
      if (!at)
        continue;
      inMask.push_back(lane[*at]);
      index = emit.add(index, lane[*at]);
      if (!op.isDimInBounds(*at))
        isOn = emit.both(isOn,
                         emit.lt(index, emit.dim(op.getBase(), int64_t(dim))));
    }
    if (Value mask = op.getMask()) {
      inMask.resize(cast<VectorType>(mask.getType()).getRank());
      isOn =
          emit.both(isOn, Value(vector::ExtractOp::create(emit, mask, inMask)));
    }
    if (!read) {
      emit.ifThen(isOn, [&] {
        emit.store(vector::ExtractOp::create(emit, vector, lane), op.getBase(),
                   indices);
      });
      continue;
    }
    auto load = [&]() -> Values { return {emit.load(op.getBase(), indices)}; };
    vector = vector::InsertOp::create(
        emit, emitChoice(emit, isOn, load, read.getPadding()).front(), vector,
        lane);
  }
  if (read)
    read.replaceAllUsesWith(vector);
  op->erase();
}

void offload::expandVectors(Operation *root) {
  root->walk(expand);
  SmallVector<Operation *> vectorOps;
  root->walk([&](Operation *op) {
    if (isa<vector::MultiDimReductionOp, vector::TransferReadOp,
            vector::TransferWriteOp, vector::PrintOp, vector::ScanOp,
            vector::MaskOp, vector::DeinterleaveOp>(op))
      vectorOps.push_back(op);
  });
  if (vectorOps.empty())
    return;
  RewritePatternSet patterns(root->getContext());
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerParallel);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  (void)applyOpPatternsGreedily(
      vectorOps, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  root->walk(expandLanes);
  root->walk(unmaskReduction);
  root->walk(expandDeinterleave);
}
