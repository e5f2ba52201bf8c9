//===- Coarsen.cpp - One thread does the work of several ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Combiners.h"
#include "Schedule/CoarsenBlock.h"
#include "Schedule/FastPath.h"
#include "Schedule/Jammer.h"

namespace mlir::offload {
#define GEN_PASS_DEF_COARSENPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {
/// Leaves out the old body's fast path, or its plain one.
class ItemJammer : public Jammer {
public:
  ItemJammer(OldBody &body, ArrayRef<SmallVector<Value>> ids,
             const Divergence &divergence)
      : Jammer(body, ids, divergence), kernel(body.get()),
        fastPath(findFastPath(kernel)) {}

  /// Whether every item would take the fast path.
  Value emitCondition() {
    Value all = emit.boolean(true);
    if (!fastPath)
      return all;
    jam(kernel.front());
    for (Value condition : gather(fastPath.getCondition()))
      all = emit.both(all, condition);
    return all;
  }

  void emitItems() {
    jam(kernel.front());
    if (fastPath)
      jam(*fastPath.thenBlock());
  }

private:
  bool intercept(Operation *op) override { return op == fastPath; }

  KernelOp kernel;
  scf::IfOp fastPath;
};
} // namespace

static LogicalResult coarsen(KernelOp kernel, CoarsenAttr step) {
  if (seesBlock(kernel))
    return coarsenBlock(kernel, step);
  auto axis = unsigned(step.getAxis());
  int64_t items = step.getItems(), apart = step.getApart();
  if (failed(requireNoBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, items + 1)))
    return failure();
  if (hasOrderedReduction(kernel))
    return refuse(kernel, step,
                  "its combiner is not 'commutative', so its threads must keep "
                  "their order");
  if (axis >= getNumAxes(kernel))
    return refuse(kernel, step,
                  "its launches have one thread along " +
                      stringifyLaunchAxis(step.getAxis()));

  OldBody old(kernel);
  Emitter &emit = old.getEmitter();
  Divergence divergence = Divergence::alongAxis(old.get(), axis);
  SmallVector<Value> ids = emitGlobalIds(emit, kernel);
  auto emitItemIds = [&] {
    Value first = emitFirstItem(emit, ids[axis], step);
    SmallVector<SmallVector<Value>> all(items, ids);
    for (auto [item, own] : llvm::enumerate(all))
      own[axis] = emit.add(first, int64_t(item) * apart);
    return all;
  };
  SmallVector<SmallVector<Value>> all = emitItemIds();
  Value first = all.front()[axis], next = emit.add(all.back()[axis], 1),
        end = emitThreadCounts(emit, kernel)[axis];
  Value isWhole = emit.both(emit.le(next, end),
                            ItemJammer(old, all, divergence).emitCondition());
  scf::IfOp branch = emit.ifElse(
      isWhole, [&] { ItemJammer(old, emitItemIds(), divergence).emitItems(); },
      [&] {
        scf::ForOp loop =
            emit.loop(first, emit.min(next, end), apart, [&](Value id) {
              SmallVector<Value> own = ids;
              own[axis] = id;
              old.emitCopy(old.bind(own));
            });
        // This path is rare, and its registers would be every thread's.
        setUnrolling(loop, 1);
      });
  addRole(branch, Role::FastPath);
  remapThreads(kernel, axis, [&](AffineExpr count) {
    return count.ceilDiv(items * apart) * apart;
  });
  return success();
}

namespace {
struct CoarsenStep : offload::impl::CoarsenPassBase<CoarsenStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), coarsen)))
      signalPassFailure();
  }
};
} // namespace
