//===- CheckKernels.cpp - The rules about a kernel's body -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/WorkgroupRaces.h"
#include "Dialect/Values.h"
#include "Transforms/PassDetail.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHECKKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// What every GPU allows: 48 KiB of static workgroup memory. A thread's own
/// memory must also fit a CPU thread's stack.
constexpr int64_t maxWorkgroupBytes = 48 << 10, maxPrivateBytes = 256 << 10;

static bool hasBuffers(Operation *op) {
  auto isBuffer = llvm::IsaPred<BaseMemRefType, RegionType>;
  return llvm::any_of(op->getOperandTypes(), isBuffer) ||
         llvm::any_of(op->getResultTypes(), isBuffer);
}

static bool isAllowed(Operation *op) {
  if (std::optional<Access> access = getAccess(op))
    // Upstream steps from lane to lane by one element, whatever the stride.
    return !access->mask ||
           (cast<VectorType>(access->mask.getType()).getRank() == 1 &&
            !access->indices.empty() &&
            access->memref.getType().isLastDimUnitStride());
  if (isa<scf::ReduceOp>(op))
    return !hasBuffers(op);
  if (isa<ViewOp, YieldOp, ReturnOp, DimOp, RequireOp, cf::AssertOp,
          arith::SelectOp, ub::PoisonOp, memref::AllocaOp, memref::DimOp,
          memref::RankOp, memref::SubViewOp, memref::CastOp, memref::ViewOp,
          memref::ExpandShapeOp, memref::CollapseShapeOp, memref::TransposeOp,
          memref::GetGlobalOp, memref::AtomicYieldOp, gpu::ThreadIdOp,
          gpu::BlockIdOp, gpu::GlobalIdOp, gpu::BlockDimOp, gpu::GridDimOp,
          gpu::LaneIdOp, gpu::BarrierOp, gpu::ShuffleOp, gpu::PrintfOp,
          gpu::DynamicSharedMemoryOp, scf::IfOp, scf::ForOp, scf::WhileOp,
          scf::ConditionOp, scf::YieldOp, scf::IndexSwitchOp,
          scf::ExecuteRegionOp, scf::ParallelOp, scf::ReduceReturnOp>(op))
    return true;
  return llvm::is_contained({"arith", "math", "complex", "vector", "index"},
                            op->getName().getDialectNamespace()) &&
         !hasBuffers(op) && isMemoryEffectFree(op);
}

static bool isAllowedType(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.isStrided() && getPackedBits(memref.getElementType()) &&
           (!memref.getMemorySpace() ||
            gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(memref));
  return getPackedBits(type).has_value();
}

static double getBytes(MemRefType type) {
  double bytes = double(getElementBytes(type.getElementType()));
  for (int64_t size : type.getShape())
    bytes *= double(size);
  return bytes;
}

static LogicalResult checkOp(Operation *op, SymbolTable &symbols) {
  auto refuse = [&] { return emitError(op->getLoc()); };
  if (isa<LaunchOp, LaunchExternalOp, gpu::LaunchOp, gpu::LaunchFuncOp>(op))
    return refuse() << "a kernel cannot launch another [no-escape]";
  if (isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp>(op))
    return refuse() << "a kernel has no heap; use memref.alloca [no-escape]";
  if (!isAllowed(op))
    return refuse() << "'" << op->getName()
                    << "' is not allowed in a kernel [no-escape]";
  for (Type type : op->getResultTypes())
    if (!isAllowedType(type))
      return refuse() << "a kernel cannot make a value of type " << type
                      << " [no-escape]";
  if (!isa<ViewOp, DimOp>(op) &&
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<RegionType>))
    return refuse() << "a region can only be viewed, measured or passed to a "
                       "function [no-escape]";
  if (isa<ub::PoisonOp>(op) && hasBuffers(op) &&
      llvm::any_of(op->getUsers(), [](Operation *user) {
        return !user->hasTrait<OpTrait::IsTerminator>();
      }))
    return refuse() << "a kernel cannot use a poison buffer [no-escape]";

  if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
    if (alloca.getType().getMemorySpace())
      return refuse() << "memref.alloca gives each thread its own memory; "
                         "declare shared memory with workgroup(...) on the "
                         "kernel [workgroup]";
    if (!alloca.getType().hasStaticShape() ||
        !alloca.getType().getLayout().isIdentity())
      return refuse() << "memref.alloca in a kernel needs a static shape and "
                         "no layout";
    bool escapes = false;
    forEachUseOfViews(alloca, [&](OpOperand &use) {
      escapes |=
          use.getOwner()->hasTrait<OpTrait::IsTerminator>() &&
          use.getOwner()->getParentRegion()->isAncestor(op->getParentRegion());
    });
    if (escapes)
      return refuse() << "this memref.alloca outlives the region that holds it "
                         "[no-escape]";
  }
  if (auto get = dyn_cast<memref::GetGlobalOp>(op)) {
    auto global = symbols.lookup<memref::GlobalOp>(get.getName());
    if (!global || !global.getConstantInitValue() ||
        get.getType().getMemorySpace())
      return refuse() << "a kernel can only name a constant global with a "
                         "value; pass "
                      << get.getNameAttr() << " as an argument [no-escape]";
  }
  if (auto dim = dyn_cast<DimOp>(op)) {
    int64_t index = dim.getConstantIndex().value_or(-1);
    if (index < 0 || index >= dim.getSource().getType().getRank())
      return refuse() << "offload.dim needs a constant dimension of the region";
  }
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op))
    if (!memref::CollapseShapeOp::isGuaranteedCollapsible(
            collapse.getSrcType(), collapse.getReassociationIndices()))
      return refuse() << "the dimensions to collapse may have gaps between "
                         "them [in-bounds]";
  return success();
}

