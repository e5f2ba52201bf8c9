//===- BufferUses.cpp - How accesses move from thread to thread -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/BufferUses.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Analysis/Loops.h"
#include "Dialect/Emitter.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;

static Step classify(ArrayRef<Linear> indices, unsigned axis,
                     const Divergence &divergence, bool unitStride) {
  Step step = Step::None;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    for (auto [atom, factor] : index.terms) {
      if (!divergence.varies(atom))
        continue;
      // A clamp or a wrap at the edge leaves the other threads side by side.
      Value at = atom;
      while (isa_and_nonnull<arith::MinSIOp, arith::MaxSIOp, arith::AddIOp,
                             scf::IfOp>(at.getDefiningOp())) {
        auto branch = at.getDefiningOp<scf::IfOp>();
        at = branch ? branch.thenYield().getOperand(
                          cast<OpResult>(at).getResultNumber())
                    : at.getDefiningOp()->getOperand(!divergence.varies(
                          at.getDefiningOp()->getOperand(0)));
      }
      auto id = at.getDefiningOp<gpu::GlobalIdOp>();
      if (!id || unsigned(id.getDimension()) != axis || factor != 1 ||
          dim + 1 != indices.size() || !unitStride)
        return Step::Far;
      step = Step::Next;
    }
  }
  return step;
}

SmallVector<BufferUse>
offload::findBufferUses(KernelOp kernel, ArrayRef<Divergence> divergences) {
  SmallVector<BufferUse> uses;
  SmallVector<int32_t> unitStrides = Progress::get(kernel).unitStrides;
  kernel.walk([&](Operation *op) {
    std::optional<Access> access = getAccess(op);
    auto parameter =
        access ? dyn_cast<BlockArgument>(getUnderlyingBuffer(access->memref))
               : nullptr;
    if (!parameter || parameter.getOwner() != &kernel.front())
      return;
    auto indices = llvm::map_to_vector(access->indices, Linear::of);
    Value buffer = access->memref;
    if (auto slice = buffer.getDefiningOp<SliceOp>()) {
      auto origin = llvm::map_to_vector(slice.getOrigin(), Linear::of);
      for (auto [dim, index] : llvm::zip(slice.getDims(), indices))
        origin[dim] = origin[dim] + index;
      indices = origin;
      buffer = slice.getSource();
    }
    auto type = cast<MemRefType>(buffer.getType());
    bool unitStride =
        type.isLastDimUnitStride() ||
        llvm::is_contained(unitStrides, int32_t(parameter.getArgNumber()));
    BufferUse use{op,
                  parameter.getArgNumber(),
                  getElementBytes(type.getElementType()),
                  bool(op->getParentOfType<scf::ForOp>()),

                  false,
                  false,
                  {}};
    for (auto [atom, factor] :
         indices.empty() ? Linear().terms : indices.back().terms) {
      bool counts = bool(getCountedLoop(atom));
      use.sweeps |= counts && factor == 1 && unitStride;
      use.shifted |= !counts && !divergences[0].varies(atom) &&
                     !(divergences.size() > 1 && divergences[1].varies(atom));
    }
    for (auto [axis, divergence] : llvm::enumerate(divergences))
      use.steps.push_back(
          divergence.varies(buffer)
              ? Step::Far
              : classify(indices, axis, divergence, unitStride));
    if (unitStride && !indices.empty() && indices.back().isConstant() &&
        !type.isDynamicDim(type.getRank() - 1))
      use.rowBytes = type.getShape().back() * use.elementBytes;
    uses.push_back(use);
  });
  return uses;
}
