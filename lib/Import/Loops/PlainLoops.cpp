//===- PlainLoops.cpp - One form for every kind of parallel loop ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Loops/PlainLoops.h"

#include "Analysis/Kernels.h"
#include "Analysis/LoopNest.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Divisions.h"
#include "Dialect/Values.h"
#include "Safety/Arithmetic.h"

#include "Analysis/Combiners.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// A temporary of up to this size can live in a thread's own memory.
constexpr int64_t maxTemporaryBytes = 16 << 10;

/// Combines two values as a reduction's region does.
static Value applyReduction(Emitter &emit, Region &region, IRMapping &mapping,
                            Value a, Value b) {
  mapping.map(region.getArguments(), ValueRange{a, b});
  for (Operation &op : region.front().without_terminator())
    emit.clone(op, mapping);
  return mapping.lookupOrDefault(region.front().getTerminator()->getOperand(0));
}

/// Builds the loops of `op`, around `body(indices, carried)`.
static scf::LoopNest buildLoops(
    Emitter &emit, scf::ParallelOp op, ValueRange inits,
    function_ref<scf::ValueVector(Emitter &, ValueRange, ValueRange)> body) {
  return scf::buildLoopNest(emit, op.getLoc(), op.getLowerBound(),
                            op.getUpperBound(), op.getStep(), inits,
                            [&](OpBuilder &builder, Location loc,
                                ValueRange indices, ValueRange carried) {
                              Emitter inner(loc, builder);
                              return body(inner, indices, carried);
                            });
}

static bool isKnownReduction(Region &region) {
  Block &body = region.front();
  return body.getOperations().size() == 2 && getKind(&body.front()) &&
         body.back().getOperand(0) == body.front().getResult(0) &&
         llvm::all_of(body.getArguments(), std::mem_fn(&Value::hasOneUse));
}

static void countFromZero(scf::ParallelOp op) {
  Emitter emit(op), body(&op.getBody()->front());
  for (auto [dim, counter] : llvm::enumerate(op.getInductionVars())) {
    Value first = op.getLowerBound()[dim], step = op.getStep()[dim];
    op.getUpperBoundMutable()[dim].set(
        emit.countTrips(first, op.getUpperBound()[dim], step));
    op.getLowerBoundMutable()[dim].set(emit.index(0));
    op.getStepMutable()[dim].set(emit.index(1));
    auto scaled = arith::MulIOp::create(body, counter, step);
    counter.replaceAllUsesExcept(arith::AddIOp::create(body, scaled, first),
                                 scaled);
  }
}

/// An outermost loop leaves each term of an unknown kind of reduction in a
/// buffer, for the host to combine.
static void lowerParallel(scf::ParallelOp op, bool isOutermost) {
  Emitter emit(op);
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(reduce.getReductions(), captured);
  // The host's loop has none of the body's values.
  bool needsBody = false;
  for (Value value : captured) {
    if (matchPattern(value, m_Constant()) &&
        value.getParentBlock() == op.getBody())
      value.getDefiningOp()->moveBefore(op);
    needsBody |= value.getParentBlock() == op.getBody();
  }
  bool defers = isOutermost && !needsBody &&
                !llvm::all_of(reduce.getReductions(), isKnownReduction) &&
                llvm::all_of(op.getResultTypes(), getPackedBits);
  if (defers)
    countFromZero(op);
  auto combine = [&](Emitter &emit, ValueRange carried, ValueRange terms,
                     IRMapping mapping = {}) {
    scf::ValueVector next;
    for (auto [region, total, term] :
         llvm::zip(reduce.getReductions(), carried, terms))
      next.push_back(applyReduction(emit, region, mapping, total, term));
    return next;
  };
  SmallVector<Value> stored;
  for (Type type : defers ? TypeRange(op.getResultTypes()) : TypeRange())
    stored.push_back(memref::AllocOp::create(
        emit,
        MemRefType::get(
            SmallVector<int64_t>(op.getNumLoops(), ShapedType::kDynamic), type),
        op.getUpperBound()));

  scf::LoopNest nest = buildLoops(
      emit, op, defers ? ValueRange() : op.getInitVals(),
      [&](Emitter &emit, ValueRange indices, ValueRange carried) {
        IRMapping mapping;
        mapping.map(op.getInductionVars(), indices);
        for (Operation &nested : op.getBody()->without_terminator())
          emit.clone(nested, mapping);
        auto terms = llvm::map_to_vector(reduce.getOperands(), [&](Value term) {
          return mapping.lookupOrDefault(term);
        });
        for (auto [term, buffer] : llvm::zip(terms, stored))
          emit.store(term, buffer, indices);
        return combine(emit, carried, terms, mapping);
      });
  for (scf::ForOp loop : nest.loops)
    addRole(loop, Role::Unordered);
  if (defers)
    nest = buildLoops(
        emit, op, op.getInitVals(),
        [&](Emitter &emit, ValueRange indices, ValueRange carried) {
          return combine(emit, carried,
                         llvm::map_to_vector(stored, [&](Value buffer) {
                           return emit.load(buffer, indices);
                         }));
        });
  for (Value buffer : stored)
    memref::DeallocOp::create(emit, buffer);
  IRRewriter(emit).replaceOp(op, nest.results);
}

