//===- VerifyMarks.cpp - Each mark must be true of its op -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Marks.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

/// The first stage at which the kernel no longer holds the op, if any.
static std::optional<Stage> findRemoval(Operation *op, bool hasBlocks) {
  if (isa<CallOpInterface, NeighborOp, memref::CopyOp>(op))
    return isa<LaunchOp, LaunchExternalOp>(op) ? Stage::Checked
                                               : Stage::Prepared;
  if (isa<ViewOp, DimOp, CoverOp>(op))
    return Stage::Lowered;
  if (isa<ContributeOp, AccumulateOp>(op) && hasBlocks)
    return Stage::Scheduled;
  return std::nullopt;
}

static LogicalResult verifyMark(KernelOp kernel, ReachedAttr reached) {
  Stage stage = reached.getStage();
  auto refuse = [&]() -> InFlightDiagnostic {
    return kernel.emitOpError("is marked as ")
           << stringifyStage(stage) << ", but ";
  };
  if (reached.getAxes() < 1 || reached.getAxes() > 3)
    return refuse() << "with " << reached.getAxes() << " axes";
  if (stage >= Stage::Prepared && !kernel.getBody().hasOneBlock())
    return refuse() << "has branches";
  ArrayRef<Type> types = kernel.getArgumentTypes();
  for (int32_t index : Progress::get(kernel).unitStrides)
    if (size_t(index) >= types.size() ||
        !isa<MemRefType, RegionType>(types[index]))
      return refuse() << "parameter " << index << " has no strides";
  bool hasBlocks = reached.getSeesBlock() || Mapping::get(kernel).blocks;
  return failure(kernel.getBody()
                     .walk([&](Operation *op) -> WalkResult {
                       std::optional<Stage> removal =
                           findRemoval(op, hasBlocks);
                       if (removal && *removal <= stage)
                         return refuse() << "holds '" << op->getName() << "'";
                       return WalkResult::advance();
                     })
                     .wasInterrupted());
}

static bool canHave(Operation *op, Role role) {
  switch (role) {
  case Role::None:
  case Role::Fallback:
    return true;
  case Role::MayAlias:
  case Role::ProvedNest:
  case Role::Reshaped:
    return isa<KernelOp>(op);
  case Role::SparesLent:
  case Role::FastPath:
    return isa<scf::IfOp>(op);
  case Role::Unordered:
    return isa<scf::ForOp>(op);
  case Role::Original:
    return isa<memref::AllocOp>(op);
  case Role::SizesChecked:
    return isa<DestinationStyleOpInterface>(op);
  case Role::Placed:
  case Role::Entry:
  case Role::MayRace:
  case Role::Unpacked:
    return isa<FunctionOpInterface>(op);
  case Role::Unfused:
    return isa<LaunchOp, scf::IfOp>(op);
  case Role::Cached:
    return isa<LaunchOp, LaunchExternalOp, ScanListOp, TryScanListOp,
               KeepScanOp>(op);
  case Role::Expanded:
    return isa<LaunchExternalOp>(op);
  case Role::Sanitized:
    return isa<ModuleOp>(op);
  }
  llvm_unreachable("not one role");
}

static bool fits(Operation *op, RoleAttr roles) {
  for (auto bits = uint32_t(roles.getValue()); bits; bits &= bits - 1)
    if (!canHave(op, Role(bits & -bits)))
      return false;
  return true;
}

static bool fits(Operation *op, PlanAttr plan) {
  auto launch = dyn_cast<LaunchOp>(op);
  return launch && launch.getThreads().size() == 3 &&
         launch.getGrid().empty() && launch.getBlock().size() % 3 == 0 &&
         llvm::all_of(plan.getOverwrites().asArrayRef(), [&](int32_t index) {
           return size_t(index) < launch.getArgs().size();
         });
}

static bool fits(Operation *op, ImpliedAttr implied) {
  return isa<ToOp, FromOp>(op) &&
         int64_t(implied.getNames().size()) ==
             llvm::count_if(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
}

static bool isWellFormed(Attribute attribute) {
  auto mapping = dyn_cast<MappingAttr>(attribute);
  AffineMap threads = mapping ? mapping.getThreads().getValue() : AffineMap();
  return threads && threads.getNumDims() == 3 && !threads.getNumSymbols() &&
         threads.getNumResults() == 3 && mapping.getGrain() > 0 &&
         llvm::all_of(threads.getResults(),
                      [](AffineExpr count) { return count.isPureAffine(); });
}

static bool fits(Operation *op, MappingAttr mapping) {
  auto kernel = dyn_cast<KernelOp>(op);
  return kernel && hasReached(kernel, Stage::Lowered) &&
         isWellFormed(mapping) &&
         mapping.getAddedBuffers() <= kernel.getWorkgroupBuffers().size();
}

static bool fits(Operation *op, MappingsAttr mappings) {
  return isa<KernelOp>(op) &&
         llvm::all_of(mappings.getTargets(), [](NamedAttribute entry) {
           return isWellFormed(entry.getValue());
         });
}

static bool fits(Operation *op, DeviceAttr) {
  return isa<ModuleOp, gpu::GPUModuleOp>(op);
}

template <typename... Marks>
static bool isNameOf(StringRef name) {
  return ((name == Marks::name) || ...);
}

LogicalResult OffloadDialect::verifyOperationAttribute(Operation *op,
                                                       NamedAttribute mark) {
  StringRef name = mark.getName();
  // Release 0.1 dropped any other from its input, and so does this.
  if (!isNameOf<ScheduleAttr, ReachedAttr, RoleAttr, SourceAttr, TwinAttr,
                PlanAttr, ImpliedAttr, MappingAttr, MappingsAttr, DeviceAttr>(
          name) &&
      !isa<ScheduleAttr>(mark.getValue()))
    return success();
  if (isa<ScheduleAttr>(mark.getValue()) && name != ScheduleAttr::name)
    return op->emitOpError("must hold its schedule as 'offload.schedule'");
  if (mark.getValue().getAbstractAttribute().getName() != name)
    return op->emitOpError("'") << name << "' must be a #" << name;
  auto kernel = dyn_cast<KernelOp>(op);
  if (auto reached = dyn_cast<ReachedAttr>(mark.getValue()); reached && kernel)
    return verifyMark(kernel, reached);
  if (llvm::TypeSwitch<Attribute, bool>(mark.getValue())
          .Case<RoleAttr, PlanAttr, ImpliedAttr, MappingAttr, MappingsAttr,
                DeviceAttr>([&](auto value) { return fits(op, value); })
          .Default(bool(kernel)))
    return success();
  return op->emitOpError("cannot have ") << mark.getValue();
}
