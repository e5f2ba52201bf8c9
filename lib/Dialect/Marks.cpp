//===- Marks.cpp - What one pass tells a later one ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Marks.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::offload;

#include "Dialect/MarkEnums.cpp.inc"

static Role getRoles(Operation *op) {
  auto roles = getMark<RoleAttr>(op);
  return roles ? roles.getValue() : Role::None;
}

static void setRoles(Operation *op, Role roles) {
  if (roles == Role::None)
    return removeMark<RoleAttr>(op);
  setMark(op, RoleAttr::get(op->getContext(), roles));
}

bool offload::hasRole(Operation *op, Role role) {
  return bitEnumContainsAny(getRoles(op), role);
}

void offload::addRole(Operation *op, Role role) {
  setRoles(op, getRoles(op) | role);
}

void offload::removeRole(Operation *op, Role role) {
  setRoles(op, bitEnumClear(getRoles(op), role));
}

Progress Progress::get(KernelOp kernel) {
  auto reached = getMark<ReachedAttr>(kernel);
  if (!reached)
    return {};
  DenseI32ArrayAttr strides = reached.getUnitStrides();
  return {reached.getStage(), reached.getAxes(), reached.getSeesBlock(),
          reached.getTotal(),
          SmallVector<int32_t>(strides ? strides.asArrayRef()
                                       : ArrayRef<int32_t>())};
}

void Progress::set(KernelOp kernel) const {
  MLIRContext *context = kernel.getContext();
  setMark(kernel,
          ReachedAttr::get(context, stage, axes, seesBlock, total,
                           unitStrides.empty()
                               ? nullptr
                               : DenseI32ArrayAttr::get(context, unitStrides)));
}

void offload::advanceTo(KernelOp kernel, Stage stage) {
  Progress progress = Progress::get(kernel);
  progress.stage = std::max(progress.stage, stage);
  progress.set(kernel);
}

LogicalResult offload::requirePass(Operation *op, StringRef pass) {
  return emitError(op->getLoc())
         << "'" << op->getName() << "' must go through --" << pass << " first";
}

LogicalResult offload::requireStage(KernelOp kernel, Stage stage) {
  constexpr StringLiteral passes[] = {
      "offload-prepare-kernels", "offload-check-kernels",
      "offload-plan-launches",   "offload-lower-views",
      "offload-hoist-checks",    "offload-schedule-kernels"};
  if (hasReached(kernel, stage))
    return success();
  return requirePass(kernel, passes[unsigned(stage) - 1]);
}

Mapping Mapping::get(MappingAttr attribute) {
  return {attribute.getThreads().getValue(),
          attribute.getBlocks(),
          attribute.getOccupancy(),
          attribute.getGrain(),
          attribute.getAddedBuffers(),
          attribute.getStartsEarly(),
          attribute.getZigzags(),
          attribute.getFlat(),
          attribute.getTeams(),
          attribute.getTables()
              ? llvm::to_vector(attribute.getTables().asArrayRef())
              : SmallVector<int32_t>(),
          attribute.getProduct(),
          attribute.getDynamicBytes()};
}

Mapping Mapping::get(KernelOp kernel) {
  if (auto attribute = getMark<MappingAttr>(kernel))
    return get(attribute);
  return {AffineMap::getMultiDimIdentityMap(3, kernel.getContext()), {}};
}

MappingAttr Mapping::getAttr() const {
  return MappingAttr::get(
      threads.getContext(), AffineMapAttr::get(threads), blocks, occupancy,
      grain, addedBuffers, startsEarly, zigzags, flat, teams,
      tables.empty() ? nullptr
                     : DenseI32ArrayAttr::get(threads.getContext(), tables),
      product, dynamicBytes);
}

/// The roles on whose truth no proof relies.
static Role getHarmlessRoles(Operation *op) {
  auto kernel = dyn_cast<KernelOp>(op);
  bool provesNothing =
      kernel && kernel.getUnsafe() &&
      llvm::all_of(kernel.getArgumentTypes(), [](Type type) {
        auto region = dyn_cast<RegionType>(type);
        return !region || region.getPartition().kind == Partition::Kind::Unsafe;
      });
  return (provesNothing ? Role::MayAlias : Role::None) |
         (isa<scf::IfOp>(op) ? Role::SparesLent : Role::None) |
         (kernel ? Role::ProvedNest : Role::None) | Role::Fallback;
}

void offload::dropMarks(ModuleOp module) {
  module.walk([](Operation *op) {
    Role roles = getRoles(op);
    for (NamedAttribute mark : llvm::to_vector(op->getDiscardableAttrs())) {
      StringRef name = mark.getName();
      if (isa<ScheduleAttr>(mark.getValue()) && name != ScheduleAttr::name)
        emitWarning(
            op->getLoc(),
            "a schedule has no effect unless it is named 'offload.schedule'");
      if (!name.consume_front("offload.") ||
          isa<ScheduleAttr, SourceAttr>(mark.getValue()))
        continue;
      op->removeDiscardableAttr(mark.getName());
      // Release 0.1 gave each role an attribute of its own.
      if (std::optional<Role> role = symbolizeRole(name))
        roles = roles | *role;
      else if (name == "tuning")
        emitWarning(op->getLoc(), "'offload.tuning' has no effect; give the "
                                  "kernel an 'offload.schedule'");
    }
    setRoles(op, roles & getHarmlessRoles(op));
  });
}
