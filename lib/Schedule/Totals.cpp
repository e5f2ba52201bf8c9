//===- Totals.cpp - Running totals of a kernel's reductions ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Totals.h"

#include "Analysis/Kernels.h"
#include "Dialect/Tiles.h"

using namespace mlir;
using namespace mlir::offload;

MemRefType Total::getPartialsType() const {
  MemRefType buffer = getType().getBuffer();
  SmallVector<int64_t> shape(buffer.getShape());
  shape.push_back(ShapedType::kDynamic);
  return MemRefType::get(shape, buffer.getElementType());
}

SmallVector<Total> offload::findTotals(KernelOp kernel) {
  SmallVector<Total> totals;
  int64_t offset = 0;
  for (BlockArgument parameter : kernel.getParameters()) {
    if (llvm::none_of(parameter.getUsers(), llvm::IsaPred<ContributeOp>))
      continue;
    totals.push_back({parameter, offset});
    offset += getBufferType(parameter.getType()).getNumElements();
  }
  return totals;
}

SmallVector<Total> offload::startTotals(Emitter &emit, KernelOp kernel) {
  SmallVector<Total> totals = findTotals(kernel);
  for (Total &total : totals) {
    total.sum = memref::AllocaOp::create(emit, getViewType(total.getType()));
    Value identity = emitIdentity(emit, total.getType());
    emit.loopNest(emit.dims(total.sum),
                  [&](ValueRange at) { emit.store(identity, total.sum, at); });
  }
  return totals;
}

void offload::addContributions(Operation *root, ArrayRef<Total> totals) {
  root->walk([&](ContributeOp op) {
    const Total &total = *llvm::find_if(totals, [&](const Total &each) {
      return each.region == op.getTarget();
    });
    Emitter emit(op);
    emit.loopNest(emit.dims(total.sum), [&](ValueRange at) {
      Value combined =
          emitCombine(emit, total.getType(), emit.load(total.sum, at),
                      emit.load(op.getAccumulator(), at));
      // A reduction's order may vary, which lets LLVM vectorise it.
      if (auto flags = combined.getDefiningOp<arith::ArithFastMathInterface>();
          flags && !total.getType().getPartition().customCombiner)
        flags->setAttr(flags.getFastMathAttrName(),
                       emit.getAttr<arith::FastMathFlagsAttr>(
                           arith::FastMathFlags::reassoc));
      emit.store(combined, total.sum, at);
    });
    op.erase();
  });
}
