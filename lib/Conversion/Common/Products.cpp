//===- Products.cpp - The ops that feed and run matrix units --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Products.h"

#include "Analysis/Accesses.h"
#include "Conversion/Common/Words.h"
#include "Target/MatrixUnits.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

Value offload::getLoadedAddress(Emitter &emit, Value loaded) {
  Access access = *getAccess(loaded.getDefiningOp());
  return getAddress(emit, access.memref, access.indices);
}

static void lowerToUnits(Operation *op, const MatrixUnits &units) {
  Emitter emit(op);
  Values results;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](CopyAheadOp copy) {
        units.lower(emit, copy,
                    getAddress(emit, copy.getMemref(), copy.getIndices()),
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
