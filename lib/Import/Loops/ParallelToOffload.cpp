//===- ParallelToOffload.cpp - Choosing the loops to offload --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Import/Linalg/Bufferize.h"
#include "Import/Loops/Attempt.h"

#include "Import/GPU/MappedLoops.h"
#include "Import/Linalg/Sizes.h"
#include "Import/Loops/Weigh.h"
#include "Import/Reached.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTPARALLELTOOFFLOADPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static bool isCandidate(Operation *op) {
  return isa<linalg::LinalgOp, scf::ParallelOp, scf::ForallOp,
             affine::AffineParallelOp, affine::AffineForOp, memref::CopyOp>(op);
}

static bool isConcurrent(Operation *op) {
  return llvm::is_contained({"omp", "async"},
                            op->getName().getDialectNamespace());
}

namespace {

struct ConvertParallelToOffload
    : offload::impl::ConvertParallelToOffloadPassBase<
          ConvertParallelToOffload> {
  using ConvertParallelToOffloadPassBase::ConvertParallelToOffloadPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertParallelToOffloadPassBase::getDependentDialects(registry);
    getBufferizeDialects(registry);
    createConvertGPUToOffloadPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(bufferize(module, {fusion, flattens}, [&](OpPassManager &pm) {
          return runPipeline(pm, module);
        })))
      return signalPassFailure();
    OpPassManager importing(ModuleOp::getOperationName());
    importing.addPass(createConvertGPUToOffloadPass());
    FailureOr<bool> hasLaunched = launchMappedLoops(module);
    if (failed(hasLaunched) ||
        (*hasLaunched && failed(runPipeline(importing, module))))
      return signalPassFailure();
    // A loop takes its callees as they were before any of them had launches.
    OwningOpRef<ModuleOp> original = module.clone();
    Inliner inliner(*original);
    SymbolTable symbols(module);
    SetVector<Operation *> onDevice =
        findReached(module, symbols, llvm::IsaPred<KernelOp>);
    concurrent = findReached(module, symbols, isConcurrent);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (!onDevice.contains(function))
        convert(function, inliner, symbols);
  }

  void leave(Operation *op, const Twine &why) {
    if (isa<memref::CopyOp>(op))
      return;
    ++numLeft;
    remarkMissed(op->getLoc(), "auto", "stays on the host: " + why);
  }

  void convert(func::FuncOp function, Inliner &inliner, SymbolTable &symbols);

  /// A launch moves whole buffers, and other threads may own parts of them.
  bool maySharePart(Operation *op) const {
    for (Operation *at = op; at && !isa<linalg::LinalgOp, memref::CopyOp>(op);
         at = at->getParentOp())
      if (concurrent.contains(at))
        return true;
    return false;
  }

  SetVector<Operation *> concurrent;
};

} // namespace

void ConvertParallelToOffload::convert(func::FuncOp function, Inliner &inliner,
                                       SymbolTable &symbols) {
  std::vector<std::unique_ptr<Attempt>> attempts;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (hasRole(op, Role::Fallback) || isa<gpu::LaunchOp>(op))
      return WalkResult::skip();
    if (!isCandidate(op))
      return WalkResult::advance();
    if (maySharePart(op)) {
      leave(op, "other threads of the host may use parts of its buffers");
      return WalkResult::advance();
    }
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      checkSizes(structured);
    auto attempt = std::make_unique<Attempt>(op);
    std::string obstacle = attempt->plan(inliner, symbols, threshold);
    if (obstacle.empty() && isFalse(attempt->isWide) &&
        !isFalse(attempt->isLarge) && !isa<linalg::LinalgOp>(op))
      obstacle = "it has too few parallel iterations";
    if (!obstacle.empty()) {
      leave(op, obstacle);
      return WalkResult::advance();
    }
    attempts.push_back(std::move(attempt));
    return WalkResult::skip();
  });

  // A small loop follows its data, if anything here may put that on a device.
  DenseSet<Value> moved;
  function.walk([&](Operation *op) {
    if (isa<LaunchOp, ToOp>(op))
      moved.insert_range(
          llvm::map_range(op->getOperands(), getUnderlyingBuffer));
  });
  auto getBuffers = [](Attempt &attempt) {
    return llvm::map_to_vector(
        llvm::concat<const Value>(attempt.written, attempt.read),
        getUnderlyingBuffer);
  };
  auto isSmall = [](Attempt &attempt) {
    return !attempt.feeds &&
           (isFalse(attempt.isLarge) || isFalse(attempt.isWide));
  };
  launchFeeders(function, attempts);
  if (weighs)
    weigh(function, attempts);
  for (const auto &attempt : attempts)
    if (!isSmall(*attempt))
      moved.insert_range(getBuffers(*attempt));
  auto follows = llvm::map_to_vector(attempts, [&](const auto &attempt) {
    return llvm::any_of(getBuffers(*attempt), [&](Value buffer) {
      // One that comes from a caller, a loop or a branch may be anywhere.
      return moved.contains(buffer) ||
             !isa_and_nonnull<memref::AllocOp, memref::AllocaOp,
                              memref::GetGlobalOp>(buffer.getDefiningOp());
    });
  });
  // A plan refers to values that committing a loop with results replaces.
  bool stale = false;
  for (auto [attempt, followsData] : llvm::zip(attempts, follows)) {
    Operation *source = attempt->source;
    std::string obstacle;
    if (isSmall(*attempt) && !followsData) {
      obstacle = "it does too little work to pay for a launch";
    } else if (stale) {
      auto again = std::make_unique<Attempt>(source);
      again->device = attempt->device;
      again->feeds = attempt->feeds;
      attempt = std::move(again);
      obstacle = attempt->plan(inliner, symbols, threshold);
    }
    if (obstacle.empty()) {
      stale |= source->getNumResults() != 0;
      attempt->commit(function, symbols);
      ++numOffloaded;
    } else {
      leave(source, obstacle);
    }
    attempt.reset();
  }
}
