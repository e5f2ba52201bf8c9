//===- AllowList.cpp - What a kernel may contain --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/AllowList.h"

#include "Analysis/Accesses.h"
#include "Analysis/Formats.h"
#include "Dialect/Emitter.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::offload;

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
  if (isa<vector::VectorScaleOp>(op))
    return false;
  if (isa<scf::ReduceOp, gpu::SubgroupBroadcastOp>(op))
    return !hasBuffers(op);
  if (isa<CombineOp>(op))
    return !hasBuffers(op) && isMemoryEffectFree(op);

  if (isa<ViewOp, YieldOp, ReturnOp, DimOp, CoverOp, RequireOp, cf::AssertOp,
          arith::SelectOp, ub::PoisonOp, memref::AllocaOp, memref::DimOp,
          memref::RankOp, memref::SubViewOp, memref::CastOp, memref::ViewOp,
          memref::ExpandShapeOp, memref::CollapseShapeOp, memref::TransposeOp,
          memref::GetGlobalOp, memref::AtomicYieldOp, gpu::ThreadIdOp,
          gpu::BlockIdOp, gpu::GlobalIdOp, gpu::BlockDimOp, gpu::GridDimOp,
          gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::NumSubgroupsOp,
          gpu::SubgroupReduceOp, BallotOp, MultiplyOp, gpu::BarrierOp,
          gpu::ShuffleOp, gpu::PrintfOp, gpu::DynamicSharedMemoryOp, scf::IfOp,
          scf::ForOp, scf::WhileOp, scf::ConditionOp, scf::YieldOp,
          scf::IndexSwitchOp, scf::ExecuteRegionOp, scf::ParallelOp,
          scf::ReduceReturnOp, LLVM::ExtractValueOp, LLVM::InsertValueOp,
          LLVM::ZeroOp, LLVM::ConstantOp>(op))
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

LogicalResult offload::checkAllowed(Operation *op, SymbolTable &symbols) {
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
  if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op);
      reduce && uint64_t(reduce.getClusterSize().value_or(1)) *
                        reduce.getClusterStride() >
                    shuffleLanes)
    return refuse() << "the cluster does not fit in a subgroup, which has "
                    << shuffleLanes << " threads";
  if (auto print = dyn_cast<gpu::PrintfOp>(op))
    return getFormatTypes(print);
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

static double getBytes(MemRefType type) {
  double bytes = double(getElementBytes(type.getElementType()));
  for (int64_t size : type.getShape())
    bytes *= double(size);
  return bytes;
}

double offload::countPrivateBytes(Operation *root) {
  double bytes = 0;
  root->walk([&](memref::AllocaOp op) { bytes += getBytes(op.getType()); });
  return bytes;
}

LogicalResult offload::checkMemoryUse(Operation *root, ValueRange workgroup) {
  double shared = 0;
  for (Value buffer : workgroup)
    shared += getBytes(cast<MemRefType>(buffer.getType()));
  if (shared > maxWorkgroupBytes)
    return emitError(root->getLoc())
           << "workgroup buffers may take " << maxWorkgroupBytes
           << " bytes; for more, use dynamic shared memory";
  if (countPrivateBytes(root) > maxPrivateBytes)
    return emitError(root->getLoc())
           << "a thread's allocas may take " << maxPrivateBytes << " bytes";
  return success();
}
