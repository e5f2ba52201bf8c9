//===- Interior.cpp - A copy that tests for no edge -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Interior.h"

#include "Analysis/Combiners.h"
#include "Safety/Simplify.h"
#include "Schedule/Step.h"

namespace mlir::offload {
#define GEN_PASS_DEF_INTERIORPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult splitInterior(KernelOp kernel, InteriorAttr step) {
  if (failed(requireNoBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, 2)))
    return failure();
  if (step.getRun() && hasOrderedReduction(kernel))
    return refuse(kernel, step,
                  "its combiner is not 'commutative', so its threads must keep "
                  "their order");
  Interior interior(kernel);
  if (!interior.hasTests)
    return refuse(kernel, step, "it compares no id with a size");

  OldBody old(kernel);
  Emitter &emit = old.getEmitter();
  Copier copier(emit, [](Operation *) { return true; });
  copier.mapping.map(interior.getKernel().getArguments(),
                     kernel.getArguments());
  Interior::Box box = interior.emitBox(emit, copier);
  SmallVector<Value> ids = emitGlobalIds(emit, kernel);
  Value isInside = box.exists;
  for (unsigned axis = step.getRun() ? 1 : 0; axis < ids.size(); ++axis) {
    if (box.first[axis])
      isInside = emit.both(isInside, emit.ge(ids[axis], box.first[axis]));
    if (box.end[axis])
      isInside = emit.both(isInside, emit.lt(ids[axis], box.end[axis]));
  }
  OwningOpRef<KernelOp> simpler = interior.getKernel().clone();
  offload::simplify(*simpler);
  OldBody inner(*simpler);
  auto emitThread = [&](OldBody &body, Value x) {
    SmallVector<Value> own = {x, ids[1], ids[2]};
    IRMapping mapping = body.bind(own);
    mapping.map(body.get().getArguments(), kernel.getArguments());
    for (Operation &op : body.get().front().without_terminator())
      emitUnlessBound(emit, op, mapping);
  };
  if (!step.getRun()) {
    addRole(emit.ifElse(
                isInside, [&] { emitThread(inner, ids[0]); },
                [&] { emitThread(old, ids[0]); }),
            Role::FastPath);
    return success();
  }

  Value first = emit.mul(ids[0], step.getRun()),
        end = emit.min(emit.add(first, step.getRun()),
                       emitThreadCounts(emit, kernel)[0]);
  Value from =
            box.first[0] ? emit.min(emit.max(first, box.first[0]), end) : first,
        to = box.end[0] ? emit.max(emit.min(end, box.end[0]), from) : end;
  to = emit.select(isInside, to, from);
  emit.loop(from, to, 1, [&](Value x) { emitThread(inner, x); });
  // One copy serves both edges.
  setUnrolling(emit.loop(emit.index(0), 2, 1,
                         [&](Value side) {
                           Value isLow = emit.eq(side, 0);
                           emit.loop(emit.select(isLow, first, to),
                                     emit.select(isLow, from, end), 1,
                                     [&](Value x) { emitThread(old, x); });
                         }),
               1);
  remapThreads(kernel, 0,
               [&](AffineExpr count) { return count.ceilDiv(step.getRun()); });
  return success();
}

namespace {
struct InteriorStep : offload::impl::InteriorPassBase<InteriorStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), splitInterior)))
      signalPassFailure();
  }
};
} // namespace
