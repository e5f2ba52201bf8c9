//===- PrepareKernels.cpp - Reduce kernels to a few forms -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Transforms/PassDetail.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PREPAREKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

constexpr int64_t maxInlinedOps = 1'000'000;
constexpr size_t maxCallDepth = 256;

static LogicalResult liftControlFlow(Operation *root) {
  ControlFlowToSCFTransformation transformation;
  IRRewriter rewriter(root->getContext());
  WalkResult result = root->walk([&](Operation *op) {
    for (Region &region : op->getRegions()) {
      if (region.empty() || region.hasOneBlock())
        continue;
      (void)eraseUnreachableBlocks(rewriter, region);
      DominanceInfo dominance;
      if (failed(transformCFGToSCF(region, transformation, dominance)))
        return WalkResult::interrupt();
      if (!region.hasOneBlock()) {
        op->emitOpError("has control flow that cannot be structured");
        return WalkResult::interrupt();
      }
    }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {

/// Inlines every call in kernels, so that each rule is checked on one body.
class Inliner {
public:
  explicit Inliner(ModuleOp module) : module(module), symbols(module) {}

  LogicalResult run(KernelOp kernel) {
    if (failed(measure(kernel)))
      return failure();
    SmallVector<func::CallOp> calls;
    auto collect = [&](func::CallOp call) { calls.push_back(call); };
    kernel.walk(collect);
    while (!calls.empty()) {
      func::CallOp call = calls.pop_back_val();
      OwningOpRef<func::FuncOp> callee = lookup(call).clone();
      if (failed(liftControlFlow(*callee)))
        return failure();
      callee->walk([&](Operation *op) {
        op->setLoc(CallSiteLoc::get(op->getLoc(), call.getLoc()));
      });
      callee->walk(collect);
      IRRewriter rewriter(call);
      Operation *exit = callee->front().getTerminator();
      rewriter.inlineBlockBefore(&callee->front(), call, call.getOperands());
      rewriter.replaceOp(call, exit->getOperands());
      rewriter.eraseOp(exit);
    }
    return success();
  }

  /// Erases the functions that only kernels called, or that only they could.
  void eraseDeviceFunctions() {
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    SetVector<Operation *> dead;
    for (auto function : module.getOps<func::FuncOp>())
      if ((sizes.contains(function) && function.isPrivate()) ||
          llvm::any_of(function.getArgumentTypes(),
                       llvm::IsaPred<RegionType>) ||
          (sizes.contains(function) && usesGpuOps(function)))
        dead.insert(function);
    while (dead.remove_if([&, known = dead](Operation *function) {
      return llvm::any_of(users.getUsers(function), [&](Operation *user) {
        return !known.contains(user->getParentOfType<func::FuncOp>());
      });
    })) {
    }
    for (Operation *function : dead)
      function->erase();
  }

private:
  func::FuncOp lookup(func::CallOp call) {
    return symbols.lookup<func::FuncOp>(call.getCallee());
  }

  bool usesGpuOps(Operation *function) {
    auto result = function->walk([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      return isa_and_nonnull<gpu::GPUDialect>(op->getDialect()) ||
                     (call && usesGpuOps(lookup(call)))
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    return result.wasInterrupted();
  }

  /// Counts the ops that inlining would give, before any is made.
  FailureOr<int64_t> measure(Operation *function) {
    if (auto known = sizes.find(function); known != sizes.end())
      return known->second;
    active.insert(function);
    int64_t size = 0;
    WalkResult result = function->walk([&](Operation *op) -> WalkResult {
      ++size;
      auto call = dyn_cast<func::CallOp>(op);
      if (!call)
        return WalkResult::advance();
      func::FuncOp callee = lookup(call);
      if (!callee || callee.isExternal())
        return emitError(op->getLoc())
               << "a kernel cannot call " << call.getCalleeAttr()
               << ", which has no body [no-escape]";
      if (active.contains(callee))
        return emitError(op->getLoc())
               << "a kernel cannot call " << call.getCalleeAttr()
               << " recursively";
      if (active.size() > maxCallDepth)
        return emitError(op->getLoc()) << "calls in a kernel nest more than "
                                       << maxCallDepth << " deep";
      FailureOr<int64_t> inner = measure(callee);
      if (failed(inner))
        return failure();
      if ((size += *inner) > maxInlinedOps)
        return emitError(op->getLoc()) << "with its calls inlined, the kernel "
                                          "has more than a million ops";
      return WalkResult::advance();
    });
    active.erase(function);
    if (result.wasInterrupted())
      return failure();
    return sizes[function] = size;
  }

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Operation *, int64_t> sizes;
  DenseSet<Operation *> active;
};

} // namespace

static void expandNeighbor(NeighborOp op) {
  Emitter emit(op);
  SmallVector<Value> indices;
  Value inside = emit.boolean(true);
  auto offsets = getMixedValues(op.getStaticOffsets(), op.getOffsets(), emit);
  for (auto [dim, position, offset] :
       llvm::enumerate(op.getIndices(), offsets)) {
    Value at = emit.add(
        position, getValueOrCreateConstantIndexOp(emit, op.getLoc(), offset));
    Value size = emit.dim(op.getSource(), int64_t(dim));
    if (op.getBoundary() == Boundary::Clamp) {
      at = emit.max(emit.min(at, emit.sub(size, 1)), 0);
    } else if (op.getBoundary() == Boundary::Constant) {
      inside = emit.both(inside, emit.both(emit.ge(at, 0), emit.lt(at, size)));
    } else {
      // Division is slow, and only threads at the edge need it.
      auto wrap =
          scf::IfOp::create(emit, emit.getIndexType(),
                            emit.both(emit.ge(at, 0), emit.lt(at, size)),
                            /*withElseRegion=*/true);
      emit.setInsertionPointToEnd(wrap.thenBlock());
      scf::YieldOp::create(emit, at);
      emit.setInsertionPointToEnd(wrap.elseBlock());
      Value period = emit.max(size, 1);
      Value rest = arith::RemSIOp::create(emit, at, period);
      scf::YieldOp::create(emit, emit.rem(emit.add(rest, period), period));
      emit.setInsertionPoint(op);
      at = wrap.getResult(0);
    }
    indices.push_back(at);
  }
  if (op.getPadding()) {
    auto branch = scf::IfOp::create(emit, op.getType(), inside, true);
    emit.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(emit, emit.load(op.getSource(), indices));
    emit.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(emit, op.getPadding());
    op.replaceAllUsesWith(branch.getResult(0));
  } else {
    op.replaceAllUsesWith(emit.load(op.getSource(), indices));
  }
  op.erase();
}

/// Upstream would call a host library.
static void expandCopy(memref::CopyOp op) {
  if (!isa<MemRefType>(op.getSource().getType()) ||
      !isa<MemRefType>(op.getTarget().getType()))
    return;
  Emitter emit(op);
  SmallVector<Value> sizes = emit.dims(op.getSource());
  for (auto [from, to] : llvm::zip(sizes, emit.dims(op.getTarget())))
    RequireOp::create(emit, emit.eq(from, to),
                      "cannot copy {} elements along a dimension of size {} "
                      "[in-bounds]",
                      ValueRange{from, to});
  emit.loopNest(sizes, [&](ValueRange at) {
    emit.store(emit.load(op.getSource(), at), op.getTarget(), at);
  });
  op.erase();
}

static LogicalResult expandAffine(KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  auto isAffine = [](Operation *op) {
    return isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  };
  if (!kernel
           .walk([&](Operation *op) {
             return isAffine(op) ? WalkResult::interrupt()
                                 : WalkResult::advance();
           })
           .wasInterrupted())
    return success();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return !isAffine(op); });
  return applyPartialConversion(kernel, target, std::move(patterns));
}

namespace {
struct PrepareKernels : offload::impl::PrepareKernelsPassBase<PrepareKernels> {
  void runOnOperation() override {
    Inliner inliner(getOperation());
    for (auto kernel : getOperation().getOps<KernelOp>()) {
      if (kernel->hasAttr(mark::prepared))
        continue;
      if (failed(liftControlFlow(kernel)) || failed(inliner.run(kernel)) ||
          failed(expandAffine(kernel)))
        return signalPassFailure();
      kernel.walk(expandNeighbor);
      kernel.walk(expandCopy);
      kernel->setAttr(mark::prepared, UnitAttr::get(&getContext()));
    }
    inliner.eraseDeviceFunctions();
  }
};
} // namespace
