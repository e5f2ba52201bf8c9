//===- Products.cpp - The ops that feed and run matrix units --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Products.h"

#include "Analysis/Accesses.h"
#include "Conversion/Common/Words.h"
#include "Target/MatrixUnits.h"

#include "Analysis/Linear.h"
#include "Dialect/Values.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

/// The constants come last, where LLVM leaves them for the instruction's
/// offset. Otherwise it would keep each address in a register of its own.
static Value getSplitAddress(Emitter &emit, Value memref, ValueRange indices) {
  if (auto slice = memref.getDefiningOp<SliceOp>();
      slice && llvm::all_of(indices, isZeroInteger))
    return getSplitAddress(emit, slice.getSource(), slice.getOrigin());
  auto type = cast<MemRefType>(memref.getType());
  Values rest;
  int64_t offset = 0;
  for (auto [index, stride] :
       llvm::zip(indices, type.getStridesAndOffset().first)) {
    Linear sum = Linear::of(index);
    rest.push_back(index);
    if (sum.overflowed || !llvm::isInt<24>(sum.constant) ||
        !llvm::isInt<24>(stride))
      continue;
    offset += sum.constant * stride;
    rest.back() = emit.index(0);
    for (auto [atom, factor] : sum.terms)
      rest.back() = emit.add(emit.mul(emit.toIndex(atom), factor), rest.back());
  }
  return advance(emit, getAddress(emit, memref, rest),
                 offset * getElementBytes(type.getElementType()));
}

Value offload::getLoadedAddress(Emitter &emit, Value loaded) {
  Access access = *getAccess(loaded.getDefiningOp());
  return getSplitAddress(emit, access.memref, access.indices);
}

static void lowerToUnits(Operation *op, const MatrixUnits &units) {
  Emitter emit(op);
  Values results;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](CopyAheadOp copy) {
        units.lower(emit, copy,
                    getSplitAddress(emit, copy.getMemref(), copy.getIndices()),
                    getLoadedAddress(emit, copy.getValue()));
      })
      .Case<EndCopiesOp, AwaitCopiesOp>([&](auto op) { units.lower(emit, op); })
      .Case([&](DealOp deal) {
        results = {
            units.lower(emit, deal, getLoadedAddress(emit, deal.getRow()))};
      })
      .Case<MultiplyOp, GroupAwaitOp>(
          [&](auto op) { results = units.lower(emit, op); })
      .Case([&](GroupMultiplyOp product) {
        auto locate = [&](Value line) {
          return getAddress(emit, product.getMemref(),
                            {product.getStage(), line});
        };
        results = units.lower(emit, product, locate(product.getRowLine()),
                              locate(product.getColumnLine()));
      });
  IRRewriter(op).replaceOp(op, results);
}

static void copyAtOnce(Operation *op) {
  Emitter emit(op);
  auto copy = dyn_cast<CopyAheadOp>(op);
  if (copy && isa<VectorType>(copy.getValue().getType()))
    vector::StoreOp::create(emit, copy.getValue(), copy.getMemref(),
                            copy.getIndices(),
                            /*nontemporal=*/false, llvm::Align(16));
  else if (copy)
    emit.store(copy.getValue(), copy.getMemref(), copy.getIndices());
  op->erase();
}

void offload::lowerProductOps(Block &body, const Target &target) {
  body.walk([&](Operation *op) {
    bool copies = isa<CopyAheadOp, EndCopiesOp, AwaitCopiesOp>(op);
    if (!copies && !isa<DealOp, MultiplyOp, GroupMultiplyOp, GroupAwaitOp>(op))
      return;
    if (const MatrixUnits *units = target.getMatrixUnits())
      lowerToUnits(op, *units);
    else if (copies && target.getHardware().isGpu)
      copyAtOnce(op);
  });
}
