//===- Jammer.cpp - Running several threads as one ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Jammer.h"
#include "Analysis/Kernels.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::offload;

Jammer::Jammer(OldBody &body, ArrayRef<SmallVector<Value>> ids,
               const Divergence &divergence)
    : emit(body.getEmitter()), divergence(divergence) {
  for (ValueRange own : ids)
    threads.push_back(body.bind(own));
}

SmallVector<Value> Jammer::gather(ValueRange values) {
  SmallVector<Value> all;
  for (IRMapping &thread : threads)
    for (Value value : values)
      all.push_back(thread.lookup(value));
  return all;
}

void Jammer::scatter(ValueRange values, ValueRange all) {
  for (auto [index, thread] : llvm::enumerate(threads))
    thread.map(values, all.slice(index * values.size(), values.size()));
}

void Jammer::jamBlock(Block &from, Block &to) {
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(&to);
  jam(from);
  scf::YieldOp::create(emit, gather(from.getTerminator()->getOperands()));
}

scf::ForOp Jammer::jamLoop(scf::ForOp loop, Value first, Value end,
                           ValueRange inits,
                           function_ref<Value(Value)> translate) {
  auto copy = scf::ForOp::create(emit, loop.getLoc(), first, end,
                                 threads[0].lookup(loop.getStep()), inits);
  copy.setUnsignedCmp(loop.getUnsignedCmp());
  copy->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  OpBuilder::InsertionGuard guard(emit);
  copy.getBody()->clear();
  emit.setInsertionPointToEnd(copy.getBody());
  Value counter =
      translate ? translate(copy.getInductionVar()) : copy.getInductionVar();
  for (IRMapping &thread : threads)
    thread.map(loop.getInductionVar(), counter);
  scatter(loop.getRegionIterArgs(), copy.getRegionIterArgs());
  jamBlock(*loop.getBody(), *copy.getBody());
  scatter(loop.getResults(), copy.getResults());
  return copy;
}

/// Whether the condition follows from ids and sizes, as that of a guard does.
static bool isGuard(Value condition, unsigned depth = 0) {
  Operation *op = condition.getDefiningOp();
  return !op || isa<memref::DimOp>(op) ||
         (depth < 8 && isMemoryEffectFree(op) && !op->getNumRegions() &&
          !isa<arith::RemSIOp, arith::RemUIOp>(op) &&
          llvm::all_of(
              op->getOperands(),
              [&](Value operand) {
                return !isa<FloatType>(operand.getType()) &&
                       isGuard(operand, depth + 1);
              }));
}

/// Nearly all threads pass a guard, and then go on together.
void Jammer::jamGuard(scf::IfOp branch) {
  SmallVector<Type> types;
  Value all = emit.boolean(true);
  for (IRMapping &thread : threads) {
    llvm::append_range(types, branch.getResultTypes());
    all = emit.both(all, thread.lookup(branch.getCondition()));
  }
  auto copy = scf::IfOp::create(emit, branch.getLoc(), types, all,
                                /*addThenBlock=*/true, /*addElseBlock=*/true);
  {
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(copy.elseBlock());
    SmallVector<Value> results;
    for (IRMapping thread : threads)
      llvm::append_range(results, emit.clone(*branch, thread)->getResults());
    scf::YieldOp::create(emit, results);
  }
  llvm::SaveAndRestore deeper(guards, guards + 1);
  jamBlock(*branch.thenBlock(), *copy.thenBlock());
  scatter(branch.getResults(), copy.getResults());
}

void Jammer::jamBranch(scf::IfOp branch) {
  SmallVector<Type> types;
  for (size_t i = 0; i < threads.size(); ++i)
    llvm::append_range(types, branch.getResultTypes());
  auto copy = scf::IfOp::create(emit, branch.getLoc(), types,
                                threads[0].lookup(branch.getCondition()),
                                !branch.getElseRegion().empty());
  for (auto [from, to] : llvm::zip(branch->getRegions(), copy->getRegions()))
    if (!from.empty()) {
      to.front().clear();
      jamBlock(from.front(), to.front());
    }
  scatter(branch.getResults(), copy.getResults());
}

/// One branch for all the threads keeps their accesses together.
void Jammer::jamCheck(InBoundsOp check) {
  emit.setLoc(check.getLoc());
  Value passes = emit.boolean(true);
  for (IRMapping &thread : threads)
    passes = emit.both(
        passes, emit.createOrFold<arith::CmpIOp>(
                    arith::CmpIPredicate::ult, thread.lookup(check.getIndex()),
                    emit.max(thread.lookup(check.getSize()), 0)));
  emit.ifThen(emit.negate(passes), [&] {
    for (IRMapping &thread : threads)
      emit.clone(*check, thread);
  });
}

void Jammer::jam(Block &block) {
  // Each guard that is passed together adds a copy of what it guards.
  constexpr int64_t maxGuards = 2, maxGuardedOps = 800;
  for (Operation &op : block.without_terminator()) {
    if (intercept(&op))
      continue;
    // Where the threads take one path, one op can carry the values of all.
    bool together = op.getNumRegions() && !divergence.splits(&op);
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && together) {
      jamLoop(loop, threads[0].lookup(loop.getLowerBound()),
              threads[0].lookup(loop.getUpperBound()),
              gather(loop.getInitArgs()));
    } else if (auto branch = dyn_cast<scf::IfOp>(op); branch && together) {
      jamBranch(branch);
    } else if (branch && guards < maxGuards && threads.size() > 1 &&
               contains<memref::LoadOp>(branch) &&
               isGuard(branch.getCondition()) &&
               countOps(branch) * int64_t(threads.size()) <= maxGuardedOps) {
      jamGuard(branch);
    } else if (auto check = dyn_cast<InBoundsOp>(op);
               check && threads.size() > 1) {
      jamCheck(check);
    } else if (!op.getNumRegions() && op.getNumResults() &&
               !divergence.varies(op.getResult(0))) {
      emitUnlessBound(emit, op, threads[0]);
      for (IRMapping &thread : threads)
        for (Value result : op.getResults())
          thread.map(result, threads[0].lookup(result));
    } else {
      for (IRMapping &thread : threads)
        emitUnlessBound(emit, op, thread);
    }
  }
}