/// Lowers what is not `scf.parallel` yet. Anything left is refused later.
static void lowerStructured(Operation *op) {
  IRRewriter rewriter(op);
  Emitter emit(op);
  if (auto forall = dyn_cast<scf::ForallOp>(op);
      forall && forall.getOutputs().empty()) {
    (void)scf::forallToParallelLoop(rewriter, forall);
  } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    FailureOr<linalg::LinalgLoops> loops = failure();
    if (structured.hasPureBufferSemantics())
      loops = linalg::linalgOpToLoops(rewriter, structured);
    if (failed(loops))
      return;
    for (Operation *loop : *loops)
      addRole(loop, Role::Unordered);
    op->erase();
  } else if (auto copy = dyn_cast<memref::CopyOp>(op);
             copy &&
             llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>)) {
    emit.loopNest(emit.dims(copy.getTarget()), [&](ValueRange at) {
      emit.store(emit.load(copy.getSource(), at), copy.getTarget(), at);
    });
    op->erase();
  } else if (auto scope = dyn_cast<memref::AllocaScopeOp>(op)) {
    Operation *exit = scope.getBodyRegion().front().getTerminator();
    rewriter.inlineBlockBefore(exit->getBlock(), op);
    rewriter.replaceOp(op, exit->getOperands());
    exit->erase();
  }
}

/// Gives each thread its own copy of a small buffer that is freed where it is
/// made.
static void privatize(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  if (!type.hasStaticShape() || !isTransferable(type) ||
      type.getNumElements() >
          maxTemporaryBytes / getElementBytes(type.getElementType()))
    return;
  for (Operation *user : llvm::make_early_inc_range(alloc->getUsers()))
    if (isa<memref::DeallocOp>(user))
      user->erase();
  IRRewriter(alloc).replaceOpWithNewOp<memref::AllocaOp>(alloc, type);
}

/// Whether the op is harmless where the program would not have reached it.
static bool maySpeculate(Operation *op) {
  // Upstream takes a remainder for pure, whatever its divisor. A view may be
  // out of range, and a launch would move its elements.
  return canSpeculate(op) &&
         !isa<memref::SubViewOp, memref::ViewOp, memref::ReinterpretCastOp>(op);
}

/// Moves out the ops that give the same in every iteration.
static void hoistInvariants(scf::ExecuteRegionOp scratch) {
  scratch.getRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool always = op->getParentOp() == scratch && isMemoryEffectFree(op);
    if (op->getNumRegions() || op->hasTrait<OpTrait::IsTerminator>() ||
        !(always || maySpeculate(op)) ||
        llvm::any_of(op->getOperands(), [&](Value operand) {
          return scratch->isAncestor(operand.getParentRegion()->getParentOp());
        }))
      return WalkResult::advance();
    op->moveBefore(scratch);
    return WalkResult::skip();
  });
}

/// Makes an access go to the source of a cast, or of a subview that moves.
static bool lookThroughView(Operation *op, Operation *scratch) {
  std::optional<Access> access = getAccess(op);
  if (!access)
    return false;
  Value source = stripCasts(access->memref);
  SmallVector<Value> indices = access->indices;
  auto subview = source.getDefiningOp<memref::SubViewOp>();
  bool isScalar = isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(op);
  if (subview && scratch->isAncestor(subview) &&
      (isScalar ||
       (subview.getDroppedDims().none() && subview.hasUnitStride() &&
        isa<vector::LoadOp, vector::StoreOp, vector::TransferReadOp,
            vector::TransferWriteOp>(op) &&
        !llvm::is_contained(access->clipped, true)))) {
    Emitter emit(op);
    auto get = [&](OpFoldResult value) {
      return getValueOrCreateConstantIndexOp(emit, op->getLoc(), value);
    };
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    const Value *next = access->indices.begin();
    indices.clear();
    for (auto [dim, offset, stride] :
         llvm::enumerate(subview.getMixedOffsets(), subview.getMixedStrides()))
      indices.push_back(
          dropped[dim] ? get(offset)
                       : emit.add(emit.mul(*next++, get(stride)), get(offset)));
    source = subview.getSource();
  } else if (!isScalar || source == access->memref) {
    return false;
  }
  // In each of these ops, the indices follow the memref.
  unsigned position =
      isa<memref::LoadOp, vector::LoadOp, vector::TransferReadOp>(op) ? 0 : 1;
  op->setOperand(position, source);
  op->setOperands(position + 1, access->indices.size(), indices);
  return true;
}

