//===- LowerViews.cpp - Turn views into conditions and slices -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Dialect/Tiles.h"
#include "Safety/BoundsChecks.h"
#include "Safety/Simplify.h"
#include "Safety/Updates.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Threading.h"

namespace mlir::offload {
#define GEN_PASS_DEF_LOWERVIEWSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Gives a whole memref another type, whatever offsets the two types have.
static Value retype(Emitter &emit, Value memref, MemRefType type) {
  if (memref.getType() == type)
    return memref;
  SmallVector<Value> origin(type.getRank(), emit.index(0));
  return SliceOp::create(emit, type, memref, origin, emit.dims(memref),
                         llvm::to_vector(llvm::seq<int32_t>(type.getRank())));
}

/// No other thread sees a thread's own memory, and GPUs have no atomics on it.
static void expandOwnAtomic(Operation *op) {
  std::optional<Access> access = getAccess(op);
  if (!isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) || !access ||
      !getUnderlyingBuffer(access->memref).getDefiningOp<memref::AllocaOp>())
    return;
  Emitter emit(op);
  IRRewriter rewriter(op);
  Value old = emit.load(access->memref, access->indices), next;
  if (auto update = dyn_cast<memref::AtomicRMWOp>(op)) {
    next = update.getKind() == arith::AtomicRMWKind::assign
               ? update.getValue()
               : arith::getReductionOp(update.getKind(), emit, op->getLoc(),
                                       old, update.getValue());
  } else {
    Block &body = op->getRegion(0).front();
    Operation *yield = body.getTerminator();
    rewriter.inlineBlockBefore(&body, op, old);
    next = yield->getOperand(0);
    yield->erase();
  }
  emit.store(next, access->memref, access->indices);
  rewriter.replaceOp(op, old);
}

/// Makes the loads and stores of `atomic` regions atomic.
static void relaxAccesses(ViewOp view) {
  SetVector<Operation *> plain;
  for (const ViewOp::Binding &binding : view.getBindings())
    if (binding.region.getType().getPartition().kind == Partition::Kind::Atomic)
      forEachUseOfViews(binding.view, [&](OpOperand &use) {
        if (isa<memref::LoadOp, memref::StoreOp>(use.getOwner()))
          plain.insert(use.getOwner());
      });
  for (Operation *op : plain) {
    IRRewriter rewriter(op);
    if (auto load = dyn_cast<memref::LoadOp>(op))
      rewriter.replaceOpWithNewOp<AtomicLoadOp>(op, load.getMemref(),
                                                load.getIndices());
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      rewriter.replaceOpWithNewOp<AtomicStoreOp>(
          op, store.getValue(), store.getMemref(), store.getIndices());
  }
}

namespace {

class ViewLowering {
public:
  ViewLowering(KernelOp kernel, bool keepChecks)
      : kernel(kernel), emit(kernel.getLoc(), kernel.getContext()),
        keepChecks(keepChecks) {}

  void run();

private:
  Value getBuffer(Value region) { return BufferOp::create(emit, region); }
  Value getId(unsigned id);
  Value getAccumulator(TypedValue<RegionType> region);
  Value emitOwns(ViewOp view);
  SmallVector<Value> emitOrigin(const Partition &partition);
  void bindExclusive(const ViewOp::Binding &binding,
                     SmallVectorImpl<Value> &bound);
  void lower(ViewOp view);
  void foldGeometry();

  KernelOp kernel;
  Emitter emit;
  bool keepChecks;
  DenseMap<Value, Value> accumulators;
  /// The `reduce` regions that need none. Their views only give sizes.
  DenseSet<Value> keyed;
};

} // namespace

Value ViewLowering::getId(unsigned id) {
  return id < Partition::BlockId    ? emit.id<gpu::ThreadIdOp>(id % 3)
         : id < Partition::GlobalId ? emit.id<gpu::BlockIdOp>(id % 3)
                                    : emit.id<gpu::GlobalIdOp>(id % 3);
}

Value ViewLowering::getAccumulator(TypedValue<RegionType> region) {
  if (Value known = accumulators.lookup(region))
    return known;
  OpBuilder::InsertionGuard guard(emit);
  Block &body = kernel.getBody().front();
  emit.setInsertionPointToStart(&body);
  Reduction reduction = Reduction::of(region);
  Values own;
  for (auto [each, identity] :
       llvm::zip(reduction.getRegions(), reduction.emitIdentity(emit))) {
    own.push_back(accumulators[each] = memref::AllocaOp::create(
                      emit, getViewType(cast<RegionType>(each.getType()))));
    emit.loopNest(emit.dims(own.back()), [&, value = identity](ValueRange at) {
      emit.store(value, own.back(), at);
    });
  }
  emit.setInsertionPoint(body.getTerminator());
  ContributeOp::create(emit, own, reduction.getRegions());
  return accumulators[region];
}

