//===- PlaceTransfers.cpp - Leave buffers on the device -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Analysis/Loops.h"
#include "Dialect/Values.h"
#include "Host/HostEffects.h"
#include "Safety/Simplify.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PLACETRANSFERSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static bool isOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

/// The part of the access's buffer that it can touch while `scope` runs.
static Value emitTouchedPart(Emitter &emit, const Access &access,
                             Operation *scope) {
  // Such a vector may run on into the next row.
  if (access.indices.size() > 1 && access.extents.back() > 1 &&
      !access.clipped.back())
    return access.memref;
  SmallVector<OpFoldResult> offsets, sizes;
  bool partial = false;
  for (auto [dim, index, extent] :
       llvm::enumerate(access.indices, access.extents)) {
    Value size = emit.dim(access.memref, int64_t(dim)), first = emit.index(0),
          end = size;
    scf::ForOp loop = getCountedLoop(index);
    if (std::optional<int64_t> known = getConstantIntValue(index);
        known || isOutside(index, scope)) {
      first = known ? emit.index(*known) : index;
      end = emit.add(emit.min(first, size), extent);
    } else if (loop && !loop.getUnsignedCmp() &&
               isOutside(loop.getLowerBound(), scope) &&
               isOutside(loop.getUpperBound(), scope)) {
      first = loop.getLowerBound();
      end = emit.add(emit.min(loop.getUpperBound(), size), extent - 1);
    }
    first = emit.max(emit.min(first, size), 0);
    end = emit.max(emit.min(end, size), first);
    partial |= !isZeroInteger(first) || !isEqualConstantIntOrValue(end, size);
    offsets.push_back(first);
    sizes.push_back(emit.sub(end, first));
  }
  if (!partial)
    return access.memref;
  return memref::SubViewOp::create(
      emit, access.memref, offsets, sizes,
      SmallVector<OpFoldResult>(sizes.size(), emit.getIndexAttr(1)));
}

/// Whether the buffer's contents die with the function that allocates it.
static bool isLocal(Operation *allocation) {
  bool escapes =
      !isTransferable(cast<MemRefType>(allocation->getResult(0).getType()));
  if (isa<memref::AllocOp>(allocation))
    forEachUseOfViews(allocation->getResult(0), [&](OpOperand &use) {
      Operation *user = use.getOwner();
      std::optional<Access> access = getAccess(user);
      escapes |= !(access && access->memref == use.get()) &&
                 !HostAnalysis::isSequential(user) &&
                 !isa<LaunchOp, ScanListOp, TryScanListOp, KeepScanOp, FreshOp,
                      TryReserveOp, DisjointOp, LocateOp, ReclaimOp,
                      scf::YieldOp, memref::DimOp, memref::CastOp,
                      memref::SubViewOp, memref::ReinterpretCastOp,
                      memref::ExtractStridedMetadataOp, memref::CopyOp>(user);
    });
  return !escapes;
}

/// Whether it is worth telling the runtime that the buffer is new. The reclaims
/// keep that safe whatever the answer.
static bool goesToDeviceFirst(memref::AllocOp alloc, HostAnalysis &analysis) {
  if (!alloc.getType().getLayout().isIdentity() ||
      alloc.getType().getMemorySpace() || !isTransferable(alloc.getType()))
    return false;
  Operation *first = nullptr;
  forEachUseOfViews(alloc, [&](OpOperand &use) {
    Operation *user = alloc->getBlock()->findAncestorOpInBlock(*use.getOwner());
    if (user && !isMemoryEffectFree(user) &&
        !isa<LocateOp, TryReserveOp>(use.getOwner()) &&
        (!first || user->isBeforeInBlock(first)))
      first = user;
  });
  return first && (isa<ToOp>(first) || analysis.launches(first));
}

namespace {

class Placer {
public:
  /// An `inner` function is called only by placed ones, so buffers may be
  /// cached when it starts and when it returns.
  Placer(func::FuncOp function, HostAnalysis &analysis, bool inner)
      : function(function), analysis(analysis), inner(inner) {}

  /// Returns how many reclaims it made.
  unsigned run() {
    bool cached = inner || !function.getBody().hasOneBlock();
    visit(function.getBody(), cached);
    for (Block &block : function.getBody())
      if (isa<func::ReturnOp>(block.getTerminator()))
        finish(block.getTerminator());
    return count;
  }

private:
  void visit(Region &region, bool &cached);
  void reclaimFor(Operation *op);
  void finish(Operation *exit);
  void reclaim(Operation *before, Location loc, ValueRange buffers = {},
               HostEffects::Kind kind = {}) {
    Emitter emit(loc, before);
    ReclaimOp::create(emit, buffers, kind == HostEffects::Write,
                      kind == HostEffects::Free);
    ++count;
  }

  func::FuncOp function;
  HostAnalysis &analysis;
  bool inner;
  unsigned count = 0;
  /// What has been taken back since the last launch, and before which op.
  DenseSet<std::tuple<Operation *, Value, unsigned>> done;
};

} // namespace

