//===- Temporaries.cpp - Buffers that only a chain sees -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Temporaries.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Divisions.h"

#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// Whether the user cannot see the contents of a buffer, nor hand it on.
static bool isBlind(Operation *user) {
  // A test that the allocation succeeded reads nothing.
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(user))
    return llvm::all_of(user->getUsers(), llvm::IsaPred<arith::CmpIOp>);
  return isa<memref::CastOp, memref::SubViewOp, memref::DimOp,
             memref::DeallocOp, DisjointOp>(user);
}

static bool isSeenOnlyBy(Value buffer, ArrayRef<Operation *> ops) {
  bool isSeen = false;
  forEachUseOfViews(buffer, [&](OpOperand &use) {
    Operation *user = use.getOwner();
    // A trace's block is in no function.
    isSeen |= !isBlind(user) && user->getParentOfType<FunctionOpInterface>() &&
              !(isa<LaunchOp>(user) && llvm::any_of(ops, [&](Operation *op) {
                  return op->isAncestor(user);
                }));
  });
  return !isSeen;
}

/// Whether the value is the same throughout `scope`.
static bool isFixed(Value value, Operation *scope, DenseSet<Value> &seen) {
  if (!seen.insert(value).second ||
      !scope->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  Operation *op = value.getDefiningOp();
  return op && isMemoryEffectFree(op) && !op->getNumRegions() &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isFixed(operand, scope, seen);
         });
}

namespace {
/// Follows every path through some launches, which must first overwrite one
/// and the same part of a buffer.
struct Overwriting {
  LogicalResult visit(Operation *op, bool &isWritten);
  LogicalResult visit(LaunchOp launch, bool &isWritten);

  Value buffer, part = {};
};
} // namespace

LogicalResult Overwriting::visit(LaunchOp launch, bool &isWritten) {
  ArrayRef<int32_t> overwritten = getMark<PlanAttr>(launch).getOverwrites();
  bool wasWritten = isWritten;
  for (auto [index, arg] : llvm::enumerate(launch.getArgs())) {
    if (wasWritten || !isa<MemRefType>(arg.getType()) ||
        getUnderlyingBuffer(arg) != buffer)
      continue;
    part = part ? part : stripCasts(arg);
    if (!llvm::is_contained(overwritten, int32_t(index)) ||
        part != stripCasts(arg))
      return failure();
    isWritten = true;
  }
  return success();
}

LogicalResult Overwriting::visit(Operation *op, bool &isWritten) {
  if (auto launch = dyn_cast<LaunchOp>(op))
    return visit(launch, isWritten);
  bool isAlways = isa<scf::IfOp>(op);
  for (Region &region : op->getRegions()) {
    bool inside = isWritten;
    for (Operation &inner : region.getOps())
      if (failed(visit(&inner, inside)))
        return failure();
    isAlways &= inside;
  }
  isWritten |= isAlways;
  return success();
}

/// If the ops run again while the buffer lives, they may read what they left in
/// it before, and by another branch than the chain's.
static bool isFreshEachTime(const Field &field, ArrayRef<Operation *> ops) {
  Operation *op = ops.front(),
            *scope =
                field.buffer.getDefiningOp()->getBlock()->findAncestorOpInBlock(
                    *op);
  if (!scope)
    return false;
  bool repeats = false;
  while (op != scope)
    repeats |= !isa<scf::IfOp>(op = op->getParentOp());
  if (!repeats)
    return true;
  Overwriting paths{field.buffer};
  bool isWritten = false;
  DenseSet<Value> seen;
  return field.isOverwritten &&
         llvm::all_of(ops,
                      [&](Operation *each) {
                        return succeeded(paths.visit(each, isWritten));
                      }) &&
         paths.part && isFixed(paths.part, scope, seen);
}

void offload::markTemporaries(Chain &chain, ArrayRef<Operation *> ops) {
  for (Field &field : chain.fields)
    field.isTemporary = field.kind == Field::Transient &&
                        field.buffer.getDefiningOp<memref::AllocOp>() &&
                        isSeenOnlyBy(field.buffer, ops) &&
                        isFreshEachTime(field, ops);
}

/// What frees the buffer in its own block, if only launches have used it.
static Operation *findDealloc(memref::AllocOp alloc) {
  SmallVector<Operation *> deallocs;
  bool escapes = false;
  forEachUseOfViews(alloc, [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<memref::DeallocOp>(user))
      deallocs.push_back(user);
    escapes |= !isBlind(user) && !isa<LaunchOp>(user);
  });
  return !escapes && deallocs.size() == 1 &&
                 deallocs[0]->getBlock() == alloc->getBlock()
             ? deallocs[0]
             : nullptr;
}

HoistedBuffers::HoistedBuffers(Operation *loop) {
  Region &body = loop->getRegions().back();
  if (body.getOps<memref::AllocOp>().empty())
    return;
  SmallVector<Operation *> deallocs;
  moveLoopInvariantCode(
      &body,
      [&](Value value, Region *) {
        return !loop->isAncestor(value.getParentBlock()->getParentOp());
      },
      [](Operation *op, Region *) {
        auto alloc = dyn_cast<memref::AllocOp>(op);
        return alloc ? findDealloc(alloc) != nullptr
                     : canSpeculate(op) && !op->getNumRegions();
      },
      [&](Operation *op, Region *) {
        if (auto alloc = dyn_cast<memref::AllocOp>(op))
          deallocs.push_back(findDealloc(alloc));
        moved.emplace_back(op, op->getNextNode());
        op->moveBefore(loop);
      });
  for (Operation *dealloc : deallocs) {
    moved.emplace_back(dealloc, dealloc->getNextNode());
    dealloc->moveAfter(loop);
  }
}

void HoistedBuffers::markTemporaries(Chain &chain) const {
  for (Field &field : chain.fields)
    field.isTemporary =
        field.kind == Field::Transient &&
        llvm::is_contained(llvm::make_first_range(moved),
                           field.buffer.getDefiningOp<memref::AllocOp>());
}

void HoistedBuffers::keep() {
  // A loop that does not run, or that checks its sizes, may have negative ones.
  for (Operation *op : llvm::make_first_range(moved))
    if (Emitter emit(op); isa<memref::AllocOp>(op))
      for (OpOperand &size : op->getOpOperands())
        size.set(emit.max(size.get(), 0));
  moved.clear();
}

HoistedBuffers::~HoistedBuffers() {
  for (auto [op, next] : llvm::reverse(moved))
    op->moveBefore(next);
}
