//===- PrepareKernels.cpp - Reduce kernels to a few forms -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Threads.h"
#include "Safety/Arithmetic.h"
#include "Safety/Covers.h"
#include "Safety/Inliner.h"
#include "Safety/Simplify.h"
#include "Safety/Updates.h"

#include "Safety/SubgroupMatrices.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PREPAREKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static void expandNeighbor(NeighborOp op) {
  Emitter emit(op);
  SmallVector<Value> indices;
  Value inside = emit.boolean(true);
  auto offsets = getMixedValues(op.getStaticOffsets(), op.getOffsets(), emit);
  for (auto [dim, position, offset] :
       llvm::enumerate(op.getIndices(), offsets)) {
    Value at = emit.add(
        position, getValueOrCreateConstantIndexOp(emit, op.getLoc(), offset));
    Value size = emit.dim(op.getSource(), int64_t(dim));
    if (op.getBoundary() == Boundary::Clamp) {
      at = emit.max(emit.min(at, emit.sub(size, 1)), 0);
    } else if (op.getBoundary() == Boundary::Constant) {
      inside = emit.both(inside, emit.both(emit.ge(at, 0), emit.lt(at, size)));
    } else {
      // Division is slow, and only threads at the edge need it.
      auto wrap =
          scf::IfOp::create(emit, emit.getIndexType(),
                            emit.both(emit.ge(at, 0), emit.lt(at, size)),
                            /*withElseRegion=*/true);
      emit.setInsertionPointToEnd(wrap.thenBlock());
      scf::YieldOp::create(emit, at);
      emit.setInsertionPointToEnd(wrap.elseBlock());
      Value period = emit.max(size, 1);
      Value rest = arith::RemSIOp::create(emit, at, period);
      scf::YieldOp::create(emit, emit.rem(emit.add(rest, period), period));
      emit.setInsertionPoint(op);
      at = wrap.getResult(0);
    }
    indices.push_back(at);
  }
  if (op.getPadding()) {
    auto branch = scf::IfOp::create(emit, op.getType(), inside, true);
    emit.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(emit, emit.load(op.getSource(), indices));
    emit.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(emit, op.getPadding());
    op.replaceAllUsesWith(branch.getResult(0));
  } else {
    op.replaceAllUsesWith(emit.load(op.getSource(), indices));
  }
  op.erase();
}

/// Upstream would call a host library.
static void expandCopy(memref::CopyOp op) {
  if (!isa<MemRefType>(op.getSource().getType()) ||
      !isa<MemRefType>(op.getTarget().getType()))
    return;
  Emitter emit(op);
  SmallVector<Value> sizes = emit.dims(op.getSource());
  for (auto [from, to] : llvm::zip(sizes, emit.dims(op.getTarget())))
    RequireOp::create(emit, emit.eq(from, to),
                      "cannot copy {} elements along a dimension of size {} "
                      "[in-bounds]",
                      ValueRange{from, to});
  emit.loopNest(sizes, [&](ValueRange at) {
    emit.store(emit.load(op.getSource(), at), op.getTarget(), at);
  });
  op.erase();
}

/// Only the lanes below a mask's bounds need be in bounds.
static void checkMasked(VectorTransferOpInterface op) {
  Operation *mask = op.getMask() ? op.getMask().getDefiningOp() : nullptr;
  auto type = dyn_cast<MemRefType>(op.getShapedType());
  if (!isa_and_nonnull<vector::CreateMaskOp, vector::ConstantMaskOp>(mask) ||
      !type || type.getElementType() != op.getVectorType().getElementType())
    return;
  Emitter emit(op);
  SmallVector<Value> counts(mask->getOperands());
  if (auto constant = dyn_cast<vector::ConstantMaskOp>(mask))
    for (int64_t count : constant.getMaskDimSizes())
      counts.push_back(emit.index(count));
  Value isIdle = emit.boolean(false);
  for (Value count : counts)
    isIdle = emit.either(isIdle, emit.le(count, 0));
  // The mask has the dimensions that are not broadcast, in the buffer's order.
  SmallVector<bool> inBounds = op.getInBoundsValues();
  for (int64_t dim = 0, next = 0; dim < type.getRank(); ++dim) {
    std::optional<unsigned> lane =
        op.getPermutationMap().getResultPosition(emit.getAffineDimExpr(dim));
    if (!lane)
      continue;
    Value size = emit.dim(op.getBase(), dim), first = op.getIndices()[dim],
          count =
              emit.min(counts[next++], op.getVectorType().getDimSize(*lane));
    if (std::exchange(inBounds[*lane], false))
      RequireOp::create(
          emit, emit.either(isIdle, emit.le(first, emit.sub(size, count))),
          ("index {} is out of bounds for dimension " + Twine(dim) +
           " of a buffer, which has size {} [in-bounds]")
              .str(),
          ValueRange{emit.add(first, emit.sub(count, 1)), size});
  }
  op->setAttr(op.getInBoundsAttrName(), emit.getBoolArrayAttr(inBounds));
}

