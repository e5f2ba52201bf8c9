//===- ParallelToOffload.cpp - Choosing the loops to offload --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Import/Linalg/Bufferize.h"
#include "Import/Loops/Attempt.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTPARALLELTOOFFLOADPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// What the verifier checks of static sizes, for dynamic ones.
static void checkSizes(linalg::LinalgOp op) {
  if (!op.hasDynamicShape() || !op.hasPureBufferSemantics() ||
      hasRole(op, Role::SizesChecked))
    return;
  Emitter emit(op);
  addRole(op, Role::SizesChecked);
  SmallVector<Value> counts, firsts, lasts;
  Value empty = emit.boolean(false), valid = emit.boolean(true);
  for (Range range : op.createLoopRanges(emit, op.getLoc())) {
    counts.push_back(
        getValueOrCreateConstantIndexOp(emit, op.getLoc(), range.size));
    firsts.push_back(emit.index(0));
    lasts.push_back(emit.sub(counts.back(), 1));
    empty = emit.either(empty, emit.eq(counts.back(), 0));
  }
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, expr] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto at = [&, expr = expr](ValueRange point) {
        return affine::expandAffineExpr(emit, op.getLoc(), expr, point, {});
      };
      if (!expr.isPureAffine() || !isa<MemRefType>(operand.get().getType()))
        continue;
      bool isExact = isa<AffineDimExpr>(expr);
      Value size = emit.dim(operand.get(), int64_t(dim));
      Value needed =
          isExact ? at(counts) : emit.add(emit.max(at(firsts), at(lasts)), 1);
      Value fits = isExact ? emit.eq(size, needed)
                           : emit.either(empty, emit.ge(size, needed));
      if (isTrue(fits))
        continue;
      RequireOp::create(emit, fits,
                        ("operand " + Twine(operand.getOperandNumber()) +
                         " of '" + op->getName().getStringRef() +
                         "' has size {} in dimension " + Twine(dim) +
                         ", but needs {} [in-bounds]")
                            .str(),
                        ValueRange{size, needed});
      valid = emit.both(valid, fits);
    }
  }
  // After a handler returns, the host would still run the op.
  if (!isTrue(valid))
    cf::AssertOp::create(emit, valid, "the sizes of the operands agree");
}

static bool isCandidate(Operation *op) {
  return isa<linalg::LinalgOp, scf::ParallelOp, scf::ForallOp,
             affine::AffineParallelOp, affine::AffineForOp, memref::CopyOp>(op);
}

static bool isConcurrent(Operation *op) {
  return llvm::is_contained({"omp", "async"},
                            op->getName().getDialectNamespace());
}

/// The ops that `isRoot` picks, and the functions that they call.
static SetVector<Operation *>
findReached(ModuleOp module, SymbolTable &symbols,
            function_ref<bool(Operation *)> isRoot) {
  SetVector<Operation *> reached;
  module.walk([&](Operation *op) {
    if (isRoot(op))
      reached.insert(op);
  });
  for (size_t i = 0; i < reached.size(); ++i)
    reached[i]->walk([&](func::CallOp call) {
      if (Operation *callee = symbols.lookup(call.getCallee()))
        reached.insert(callee);
    });
  return reached;
}

namespace {

struct ConvertParallelToOffload
    : offload::impl::ConvertParallelToOffloadPassBase<
          ConvertParallelToOffload> {
  using ConvertParallelToOffloadPassBase::ConvertParallelToOffloadPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertParallelToOffloadPassBase::getDependentDialects(registry);
    getBufferizeDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(bufferize(module, [&](OpPassManager &pm) {
          return runPipeline(pm, module);
        })))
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
    return isFalse(attempt.isLarge) || isFalse(attempt.isWide);
  };
  for (const auto &attempt : attempts)
    if (!isSmall(*attempt))
      moved.insert_range(getBuffers(*attempt));
  auto follows = llvm::map_to_vector(attempts, [&](const auto &attempt) {
    return llvm::any_of(getBuffers(*attempt),
                        [&](Value buffer) { return moved.contains(buffer); });
  });
  // A plan refers to values that committing a loop with results replaces.
  bool stale = false;
  for (auto [attempt, followsData] : llvm::zip(attempts, follows)) {
    Operation *source = attempt->source;
    std::string obstacle;
    if (isSmall(*attempt) && !followsData) {
      obstacle = "it does too little work to pay for a launch";
    } else if (stale) {
      attempt = std::make_unique<Attempt>(source);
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
