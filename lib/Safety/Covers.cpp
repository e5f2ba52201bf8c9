//===- Covers.cpp - The threads that a kernel asks for --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Covers.h"

#include "Analysis/Kernels.h"
#include "Dialect/Divisions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::offload;

void offload::spellOutCovers(KernelOp kernel) {
  kernel.walk([](CoverOp cover) {
    if (cover->use_empty())
      return;
    Emitter emit(cover);
    Value inside = emit.boolean(true);
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value extent = axis < cover.getExtents().size() ? cover.getExtents()[axis]
                                                      : emit.index(1);
      Value id = emit.id<gpu::GlobalIdOp>(axis);
      inside = emit.both(emit.lt(id, extent), inside);
    }
    cover.getResult().replaceAllUsesWith(inside);
  });
}

/// The dimension whose size `op` gives, if it is known and the buffer has it.
static std::optional<int64_t> getMeasuredDimension(Operation *op) {
  std::optional<int64_t> dimension;
  if (auto dim = dyn_cast<DimOp>(op))
    dimension = dim.getConstantIndex();
  else if (auto dim = dyn_cast<memref::DimOp>(op))
    dimension = dim.getConstantIndex();
  MemRefType type =
      dimension ? getBufferType(op->getOperand(0).getType()) : nullptr;
  return type && *dimension >= 0 && *dimension < type.getRank() ? dimension
                                                                : std::nullopt;
}

static bool runsOnHost(Operation *op) {
  auto isBuffer = [](Type type) { return bool(getBufferType(type)); };
  return getMeasuredDimension(op) ||
         (llvm::is_contained({"arith", "math", "complex", "index"},
                             op->getName().getDialectNamespace()) &&
          llvm::none_of(op->getOperandTypes(), isBuffer));
}

/// Adds the cover, and the ops that give its extents.
static LogicalResult addSlice(CoverOp cover, KernelOp kernel,
                              DenseSet<Operation *> &slice) {
  slice.insert(cover);
  SmallVector<Value> pending = cover.getExtents();
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (llvm::is_contained(kernel.getParameters(), value))
      continue;
    Operation *op = value.getDefiningOp();
    if (!op || !runsOnHost(op)) {
      InFlightDiagnostic error =
          emitError(cover.getLoc())
          << "the extents of 'offload.cover' must follow "
             "from parameters and their sizes by "
             "arithmetic";
      error.attachNote(value.getLoc()) << "the host cannot compute this value";
      return error;
    }
    if (slice.insert(op).second)
      llvm::append_range(pending, op->getOperands());
  }
  return success();
}

/// Whether every launch has the threads of the kernel's one cover and no more.
static bool isExact(CoverOp only, KernelOp kernel,
                    ArrayRef<LaunchOp> launches) {
  auto givesSize = [](Type type) {
    auto region = dyn_cast<RegionType>(type);
    return region && region.getPartition().isExclusive();
  };
  auto isDerived = [](LaunchOp launch) {
    return launch.getThreads().empty() && launch.getGrid().empty();
  };
  return !only.getWholeBlocks() && !seesBlock(kernel) &&
         llvm::none_of(kernel.getArgumentTypes(), givesSize) &&
         !launches.empty() && llvm::all_of(launches, isDerived);
}

LogicalResult Covers::takeFrom(KernelOp kernel, ArrayRef<LaunchOp> launches) {
  SmallVector<CoverOp> covers;
  kernel.walk([&](CoverOp cover) { covers.push_back(cover); });
  if (covers.empty())
    return success();
  DenseSet<Operation *> slice;
  for (CoverOp cover : covers) {
    if (failed(addSlice(cover, kernel, slice)))
      return failure();
    wholeBlocks |= cover.getWholeBlocks();
  }
  IRMapping mapping;
  for (Value parameter : kernel.getParameters())
    mapping.map(parameter,
                ops.addArgument(parameter.getType(), parameter.getLoc()));
  SmallVector<Operation *> ordered;
  kernel.walk([&](Operation *op) {
    if (slice.contains(op))
      ordered.push_back(op);
  });
  for (Operation *op : ordered) {
    ops.push_back(op->clone(mapping));
    // Every thread would make this division, so it is wrong if it traps.
    if (op->getParentOp() != kernel || !mayTrap(op) ||
        !op->getResult(0).getType().isIntOrIndex())
      continue;
    Emitter emit(&ops.back());
    RequireOp::create(emit, emit.negate(emitTraps(emit, &ops.back())),
                      "integer division by zero or overflow", ValueRange());
  }

  if (covers.size() == 1 && isExact(covers[0], kernel, launches))
    covers[0].getResult().replaceAllUsesWith(Emitter(covers[0]).boolean(true));
  spellOutCovers(kernel);
  for (Operation *op : llvm::reverse(ordered))
    if (op->use_empty())
      op->erase();
  return success();
}

SmallVector<Covers::Box> Covers::emitBoxes(Emitter &emit, LaunchOp launch) {
  SmallVector<Box> boxes;
  IRMapping mapping;
  mapping.map(ops.getArguments(), launch.getArgs());
  for (Operation &op : ops) {
    if (std::optional<int64_t> dimension = getMeasuredDimension(&op)) {
      mapping.map(op.getResult(0),
                  emit.dim(mapping.lookup(op.getOperand(0)), *dimension));
    } else if (auto cover = dyn_cast<CoverOp>(op)) {
      Box box{{},
              cover.getSubject(),
              CallSiteLoc::get(cover.getLoc(), launch.getLoc())};
      for (Value extent : cover.getExtents())
        box.extents.push_back(emit.max(mapping.lookup(extent), 0));
      box.extents.resize(3, emit.index(1));
      boxes.push_back(box);
    } else {
      // No thread may ever reach this op, so it must not trap.
      guardDivisor(emit.clone(op, mapping));
    }
  }
  return boxes;
}
