//===- Partials.cpp - Reductions over a CPU's ranges ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToCPU/Partials.h"

#include "Conversion/Common/KernelBody.h"
#include "Schedule/Totals.h"

using namespace mlir;
using namespace mlir::offload;

Partials::Partials(Emitter &emit, KernelOp kernel,
                   const DeviceArguments &arguments, Value numRanges)
    : emit(emit), kernel(kernel), arguments(arguments), numRanges(numRanges),
      scratch(emit, kernel, Mapping::get(kernel), arguments.parameters,
              arguments.threads) {
  scratch.layOut(emit, numRanges, emit.index(0));
}

Values Partials::getPartials(const Reduction &reduction) {
  return llvm::map_to_vector(scratch.getPartials(emit, reduction),
                             [&](Value described) {
                               auto op = described.getDefiningOp<ScratchOp>();
                               Value memory = emitScratch(emit, arguments, op);
                               op.erase();
                               return memory;
                             });
}

Values Partials::getTargets(const Reduction &reduction) const {
  return llvm::map_to_vector(reduction.getRegions(), [&](Value region) {
    return arguments.parameters[cast<BlockArgument>(region).getArgNumber()];
  });
}

void Partials::emitRange(Value range, function_ref<void()> emitThreads) {
  std::vector<Total> totals = startTotals(emit, kernel), keyed;
  for (const Reduction &reduction : findKeyed(kernel)) {
    keyed.push_back({reduction, getPartials(reduction)});
    Value keys = emit.select(scratch.usesPartials(reduction),
                             countKeys(emit, getTargets(reduction)[0]), 0);
    emit.loop(emit.index(0), keys, 1, [&](Value key) {
      storeAll(emit, reduction.emitIdentity(emit), keyed.back().sums,
               {range, key});
    });
  }
  emitThreads();

  Operation *worker = emit.getBlock()->getParentOp();
  addContributions(worker, totals);
  for (const Total &table : keyed) {
    const Reduction &reduction = table.reduction;
    Value target = getTargets(reduction)[0];
    replaceUpdates(worker, reduction, [&](Emitter &here, AccumulateOp op) {
      auto update = [&] {
        combineInto(here, reduction, op.getValues(), table.sums,
                    {range, toKey(here, op.getIndices(), here.dims(target))});
      };
      if (isTrue(scratch.usesPartials(reduction)))
        return update();
      here.ifElse(scratch.usesPartials(reduction), update, [&] {
        reduction.emitAtomic(here, op.getValues()[0], target, op.getIndices());
      });
    });
  }
  for (const Total &total : totals) {
    Values partials = getPartials(total.reduction),
           sizes = emit.dims(total.sums[0]);
    emit.loopNest(sizes, [&](ValueRange at) {
      storeAll(emit, loadAll(emit, total.sums, at), partials,
               {range, toKey(emit, at, sizes)});
    });
  }
}

void Partials::merge() {
  std::vector<Reduction> all = findKeyed(kernel);
  for (const Total &total : findTotals(kernel))
    all.push_back(total.reduction);
  for (const Reduction &reduction : all) {
    Values partials = getPartials(reduction), targets = getTargets(reduction),
           sizes = emit.dims(targets[0]);
    Value rows = emit.select(scratch.usesPartials(reduction), numRanges, 0);
    emit.loop(emit.index(0), rows, 1, [&](Value range) {
      emit.loopNest(sizes, [&](ValueRange at) {
        combineInto(emit, reduction,
                    loadAll(emit, partials, {range, toKey(emit, at, sizes)}),
                    targets, at);
      });
    });
  }
}
