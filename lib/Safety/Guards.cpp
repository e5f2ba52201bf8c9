//===- Guards.cpp - Guards that a smaller launch makes needless -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Guards.h"

#include "Analysis/Invariants.h"
#include "Dialect/Copier.h"
#include "Safety/Simplify.h"

using namespace mlir;
using namespace mlir::offload;

namespace {
/// A test that is `outcome` only for the ids below `bound`, or up to it.
struct Limit {
  arith::CmpIOp test;
  bool outcome;
  unsigned axis;
  Value bound;
  bool isUnsigned, isInclusive;
};
} // namespace

static bool hasEffect(Operation &op) {
  // That of a dimension's number is still there.
  if (auto check = dyn_cast<InBoundsOp>(op)) {
    int64_t index = getConstantIntValue(check.getIndex()).value_or(-1);
    return index < 0 ||
           index >= getConstantIntValue(check.getSize()).value_or(0);
  }
  return !isMemoryEffectFree(&op);
}

/// The branch outside which a thread has no effect.
static scf::IfOp findGuard(KernelOp kernel) {
  scf::IfOp guard;
  for (Operation &op : kernel.front().without_terminator())
    if (hasEffect(op) && (guard || !(guard = dyn_cast<scf::IfOp>(op))))
      return nullptr;
  return guard && !guard.elseBlock() ? guard : nullptr;
}

/// Gathers the limits that a thread keeps to if `condition` is `outcome`.
static void findLimits(Value condition, bool outcome,
                       SmallVectorImpl<Limit> &limits, unsigned depth = 0) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth > 8)
    return;
  if (outcome ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      findLimits(operand, outcome, limits, depth + 1);
  if (isa<arith::XOrIOp>(op) && isTrue(op->getOperand(1)))
    findLimits(op->getOperand(0), !outcome, limits, depth + 1);
  auto test = dyn_cast<arith::CmpIOp>(op);
  if (!test)
    return;
  using Order = arith::CmpIPredicate;
  Order order = outcome ? test.getPredicate()
                        : arith::invertPredicate(test.getPredicate());
  if (order == Order::eq || order == Order::ne)
    return;
  auto isOneOf = [&](std::initializer_list<Order> orders) {
    return llvm::is_contained(orders, order);
  };
  bool isSwapped = isOneOf({Order::sgt, Order::sge, Order::ugt, Order::uge});
  auto id = op->getOperand(isSwapped).getDefiningOp<gpu::GlobalIdOp>();
  if (Value bound = op->getOperand(!isSwapped); id && isInvariant(bound))
    limits.push_back(
        {test, outcome, unsigned(id.getDimension()), bound,
         isOneOf({Order::ult, Order::ule, Order::ugt, Order::uge}),
         isOneOf({Order::sle, Order::sge, Order::ule, Order::uge})});
}

static Value emitTrimmed(Emitter &emit, Value threads, Value bound,
                         const Limit &limit) {
  Value least = limit.isUnsigned
                    ? emit.createOrFold<arith::MinUIOp>(threads, bound)
                    : emit.min(threads, bound);
  return emit.max(emit.min(emit.add(least, limit.isInclusive), threads), 0);
}

void offload::trimLaunches(KernelOp kernel, ArrayRef<LaunchOp> launches) {
  // The proofs about a list take each of its entries to be used.
  if (launches.empty() || seesBlock(kernel) ||
      contains<ThreadCountOp, ListEntryOp>(kernel))
    return;
  while (scf::IfOp guard = findGuard(kernel)) {
    SmallVector<Limit> limits;
    findLimits(guard.getCondition(), /*outcome=*/true, limits);
    if (limits.empty())
      return;
    for (LaunchOp launch : launches) {
      Emitter emit(launch);
      SmallVector<Value> threads = launch.getThreads();
      Copier copier(emit, kernel, launch.getArgs(), threads);
      for (const Limit &limit : limits) {
        Value bound = copier.copy(limit.bound);
        assert(bound && "the host can compute an invariant value");
        threads[limit.axis] =
            emitTrimmed(emit, threads[limit.axis], bound, limit);
      }
      launch.getThreadsMutable().assign(threads);
    }
    for (Limit &limit : limits)
      limit.test.replaceAllUsesWith(Emitter(limit.test).boolean(limit.outcome));
    simplify(kernel);
  }
}
