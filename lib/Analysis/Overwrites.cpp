//===- Overwrites.cpp - Whether a view's old value matters ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Overwrites.h"

#include "Analysis/Ownership.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::offload;

FirstUse offload::findFirstUse(Value element, Block &block) {
  for (Operation &op : block) {
    if (llvm::is_contained(op.getOperands(), element))
      return isa<memref::StoreOp>(op) ? FirstUse::Written : FirstUse::MaybeRead;
    bool always = isa<scf::IfOp>(op);
    for (Region &region : op.getRegions()) {
      FirstUse use = region.empty() ? FirstUse::MaybeNothing
                                    : findFirstUse(element, region.front());
      if (use == FirstUse::MaybeRead)
        return use;
      always &= use == FirstUse::Written;
    }
    if (always)
      return FirstUse::Written;
  }
  return FirstUse::MaybeNothing;
}

bool offload::isElementwise(RegionType region) {
  Partition partition = region.getPartition();
  auto lattice = matchLattice(partition);
  return lattice && partition.tile.empty() &&
         llvm::all_of(*lattice, [](AxisPitch axis) { return axis.pitch == 1; });
}

bool offload::overwrites(KernelOp kernel, BlockArgument region) {
  auto type = dyn_cast<RegionType>(region.getType());
  auto views = llvm::filter_to_vector(region.getUsers(), llvm::IsaPred<ViewOp>);
  if (!type || !isElementwise(type) || views.size() != 1 ||
      views[0]->getParentOp() != kernel)
    return false;
  auto view = cast<ViewOp>(views[0]);
  return llvm::any_of(view.getBindings(), [&](const ViewOp::Binding &binding) {
    return binding.region == region &&
           findFirstUse(binding.view, *view.getBody()) == FirstUse::Written;
  });
}
