//===- Totals.cpp - What a worker's threads have contributed --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Totals.h"

#include "Analysis/Kernels.h"
#include "Dialect/Tiles.h"

using namespace mlir;
using namespace mlir::offload;

Values offload::loadAll(Emitter &emit, ValueRange buffers, ValueRange indices) {
  return llvm::map_to_vector(
      buffers, [&](Value buffer) { return emit.load(buffer, indices); });
}

void offload::storeAll(Emitter &emit, ValueRange values, ValueRange buffers,
                       ValueRange indices) {
  for (auto [value, buffer] : llvm::zip(values, buffers))
    emit.store(value, buffer, indices);
}

void offload::combineInto(Emitter &emit, const Reduction &reduction,
                          ValueRange values, ValueRange buffers,
                          ValueRange indices) {
  storeAll(emit,
           reduction.emitCombine(emit, loadAll(emit, buffers, indices), values),
           buffers, indices);
}

std::vector<Total> offload::findTotals(KernelOp kernel) {
  std::vector<Total> totals;
  for (const Reduction &reduction : Reduction::findAll(kernel))
    if (llvm::any_of(reduction.getRegions()[0].getUsers(),
                     llvm::IsaPred<ContributeOp>))
      totals.push_back({reduction});
  return totals;
}

std::vector<Total> offload::startTotals(Emitter &emit, KernelOp kernel) {
  std::vector<Total> totals = findTotals(kernel);
  for (Total &total : totals) {
    for (Value region : total.reduction.getRegions())
      total.sums.push_back(memref::AllocaOp::create(
          emit, getViewType(cast<RegionType>(region.getType()))));
    Values identity = total.reduction.emitIdentity(emit);
    emit.loopNest(emit.dims(total.sums[0]), [&](ValueRange at) {
      storeAll(emit, identity, total.sums, at);
    });
  }
  return totals;
}

void offload::addContributions(Operation *root, ArrayRef<Total> totals) {
  root->walk([&](ContributeOp op) {
    const Total &total = *llvm::find_if(totals, [&](const Total &each) {
      return each.reduction.getRegions()[0] == op.getTargets()[0];
    });
    Emitter emit(op);
    emit.loopNest(emit.dims(total.sums[0]), [&](ValueRange at) {
      Values held = loadAll(emit, total.sums, at);
      Values combined = total.reduction.emitCombine(
          emit, held, loadAll(emit, op.getAccumulators(), at));
      // A reduction's order may vary, which lets LLVM vectorise it.
      if (auto flags =
              combined[0].getDefiningOp<arith::ArithFastMathInterface>();
          flags && total.reduction.getKind())
        flags->setAttr(flags.getFastMathAttrName(),
                       emit.getAttr<arith::FastMathFlagsAttr>(
                           arith::FastMathFlags::reassoc));
      storeAll(emit, combined, total.sums, at);
    });
    op.erase();
  });
}

std::vector<Reduction> offload::findKeyed(KernelOp kernel) {
  std::vector<Reduction> keyed;
  DenseSet<Value> seen;
  kernel.walk([&](AccumulateOp op) {
    if (seen.insert(op.getTargets()[0]).second)
      keyed.push_back(Reduction::of(op.getTargets()[0], op.getKind()));
  });
  return keyed;
}

void offload::replaceUpdates(
    Operation *root, const Reduction &reduction,
    function_ref<void(Emitter &, AccumulateOp)> emitUpdate) {
  root->walk([&](AccumulateOp op) {
    if (op.getTargets()[0] != reduction.getRegions()[0])
      return;
    Emitter emit(op);
    emitUpdate(emit, op);
    op.erase();
  });
}
