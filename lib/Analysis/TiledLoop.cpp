//===- TiledLoop.cpp - A loop whose loads a block can share ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/TiledLoop.h"

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Dialect/Divisions.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::offload;

/// Loads of more bytes in all would not fit in workgroup memory.
constexpr int64_t maxLoadedBytes = 20;
constexpr int64_t maxElementBytes = 8;
/// A shorter loop does not pay for its barriers.
constexpr uint64_t minTrips = 8;

/// Whether a thread past the launch's edge can run the op on values that mean
/// nothing, if its loads and stores are skipped.
static bool runsInLockstep(Operation *op, const Divergence &plane) {
  if (op->getNumRegions())
    return isa<scf::ForOp, scf::IfOp>(op) && !plane.splits(op);
  if (auto variable = dyn_cast<memref::AllocaOp>(op))
    return variable.getType().getRank() == 0;
  return isa<memref::LoadOp, memref::StoreOp>(op) ||
         (isMemoryEffectFree(op) && !mayTrap(op));
}

static bool isVariable(Value memref) {
  return getUnderlyingBuffer(memref).getDefiningOp<memref::AllocaOp>();
}

/// Collects the ops behind `value` that vary within the plane or the loop.
static bool findSlice(Value value, scf::ForOp loop, const Divergence &plane,
                      SetVector<Operation *> &slice) {
  if (value == loop.getInductionVar() ||
      value.getDefiningOp<gpu::GlobalIdOp>() ||
      (loop.isDefinedOutsideOfLoop(value) && !plane.varies(value)))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() || isa<memref::AllocaOp>(op))
    return false;
  if (slice.contains(op))
    return true;
  // Only an input is the same whichever thread reads it.
  if (auto load = dyn_cast<memref::LoadOp>(op))
    if (!isa<MemRefType>(getUnderlyingBuffer(load.getMemref()).getType()))
      return false;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) {
                        return findSlice(operand, loop, plane, slice);
                      }) &&
         slice.insert(op);
}

static std::optional<TiledLoop> match(scf::ForOp loop, const Divergence &plane,
                                      ArrayRef<Divergence> axes) {
  std::optional<APInt> trips = loop.getStaticTripCount();
  if (getConstantIntValue(loop.getStep()) != 1 ||
      !loop.getStep().getType().isIndex() || loop.getUnsignedCmp() ||
      (trips && trips->ult(minTrips)))
    return std::nullopt;
  TiledLoop tiled{loop, {}};
  bool seen[2] = {};
  int64_t bytes = 0;
  WalkResult result = loop.getBody()->walk([&](Operation *op) {
    std::optional<Access> access = getAccess(op);
    if (!access || isVariable(access->memref) ||
        (access->reads && !plane.varies(op->getResult(0))))
      return WalkResult::advance();
    auto load = dyn_cast<memref::LoadOp>(op);
    SetVector<Operation *> slice;
    if (!load || op->getParentOp() != loop ||
        axes[0].varies(load) == axes[1].varies(load) ||
        !load.getType().isIntOrIndexOrFloat() ||
        !findSlice(load, loop, plane, slice))
      return WalkResult::interrupt();
    unsigned axis = axes[1].varies(load);
    seen[axis] = true;
    bytes += getElementBytes(load.getType());
    tiled.elementBytes =
        std::max(tiled.elementBytes, getElementBytes(load.getType()));
    tiled.loads.push_back({load, axis,
                           !access->indices.empty() &&
                               Linear::of(access->indices.back())
                                       .getFactor(loop.getInductionVar()) == 1,
                           slice.takeVector()});
    return WalkResult::advance();
  });
  if (result.wasInterrupted() || !seen[0] || !seen[1] ||
      bytes > maxLoadedBytes || tiled.elementBytes > maxElementBytes)
    return std::nullopt;
  return tiled;
}

std::optional<TiledLoop> TiledLoop::find(KernelOp kernel) {
  if (getNumAxes(kernel) < 2 || !contains<scf::ForOp>(kernel))
    return std::nullopt;
  Divergence plane = Divergence::withinPlane(kernel);
  Divergence axes[] = {Divergence::alongAxis(kernel, 0),
                       Divergence::alongAxis(kernel, 1)};
  std::optional<TiledLoop> found;
  SmallVector<scf::ForOp> loops;
  WalkResult result =
      kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
        // Each thread that exists runs such a branch by itself.
        if (isa<scf::IfOp>(op) && plane.splits(op) &&
            op->getParentOp() == kernel &&
            !contains<InBoundsOp, RequireOp, gpu::PrintfOp>(op))
          return WalkResult::skip();
        if (auto loop = dyn_cast<scf::ForOp>(op))
          loops.push_back(loop);
        return WalkResult(success(runsInLockstep(op, plane)));
      });
  for (scf::ForOp loop : loops)
    if (!found && !result.wasInterrupted())
      found = match(loop, plane, axes);
  return found;
}