void Placer::reclaimFor(Operation *op) {
  // This call ends the function, so only its own path need take data back.
  if (auto call = dyn_cast<func::CallOp>(op);
      call && call.getCallee() == "offloadRtAbandon")
    return reclaim(op, op->getLoc());
  // Once before a loop that launches nothing does for all its iterations.
  Operation *scope = op;
  for (Operation *at = op->getParentOp();
       at != function && !analysis.launches(at); at = at->getParentOp())
    if (isa<LoopLikeOpInterface>(at) || !HostAnalysis::isSequential(at))
      scope = at;

  HostEffects effects = analysis.getEffects(op);
  for (auto &[buffer, kind] : effects.buffers) {
    while (!effects.unknown && !isOutside(buffer, scope)) {
      Operation *source = buffer.getDefiningOp();
      if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(source)) {
        buffer = {};
        break;
      }
      effects.unknown =
          !isa_and_nonnull<memref::SubViewOp, memref::CastOp,
                           memref::ExpandShapeOp, memref::CollapseShapeOp,
                           memref::TransposeOp>(source);
      if (!effects.unknown)
        buffer = source->getOperand(0);
    }
    auto type = buffer ? dyn_cast<MemRefType>(buffer.getType()) : nullptr;
    effects.unknown |= buffer && (!type || !isTransferable(type));
  }
  if (effects.unknown) {
    if (!done.insert({scope, Value(), 0}).second)
      return;
    remarkMissed(op->getLoc(), "placement",
                 "'" + op->getName().getStringRef() +
                     "' may touch any buffer, so all come back to the host");
    return reclaim(scope, op->getLoc());
  }
  for (auto [buffer, kind] : effects.buffers) {
    if (!buffer || done.contains({scope, buffer, kind}))
      continue;
    Emitter emit(op->getLoc(), scope);
    std::optional<Access> access = getAccess(op);
    Value part = access && !access->mask && access->memref == buffer
                     ? emitTouchedPart(emit, *access, scope)
                     : buffer;
    if (part == buffer)
      done.insert({scope, buffer, kind});
    // A loop may read the buffer before it frees it. A store needs nothing of
    // the element that it replaces.
    if (kind == HostEffects::Free && scope != op)
      kind = HostEffects::Write;
    else if (isa<memref::StoreOp>(op) && scope == op)
      kind = HostEffects::Free;
    reclaim(scope, op->getLoc(), part, kind);
  }
}

void Placer::visit(Region &region, bool &cached) {
  for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
    if (isa<LaunchOp, LaunchExternalOp, ScanListOp, TryScanListOp, KeepScanOp>(
            op)) {
      auto launch = dyn_cast<LaunchOp>(op);
      if (launch && launch.getResident())
        continue;
      addRole(&op, Role::Cached);
      cached = true;
    } else if (auto alloc = dyn_cast<memref::AllocOp>(op);
               alloc && goesToDeviceFirst(alloc, analysis)) {
      Emitter emit(op.getLoc(), op.getNextNode());
      FreshOp::create(emit, alloc);
      cached = true;
    } else if (!analysis.launches(&op)) {
      if (cached)
        op.walk([&](Operation *nested) { reclaimFor(nested); });
    } else if (analysis.getCallee(&op)) {
      cached = true;
    } else if (HostAnalysis::isSequential(&op)) {
      cached |= isa<LoopLikeOpInterface, scf::ExecuteRegionOp>(op);
      for (Region &nested : op.getRegions())
        visit(nested, cached);
    } else {
      // Other threads may run these launches, so each makes its own transfers.
      reclaim(&op, op.getLoc());
    }
  }
}

void Placer::finish(Operation *exit) {
  bool all = !inner;
  function.walk([&](Operation *op) {
    if (!isa<memref::AllocOp, memref::AllocaOp>(op))
      return;
    bool atTop = op->getBlock() == &function.front();
    if (atTop && isLocal(op))
      reclaim(exit, op->getLoc(), op->getResult(0), HostEffects::Free);
    else
      all |= isa<memref::AllocaOp>(op);
  });
  if (all)
    reclaim(exit, function.getLoc());
}

namespace {
struct PlaceTransfers : offload::impl::PlaceTransfersPassBase<PlaceTransfers> {
  void runOnOperation() override {
    HostAnalysis analysis(getOperation());
    // Callers that we cannot see keep the original of each function. Those we
    // can get a copy that leaves its buffers cached.
    SmallVector<std::pair<func::FuncOp, bool>> pending;
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!hasRole(function, Role::Placed) && analysis.launches(function))
        pending.emplace_back(function, false);
    DenseMap<Operation *, func::FuncOp> copies;
    for (size_t i = 0; i < pending.size(); ++i) {
      func::FuncOp caller = pending[i].first;
      caller.walk([&](func::CallOp call) {
        func::FuncOp callee = analysis.getCallee(call);
        if (!callee || !analysis.launches(callee) ||
            hasRole(callee, Role::Placed) ||
            !HostAnalysis::runsInSequence(call))
          return;
        if (!copies.contains(callee)) {
          func::FuncOp copy = callee.clone();
          copy.setName((callee.getName() + "_inner").str());
          copy.setPrivate();
          copy->removeAttr("llvm.emit_c_interface");
          analysis.symbols.insert(copy, callee->getIterator());
          copies.insert({callee, copy});
          copies.insert({copy, copy});
          pending.emplace_back(copy, true);
        }
        call.setCallee(copies[callee].getName());
      });
    }

    for (auto [function, inner] : pending) {
      numReclaims += Placer(function, analysis, inner).run();
      addRole(function, Role::Placed);
      if (!inner)
        remarkDone(function.getLoc(), "placement",
                   "buffers stay on the device between the launches of '" +
                       function.getName() + "'");
    }
  }
};
} // namespace