SmallVector<Value> ViewLowering::emitOrigin(const Partition &partition) {
  auto ids = llvm::map_to_vector(llvm::seq<unsigned>(Partition::NumIds),
                                 [&](unsigned id) { return getId(id); });
  return llvm::map_to_vector(
      partition.origin.getResults(), [&](AffineExpr expr) {
        return affine::expandAffineExpr(emit, emit.getLoc(), expr, ids, {});
      });
}

Value ViewLowering::emitOwns(ViewOp view) {
  Value owns = emit.boolean(true);
  if (Progress::get(kernel).total && !keepChecks)
    return owns;
  // The last block may have more threads than were asked for.
  for (unsigned axis = 0; seesBlock(kernel) && axis < getNumAxes(kernel);
       ++axis)
    owns = emit.both(owns, emit.lt(getId(Partition::GlobalId + axis),
                                   ThreadCountOp::create(emit, axis)));
  for (Value region : view.getSources()) {
    Partition partition = cast<RegionType>(region.getType()).getPartition();
    if (partition.kind == Partition::Kind::Indexed)
      owns = emit.both(
          owns, emit.lt(getId(Partition::GlobalId),
                        emit.dim(kernel.getArgument(partition.list), 0)));
    if (partition.kind != Partition::Kind::Affine)
      continue;
    for (auto [dim, first] : llvm::enumerate(emitOrigin(partition)))
      if (partition.getExtent(dim) != Partition::whole)
        owns =
            emit.both(owns, emit.both(emit.ge(first, 0),
                                      emit.lt(first, emit.dim(getBuffer(region),
                                                              int64_t(dim)))));
  }
  return owns;
}

void ViewLowering::bindExclusive(const ViewOp::Binding &binding,
                                 SmallVectorImpl<Value> &bound) {
  Partition partition = binding.region.getType().getPartition();
  Value buffer = getBuffer(binding.region);
  SmallVector<Value> origin, indices;
  if (partition.kind == Partition::Kind::Indexed) {
    Value position = getId(Partition::GlobalId);
    Value entry = ListEntryOp::create(
        emit,
        emit.toIndex(emit.load(kernel.getArgument(partition.list), position)),
        partition.list);
    origin = {entry};
    indices = {entry, position};
  } else {
    origin = indices = emitOrigin(partition);
  }

  MemRefType type = binding.view.getType();
  SmallVector<Value> sizes;
  SmallVector<int32_t> dims;
  SmallVector<unsigned> kept = *matchTile(binding.region.getType(), type);
  for (auto [dim, known] : llvm::zip(kept, type.getShape())) {
    int64_t extent = partition.getExtent(dim);
    Value left = emit.sub(emit.dim(buffer, dim), origin[dim]);
    sizes.push_back(ShapedType::isStatic(known)  ? emit.index(known)
                    : extent == Partition::whole ? left
                    : extent == 1                ? emit.index(1)
                                                 : emit.min(left, extent));
    dims.push_back(int32_t(dim));
  }
  for (auto [dim, first] : llvm::enumerate(origin)) {
    if (!keepChecks || partition.getExtent(dim) == Partition::whole)
      continue;
    size_t at = llvm::find(kept, dim) - kept.begin();
    Value count = at < sizes.size() ? sizes[at] : emit.index(1),
          size = emit.dim(buffer, int64_t(dim));
    RequireOp::create(
        emit,
        emit.both(emit.ge(first, 0), emit.le(first, emit.sub(size, count))),
        blameCompiler("a view at {} leaves " + describeBuffer(binding.region) +
                          ", which has size {}",
                      "one-owner"),
        ValueRange{first, size});
  }
  bound.push_back(SliceOp::create(emit, type, buffer, origin, sizes, dims));
  llvm::append_range(bound,
                     ArrayRef(indices).take_front(binding.indices.size()));
}

void ViewLowering::lower(ViewOp view) {
  emit.setLoc(view.getLoc());
  emit.setInsertionPoint(view);
  auto branch =
      scf::IfOp::create(emit, view.getResultTypes(), emitOwns(view),
                        /*addThenBlock=*/true, /*addElseBlock=*/false);
  emit.setInsertionPointToEnd(branch.thenBlock());
  SmallVector<Value> bound;
  for (const ViewOp::Binding &binding : view.getBindings()) {
    Partition partition = binding.region.getType().getPartition();
    if (partition.isExclusive()) {
      bindExclusive(binding, bound);
      continue;
    }
    Value whole = partition.kind == Partition::Kind::Reduce &&
                          !keyed.contains(binding.region)
                      ? getAccumulator(binding.region)
                      : getBuffer(binding.region);
    bound.push_back(retype(emit, whole, binding.view.getType()));
    for (unsigned axis = binding.indices.size(); axis-- > 0;)
      bound.push_back(getId(Partition::GlobalId + axis));
  }

  IRRewriter rewriter(emit);
  rewriter.mergeBlocks(&view.getThenRegion().front(), branch.thenBlock(),
                       bound);
  branch.getElseRegion().takeBody(view.getElseRegion());
  for (Region *region : branch.getRegions()) {
    if (region->empty())
      continue;
    Operation *yield = &region->front().back();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
  }
  rewriter.replaceOp(view, branch);
}