/// Has each value that the loop carries live in one of `cells` instead.
static scf::ForOp carryInMemory(scf::ForOp loop, ArrayRef<Value> cells) {
  Emitter emit(loop);
  auto plain = scf::ForOp::create(emit, loop.getLowerBound(),
                                  loop.getUpperBound(), loop.getStep());
  plain->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  Operation *yield = loop.getBody()->getTerminator();
  auto inner = yield->getOperand(0).getDefiningOp<scf::ForOp>();
  if (inner && inner->getParentOp() == loop && !inner.getUnsignedCmp() &&
      llvm::equal(inner.getInitArgs(), loop.getRegionIterArgs()) &&
      llvm::equal(inner.getResults(), yield->getOperands()) &&
      llvm::all_of(loop.getRegionIterArgs(), std::mem_fn(&Value::hasOneUse)) &&
      llvm::all_of(inner.getResults(), std::mem_fn(&Value::hasOneUse))) {
    yield->erase();
    carryInMemory(inner, cells);
    inner.erase();
  } else {
    emit.setInsertionPointToStart(loop.getBody());
    for (auto [carried, cell] : llvm::zip(loop.getRegionIterArgs(), cells))
      carried.replaceAllUsesWith(emit.load(cell));
    emit.setInsertionPoint(yield);
    for (auto [next, cell] : llvm::zip(yield->getOperands(), cells))
      emit.store(next, cell);
    yield->erase();
  }
  loop.getInductionVar().replaceAllUsesWith(plain.getInductionVar());
  plain.getBody()->getOperations().splice(plain.getBody()->begin(),
                                          loop.getBody()->getOperations());
  return plain;
}

static FailureOr<scf::ForOp> dropCarriedValues(scf::ForOp loop) {
  if (!loop.getNumResults())
    return loop;
  if (!llvm::all_of(loop.getResultTypes(), getPackedBits))
    return emitError(loop.getLoc(),
                     "it carries a value from one iteration to the next");
  Emitter emit(loop);
  SmallVector<Value> cells;
  for (Value init : loop.getInitArgs()) {
    cells.push_back(memref::AllocOp::create(
        emit, NameLoc::get(emit.getStringAttr("iter_args"), loop.getLoc()),
        MemRefType::get({}, init.getType())));
    emit.store(init, cells.back());
  }
  scf::ForOp plain = carryInMemory(loop, cells);
  for (auto [result, cell] : llvm::zip(loop.getResults(), cells)) {
    result.replaceAllUsesWith(emit.load(cell));
    memref::DeallocOp::create(emit, cell);
  }
  loop.erase();
  return plain;
}

void offload::eraseDeadOps(Region &region) {
  region.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (!op->getNumRegions() && isOpTriviallyDead(op))
      op->erase();
  });
}

LogicalResult offload::lowerStructuredOps(Operation *root, Inliner &inliner) {
  root->walk(lowerStructured);
  // `linalg` computes its indices with `affine` ops.
  if (failed(inliner.run(root)))
    return failure();
  SmallVector<memref::AllocOp> allocs;
  root->walk([&](memref::AllocOp alloc) { allocs.push_back(alloc); });
  llvm::for_each(allocs, privatize);
  return success();
}

FailureOr<scf::ForOp> offload::lowerToPlainLoops(scf::ExecuteRegionOp scratch,
                                                 Inliner &inliner) {
  // A loop in its body is no loop of its own.
  for (auto op : scratch.getRegion().getOps<linalg::LinalgOp>())
    if (!op.getNumLoops())
      return scf::ForOp();
  if (failed(inliner.run(scratch)) ||
      failed(lowerStructuredOps(scratch, inliner)))
    return failure();
  defineArithmetic(scratch);
  scratch.walk([&](scf::ParallelOp op) {
    lowerParallel(op, op->getParentOp() == scratch);
  });
  auto loops = scratch.getRegion().getOps<scf::ForOp>();
  if (loops.empty())
    return scf::ForOp();
  FailureOr<scf::ForOp> root = dropCarriedValues(*loops.begin());
  hoistInvariants(scratch);
  scratch.walk([&](Operation *op) {
    while (lookThroughView(op, scratch)) {
    }
  });
  eraseDeadOps(scratch.getRegion());
  hoistInvariants(scratch);
  return root;
}
