//===- CheckKernels.cpp - The rules about a kernel's body -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Safety/AllowList.h"
#include "Safety/Simplify.h"
#include "Safety/Uniformity.h"
#include "Safety/Updates.h"
#include "Safety/WorkgroupRaces.h"

#include "mlir/IR/Threading.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHECKKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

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
        failed(checkAccesses(
            binding.view,
            " views an 'atomic' region, so only atomic ops may touch it, and "
            "loads and stores of one number of 1, 8, 16, 32 or 64 bits",
            [](const Access &access) {
              Type element = access.memref.getType().getElementType();
              return access.isAtomic() ||
                     (isa<memref::LoadOp, memref::StoreOp>(access.op) &&
                      (hasAtomics(element) || element.isInteger(1)));
            })))
      return failure();
  }
  return success();
}

static LogicalResult checkEscapes(KernelOp kernel, SymbolTable &symbols) {
  auto isRead = [](const Access &access) { return !access.writes; };
  WalkResult result = kernel.getBody().walk<WalkOrder::PreOrder>(
      [&](Operation *op) -> WalkResult {
        if (failed(checkAllowed(op, symbols)))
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

/// The block of all the kernel's launches; empty if it is not one constant.
static SmallVector<int64_t> findOnlyBlock(KernelOp kernel,
                                          ArrayRef<LaunchOp> launches) {
  if (kernel.getBlock() || launches.empty())
    return getStatedBlock(kernel);
  SmallVector<int64_t> block = boundBlock(kernel, launches);
  for (LaunchOp launch : launches)
    for (auto [axis, extent] : llvm::enumerate(block))
      if (ValueRange given = launch.getBlock();
          given.empty() ||
          (axis < given.size() ? getConstantIntValue(given[axis]) : 1) !=
              extent)
        return {};
  return llvm::product_of(block) <= 1024 ? block : SmallVector<int64_t>();
}

static LogicalResult check(KernelOp kernel, ArrayRef<LaunchOp> launches,
                           SymbolTable &symbols) {
  if (failed(requireStage(kernel, Stage::Prepared)) ||
      failed(checkEscapes(kernel, symbols)) || failed(checkUpdates(kernel)) ||
      failed(checkMemoryUse(kernel, kernel.getWorkgroupBuffers())))
    return failure();
  if (kernel.getUnsafe() || !seesBlock(kernel))
    return success();
  OwningOpRef<KernelOp> copy = kernel.clone();
  if (SmallVector<int64_t> block = findOnlyBlock(kernel, launches);
      !block.empty())
    copy->setBlock(ArrayRef(block));
  SmallVector<int64_t> bound = boundBlock(kernel, launches);
  if (failed(checkBarriers(*copy)) || failed(checkSubgroups(*copy, bound)))
    return failure();
  // The proof is stronger once equal values are the same value.
  gatherInvariants(*copy);
  simplify(*copy);
  return checkWorkgroupRaces(*copy, bound);
}

namespace {
struct CheckKernels : offload::impl::CheckKernelsPassBase<CheckKernels> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    std::atomic<bool> valid = true;
    parallelForEach(&getContext(), collectKernels(getOperation()),
                    [&](auto &entry) {
                      auto &[kernel, launches] = entry;
                      if (failed(check(kernel, launches, symbols)))
                        valid = false;
                      else
                        advanceTo(kernel, Stage::Checked);
                    });
    if (!valid)
      signalPassFailure();
  }
};
} // namespace