/// Puts in what every launch of the kernel has in common.
void ViewLowering::foldGeometry() {
  SmallVector<int64_t> block =
      seesBlock(kernel) ? getStatedBlock(kernel) : SmallVector<int64_t>();
  kernel.walk([&](Operation *op) {
    if (!isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp, gpu::BlockDimOp,
             gpu::GridDimOp>(op))
      return;
    auto axis = unsigned(
        cast<gpu::DimensionAttr>(*op->getInherentAttr("dimension")).getValue());
    emit.setInsertionPoint(op);
    Value known;
    if (axis >= getNumAxes(kernel))
      known = emit.index(isa<gpu::BlockDimOp, gpu::GridDimOp>(op));
    else if (!block.empty() && isa<gpu::BlockDimOp>(op))
      known = emit.index(block[axis]);
    else if (!block.empty() && isa<gpu::GlobalIdOp>(op))
      known = emit.add(emit.mul(getId(Partition::BlockId + axis), block[axis]),
                       getId(Partition::ThreadId + axis));
    if (known)
      IRRewriter(emit).replaceOp(op, known);
  });
}

/// The proofs and the cost model read an access by its indices, so those of an
/// input say all that its slices did. Its bounds have their checks by now.
static void readWholeInput(memref::LoadOp load) {
  Value whole = getWholeBuffer(load.getMemref());
  auto parameter = dyn_cast<BlockArgument>(whole);
  // A cast may know of a unit stride.
  if (!parameter || stripCasts(load.getMemref()) == whole ||
      !isa<KernelOp>(parameter.getOwner()->getParentOp()) ||
      !cast<MemRefType>(whole.getType()).isLastDimUnitStride())
    return;
  Emitter emit(load);
  load.getIndicesMutable().assign(
      emitWholeIndices(emit, load.getMemref(), load.getIndices()));
  load.getMemrefMutable().assign(whole);
}

/// Puts the work of `if (i >= n) return;` where other guards have theirs.
static void turnRound(scf::IfOp branch) {
  if (branch.getNumResults() || !branch.elseBlock() ||
      !branch.thenBlock()->without_terminator().empty())
    return;
  Emitter emit(branch);
  branch.getConditionMutable().assign(emit.negate(branch.getCondition()));
  branch.getThenRegion().takeBody(branch.getElseRegion());
}

void ViewLowering::run() {
  keyed = lowerUpdates(kernel);
  kernel.walk(readWholeInput);
  kernel.walk(relaxAccesses);
  kernel.walk([&](ViewOp view) { lower(view); });
  kernel.walk([&](Operation *op) {
    emit.setLoc(op->getLoc());
    emit.setInsertionPoint(op);
    IRRewriter rewriter(emit);
    if (auto dim = dyn_cast<DimOp>(op)) {
      rewriter.replaceOp(op, emit.dim(getBuffer(dim.getSource()),
                                      dim.getConstantIndex().value_or(0)));
    } else if (auto size = dyn_cast<memref::DimOp>(op)) {
      if (auto transpose =
              size.getSource().getDefiningOp<memref::TransposeOp>();
          transpose && uint64_t(size.getConstantIndex().value_or(-1)) <
                           uint64_t(transpose.getType().getRank()))
        rewriter.replaceOp(
            op, emit.dim(size.getSource(), *size.getConstantIndex()));
    } else if (auto castOp = dyn_cast<memref::CastOp>(op)) {
      // Upstream's cast to a static offset drops the true one.
      auto type = cast<MemRefType>(castOp.getType());
      if (ShapedType::isStatic(type.getStridesAndOffset().second))
        rewriter.replaceOp(op, retype(emit, castOp.getSource(), type));
    } else if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      rewriter.replaceOpWithNewOp<RequireOp>(
          op, assertion.getArg(),
          ("assertion failed: " + assertion.getMsg()).str(), ValueRange());
    }
  });
  kernel.walk(expandOwnAtomic);
  foldGeometry();
  gatherInvariants(kernel);
  simplify(kernel);
  kernel.walk(turnRound);
}

namespace {
struct LowerViews : offload::impl::LowerViewsPassBase<LowerViews> {
  using LowerViewsPassBase::LowerViewsPassBase;

  void runOnOperation() override {
    SmallVector<KernelOp> kernels(getOperation().getOps<KernelOp>());
    if (failed(failableParallelForEach(
            &getContext(), kernels,
            [&](KernelOp kernel) { return lower(kernel); })))
      return signalPassFailure();
    addAtomicVersions(getOperation());
  }

  LogicalResult lower(KernelOp kernel) {
    if (failed(requireStage(kernel, Stage::Planned)))
      return failure();
    if (hasReached(kernel, Stage::Lowered))
      return success();
    if (boundsChecks || hasRole(kernel, Role::Reshaped))
      insertBoundsChecks(kernel);
    // Some steps fit only a kernel that has no checks.
    ViewLowering(kernel, keepChecks && !getMark<ScheduleAttr>(kernel)).run();
    advanceTo(kernel, Stage::Lowered);
    return success();
  }
};
} // namespace