/// One result of `scf.reduce`, in a form that says that its order is open.
static Value emitReduce(Emitter &emit, Block &combiner, Value total,
                        Value term) {
  Operation *yield = combiner.getTerminator(),
            *only = yield->getOperand(0).getDefiningOp();
  std::optional<arith::AtomicRMWKind> kind = getKind(only);
  if (kind && llvm::all_of(combiner.getArguments(), [&](Value argument) {
        return llvm::is_contained(only->getOperands(), argument);
      })) {
    Value result = emitCombine(emit, *kind, total, term);
    if (auto flags = dyn_cast<arith::ArithFastMathInterface>(only))
      result.getDefiningOp()->setAttr(flags.getFastMathAttrName(),
                                      flags.getFastMathFlagsAttr());
    allowReordering(result.getDefiningOp());
    // An open sum has no roundings of its own to keep.
    if (auto product = term.getDefiningOp<arith::MulFOp>())
      if (auto sum = result.getDefiningOp<arith::AddFOp>())
        sum.setFastmath(sum.getFastmath() | (product.getFastmath() &
                                             arith::FastMathFlags::contract));
    return result;
  }
  auto combine = CombineOp::create(emit, total, term);
  combine.getRegion().takeBody(*combiner.getParent());
  IRRewriter(yield).replaceOpWithNewOp<YieldOp>(yield, yield->getOperands());
  return combine;
}

/// The proofs follow `scf.for`, and the schedule finds what may be shared. A
/// loop whose combiner has effects stays as it is, and runs in order.
static void expandParallel(scf::ParallelOp op) {
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  if (llvm::any_of(op.getResultTypes(),
                   llvm::IsaPred<BaseMemRefType, RegionType>) ||
      !isMemoryEffectFree(reduce))
    return;
  Emitter emit(op);
  scf::LoopNest nest = scf::buildLoopNest(
      emit, op.getLoc(), op.getLowerBound(), op.getUpperBound(), op.getStep(),
      op.getInitVals(),
      [&](OpBuilder &builder, Location, ValueRange counters,
          ValueRange totals) {
        IRRewriter(builder).mergeBlocks(op.getBody(), builder.getBlock(),
                                        counters);
        Emitter inner(reduce);
        scf::ValueVector next;
        for (auto [combiner, total, term] :
             llvm::zip(reduce.getReductions(), totals, reduce.getOperands()))
          next.push_back(emitReduce(inner, combiner.front(), total, term));
        reduce.erase();
        return next;
      });
  IRRewriter(op).replaceOp(op, nest.results);
}

namespace {
struct PrepareKernels : offload::impl::PrepareKernelsPassBase<PrepareKernels> {
  void runOnOperation() override {
    // Its code would run in place of the kernels that are checked.
    for (auto image : getOperation().getOps<ImageOp>()) {
      emitError(image.getLoc(), "compiled device code cannot be checked; "
                                "compile the program that it came from");
      return signalPassFailure();
    }
    dropMarks(getOperation());
    Inliner inliner(getOperation());
    SymbolTable symbols(getOperation());
    for (auto kernel : getOperation().getOps<KernelOp>()) {
      if (failed(inliner.run(kernel)) ||
          failed(expandSubgroupMatrices(kernel)) ||
          failed(prepareCombiners(kernel, inliner, symbols)))
        return signalPassFailure();
      kernel.walk(expandParallel);
      kernel.walk([](gpu::SubgroupSizeOp size) {
        IRRewriter(size).replaceOp(size, Emitter(size).index(shuffleLanes));
      });
      kernel.walk(expandNeighbor);
      kernel.walk(expandCopy);
      kernel.walk(checkMasked);
      // Otherwise no proof reads them, and the planner may find them needless.
      if (seesBlock(kernel))
        spellOutCovers(kernel);
      defineArithmetic(kernel);
      advanceTo(kernel, Stage::Prepared);
    }
    inliner.eraseDeviceFunctions();
    getOperation().walk(widenLongLoop);
  }
};
} // namespace
