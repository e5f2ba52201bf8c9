//===- StencilBody.cpp - A kernel that may be a stencil -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/StencilBody.h"

#include "Analysis/Accesses.h"
#include "Dialect/Divisions.h"
#include "Safety/Simplify.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"

using namespace mlir;
using namespace mlir::offload;

/// A chain is many copies of a body.
constexpr int64_t maxOps = 600;

BlockArgument StencilBody::findParameter(Value memref) {
  if (auto buffer = memref.getDefiningOp<BufferOp>())
    memref = buffer.getSource();
  auto parameter = dyn_cast<BlockArgument>(memref);
  return parameter && isa<KernelOp>(parameter.getOwner()->getParentOp())
             ? parameter
             : nullptr;
}

static LogicalResult unrollLoops(KernelOp kernel) {
  while (true) {
    scf::ForOp innermost;
    kernel.walk([&](scf::ForOp loop) {
      innermost = loop;
      return WalkResult::interrupt();
    });
    if (!innermost)
      return success();
    std::optional<APInt> trips = innermost.getStaticTripCount();
    if (!trips || trips->isZero() || trips->ugt(maxOps) ||
        trips->getSExtValue() * countOps(innermost) + countOps(kernel) >
            2 * maxOps ||
        failed(loopUnrollFull(innermost)))
      return failure();
  }
}

static void removeSlices(KernelOp kernel) {
  kernel.walk([](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op))
      return;
    Access access = *getAccess(op);
    Value whole = getWholeBuffer(access.memref);
    if (whole == access.memref)
      return;
    Emitter emit(op);
    SmallVector<Value> operands(op->getOperands().take_front(access.writes));
    operands.push_back(whole);
    operands.append(emitWholeIndices(emit, access.memref, access.indices));
    op->setOperands(operands);
  });
}

/// A launch rounds what it stores, so the next sweep must not contract with it.
static void keepRounded(OpOperand &use, unsigned depth = 0) {
  auto result = dyn_cast<OpResult>(use.get());
  if (!result || !isa<FloatType>(result.getType()) || depth > 8)
    return;
  Operation *op = result.getOwner();
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()})
      keepRounded(yield->getOpOperand(result.getResultNumber()), depth + 1);
    return;
  }
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    // It may be a variable.
    for (Operation *user : load.getMemref().getUsers())
      if (auto store = dyn_cast<memref::StoreOp>(user);
          store && !StencilBody::findParameter(load.getMemref()))
        keepRounded(store.getValueMutable(), depth + 1);
    return;
  }
  if (!isa<arith::MulFOp, arith::DivFOp, arith::SelectOp, arith::NegFOp,
           arith::ExtFOp>(op))
    return;
  Operation *own = OpBuilder(op).clone(*op);
  use.set(own->getResult(0));
  if (isa<arith::MulFOp, arith::DivFOp>(own))
    own->setAttr("fastmath", arith::FastMathFlagsAttr::get(
                                 op->getContext(), arith::FastMathFlags::none));
  else
    for (OpOperand &operand : own->getOpOperands())
      keepRounded(operand, depth + 1);
}

static bool isPlain(Operation *op) {
  if (auto variable = dyn_cast<memref::AllocaOp>(op))
    return variable.getType().getRank() == 0;
  if (isa<KernelOp, scf::IfOp, gpu::GlobalIdOp, ThreadCountOp, BufferOp,
          memref::GetGlobalOp, memref::LoadOp, memref::StoreOp>(op))
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<MemRefType>) ||
           isa<BufferOp, memref::GetGlobalOp>(op);
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return dim.getConstantIndex() &&
           StencilBody::findParameter(dim.getSource());
  return isMemoryEffectFree(op) && !op->getNumRegions() &&
         !isa<gpu::GPUDialect>(op->getDialect()) && !isa<ListEntryOp>(op) &&
         llvm::none_of(op->getOperandTypes(),
                       llvm::IsaPred<BaseMemRefType, RegionType>);
}

std::unique_ptr<StencilBody> StencilBody::of(KernelOp source) {
  if (!hasReached(source, Stage::Hoisted) || seesBlock(source) ||
      getMark<ScheduleAttr>(source) || countOps(source) > maxOps ||
      contains<InBoundsOp, RequireOp, ContributeOp, scf::WhileOp>(source))
    return nullptr;
  auto body = std::make_unique<StencilBody>();
  KernelOp kernel = *(body->kernel = source.clone());
  if (failed(unrollLoops(kernel)))
    return nullptr;
  removeSlices(kernel);
  simplify(kernel);
  gatherInvariants(kernel);
  kernel.walk([](memref::StoreOp store) {
    if (findParameter(store.getMemref()))
      keepRounded(store.getValueMutable());
  });
  // A chain also runs the ops of a branch that is not taken.
  kernel.walk([](Operation *op) {
    guardDivisor(op);
    if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
      op->setAttr(flagged.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      op->getContext(), arith::IntegerOverflowFlags::none));
  });
  WalkResult result = kernel.walk([](Operation *op) {
    return isPlain(op) ? WalkResult::advance() : WalkResult::interrupt();
  });
  return result.wasInterrupted() ? nullptr : std::move(body);
}

StencilBody::Sources StencilBody::findSources(Value value) {
  if (auto known = sources.find(value); known != sources.end())
    return known->second;
  Sources all;
  all.parameters.resize(kernel->getNumArguments());
  Operation *op = value.getDefiningOp();
  SmallVector<Value> inputs;
  if (!op) {
    all.parameters.set(cast<BlockArgument>(value).getArgNumber());
  } else if (auto id = dyn_cast<gpu::GlobalIdOp>(op)) {
    all.axes = 1 << unsigned(id.getDimension());
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    unsigned result = cast<OpResult>(value).getResultNumber();
    inputs = {branch.getCondition(), branch.thenYield().getOperand(result),
              branch.elseYield().getOperand(result)};
  } else {
    all.readsMemory = isa<memref::LoadOp>(op);
    inputs = op->getOperands();
  }
  for (Value input : inputs) {
    Sources own = findSources(input);
    all.axes |= own.axes;
    all.readsMemory |= own.readsMemory;
    all.parameters |= own.parameters;
  }
  return sources[value] = all;
}

Value StencilBody::emitOnHost(Emitter &emit, LaunchOp launch, Value value,
                              Value id) {
  Copier copier(emit, *kernel, launch.getArgs(), launch.getThreads());
  for (auto own : kernel->getOps<gpu::GlobalIdOp>())
    copier.mapping.map(own.getResult(), id);
  return copier.copy(value);
}
