//===- HostEffects.cpp - What host code may do to buffers -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/HostEffects.h"

#include "Dialect/Values.h"
#include "Safety/Simplify.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::offload;

func::FuncOp HostAnalysis::getCallee(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  auto callee = call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
  return callee && !callee.isExternal() ? callee : nullptr;
}

bool HostAnalysis::launches(Operation *root) {
  if (auto known = launching.find(root); known != launching.end())
    return known->second;
  // A search, since functions may call each other in a cycle.
  SetVector<Operation *> reached;
  reached.insert(root);
  bool found = false;
  for (size_t i = 0; i < reached.size() && !found; ++i)
    reached[i]->walk([&](Operation *op) {
      func::FuncOp callee = getCallee(op);
      found |= isa<LaunchOp, LaunchExternalOp, KeepScanOp>(op) ||
               launching.lookup(callee);
      if (callee && !launching.contains(callee))
        reached.insert(callee);
    });
  return launching[root] = found;
}

bool HostAnalysis::isSequential(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp, affine::AffineForOp, affine::AffineIfOp>(op);
}

bool HostAnalysis::runsInSequence(Operation *op) {
  while (isSequential(op->getParentOp()))
    op = op->getParentOp();
  return isa<func::FuncOp>(op->getParentOp());
}

const HostEffects &HostAnalysis::summarize(func::FuncOp function) {
  // A recursive call finds the pessimistic answer.
  auto [entry, isNew] = summaries.try_emplace(function, HostEffects{{}, true});
  if (!isNew)
    return entry->second;
  HostEffects all;
  function.getBody().walk([&](Operation *op) {
    HostEffects effects = getEffects(op);
    all.unknown |= effects.unknown;
    for (auto [buffer, kind] : effects.buffers) {
      Value root = getUnderlyingBuffer(buffer);
      if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
              root.getDefiningOp()))
        continue;
      // A reinterpreting cast may reach outside its source.
      all.unknown |=
          !llvm::is_contained(function.getArguments(), root) ||
          kind == HostEffects::Free ||
          contains<memref::ReinterpretCastOp, memref::ExtractStridedMetadataOp>(
              function);
      if (!llvm::is_contained(all.buffers, std::pair(root, kind)))
        all.buffers.emplace_back(root, kind);
    }
  });
  return entry->second = all;
}

HostEffects HostAnalysis::getEffects(Operation *op) {
  HostEffects effects;
  if (func::FuncOp callee = getCallee(op)) {
    if (launches(callee))
      return effects;
    const HostEffects &summary = summarize(callee);
    effects.unknown = summary.unknown;
    for (auto [buffer, kind] : summary.buffers)
      if (!summary.unknown)
        effects.buffers.emplace_back(
            op->getOperand(cast<BlockArgument>(buffer).getArgNumber()), kind);
  } else if (isa<ToOp, FromOp, UpdateOp>(op)) {
    // These speak of the host's copy, so it must be current.
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()))
        effects.buffers.emplace_back(operand, HostEffects::Read);
  } else if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) &&
             !hasRole(op, Role::Fallback) && !op->getParentOfType<KernelOp>()) {
    // It may tell another thread that any buffer is ready.
    effects.unknown = true;
  } else if (isa_and_nonnull<OffloadDialect>(op->getDialect()) ||
             isa<vector::PrintOp, gpu::PrintfOp, cf::AssertOp>(op)) {
    return effects;
  } else if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
    // Upstream frees an allocation through its base, a memref of rank 0.
    Value whole = getUnderlyingBuffer(dealloc.getMemref());
    effects.buffers.emplace_back(whole, HostEffects::Free);
    auto type = dyn_cast<MemRefType>(whole.getType());
    effects.unknown = !whole.getDefiningOp<memref::AllocOp>() &&
                      (whole != stripCasts(dealloc.getMemref()) || !type ||
                       type.getRank() == 0);
  } else if (auto interface = dyn_cast<MemoryEffectOpInterface>(op)) {
    SmallVector<MemoryEffects::EffectInstance> instances;
    interface.getEffects(instances);
    for (const MemoryEffects::EffectInstance &instance : instances)
      if (!isa<MemoryEffects::Allocate>(instance.getEffect()))
        effects.buffers.emplace_back(
            instance.getValue(), isa<MemoryEffects::Read>(instance.getEffect())
                                     ? HostEffects::Read
                                     : HostEffects::Write);
  } else {
    effects.unknown = !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  }
  for (auto [buffer, kind] : effects.buffers) {
    auto type = buffer ? dyn_cast<MemRefType>(buffer.getType()) : nullptr;
    effects.unknown |= !type || type.getMemorySpace() || !isTransferable(type);
  }
  return effects;
}