static LogicalResult checkSizes(KernelOp kernel) {
  double shared = 0, own = 0;
  for (Value buffer : kernel.getWorkgroupBuffers())
    shared += getBytes(cast<MemRefType>(buffer.getType()));
  kernel.walk([&](memref::AllocaOp op) { own += getBytes(op.getType()); });
  if (shared > maxWorkgroupBytes)
    return emitError(kernel.getLoc())
           << "workgroup buffers may take " << maxWorkgroupBytes
           << " bytes; for more, use dynamic shared memory";
  if (own > maxPrivateBytes)
    return emitError(kernel.getLoc())
           << "a thread's allocas may take " << maxPrivateBytes << " bytes";
  return success();
}

/// Refuses each access to `buffer`, or to a view of it, that `isLegal` does.
static LogicalResult checkAccesses(Value buffer, const Twine &message,
                                   function_ref<bool(const Access &)> isLegal) {
  LogicalResult result = success();
  forEachUseOfViews(buffer, [&](OpOperand &use) {
    std::optional<Access> access = getAccess(use.getOwner());
    if (failed(result) || !access || isLegal(*access))
      return;
    InFlightDiagnostic error = emitError(access->op->getLoc())
                               << describeBuffer(buffer) << message
                               << " [no-escape]";
    if (access->memref != buffer)
      error.attachNote(access->memref.getLoc()) << "this may be a view of it";
    result = error;
  });
  return result;
}

static LogicalResult checkView(ViewOp view) {
  for (auto [index, binding] : llvm::enumerate(view.getBindings())) {
    bool nested =
        llvm::is_contained(view.getSources().take_front(index), binding.region);
    for (auto outer = view; (outer = outer->getParentOfType<ViewOp>());)
      nested |= llvm::is_contained(outer.getSources(), binding.region);
    if (nested)
      return emitError(view.getLoc())
             << "two views of " << describeBuffer(binding.region)
             << " are open at once [no-escape]";
    if (binding.region.getType().getPartition().kind ==
            Partition::Kind::Atomic &&
        failed(checkAccesses(binding.view,
                             " views an 'atomic' region, so only atomic ops "
                             "may touch it",
                             std::mem_fn(&Access::isAtomic))))
      return failure();
  }
  return success();
}

static LogicalResult checkEscapes(KernelOp kernel, SymbolTable &symbols) {
  auto isRead = [](const Access &access) { return !access.writes; };
  WalkResult result = kernel.getBody().walk<WalkOrder::PreOrder>(
      [&](Operation *op) -> WalkResult {
        if (failed(checkOp(op, symbols)))
          return failure();
        if (isa<memref::GetGlobalOp>(op))
          return checkAccesses(op->getResult(0), " is a constant", isRead);
        auto view = dyn_cast<ViewOp>(op);
        return view ? checkView(view) : success();
      });
  if (result.wasInterrupted())
    return failure();
  for (Value parameter : kernel.getParameters())
    if (isa<MemRefType>(parameter.getType()) &&
        failed(checkAccesses(parameter,
                             " is an input, which all threads share; to write "
                             "it, make it an !offload.region",
                             isRead)))
      return failure();
  return success();
}

static LogicalResult checkUniformity(KernelOp kernel) {
  Divergence divergence = Divergence::withinBlock(kernel);
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    Operation *split = isa<gpu::BarrierOp, gpu::ShuffleOp>(op)
                           ? divergence.findSplitAround(op)
                           : nullptr;
    if (!split)
      return WalkResult::advance();
    InFlightDiagnostic error =
        emitError(op->getLoc())
        << "'" << op->getName()
        << "' must be reached by every thread of a block [workgroup]";
    error.attachNote(split->getLoc())
        << (isa<ViewOp>(split) ? "threads that own nothing skip this view"
                               : "threads may take different paths here");
    return error;
  });
  return failure(result.wasInterrupted());
}

/// The largest block, along each axis, with which the kernel is launched.
static SmallVector<int64_t> boundBlock(KernelOp kernel,
                                       ArrayRef<LaunchOp> launches) {
  if (kernel.getBlock())
    return getStatedBlock(kernel);
  SmallVector<int64_t> bound(3, 1);
  for (LaunchOp launch : launches)
    for (auto [most, extent] : llvm::zip(bound, launch.getBlock()))
      most = std::clamp<int64_t>(getConstantIntValue(extent).value_or(1024),
                                 most, 1024);
  for (Type type : kernel.getArgumentTypes())
    if (auto region = dyn_cast<RegionType>(type))
      for (auto [most, extent] : llvm::zip(bound, region.getPartition().block))
        most = std::max(most, extent);
  if (launches.empty())
    bound[0] = 1024;
  return bound;
}

static LogicalResult check(KernelOp kernel, ArrayRef<LaunchOp> launches,
                           SymbolTable &symbols) {
  if (failed(requireMark(kernel, mark::prepared, "offload-prepare-kernels")) ||
      failed(checkEscapes(kernel, symbols)) || failed(checkSizes(kernel)))
    return failure();
  if (kernel.getUnsafe() || !seesBlock(kernel))
    return success();
  if (failed(checkUniformity(kernel)))
    return failure();
  // The proof is stronger once equal values are the same value.
  OwningOpRef<KernelOp> copy = kernel.clone();
  gatherInvariants(*copy);
  simplify(*copy);
  return checkWorkgroupRaces(*copy, boundBlock(kernel, launches));
}

namespace {
struct CheckKernels : offload::impl::CheckKernelsPassBase<CheckKernels> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (kernel->hasAttr(mark::checked))
        continue;
      if (failed(check(kernel, launches, symbols)))
        signalPassFailure();
      else
        kernel->setAttr(mark::checked, UnitAttr::get(&getContext()));
    }
  }
};
} // namespace
