//===- Inliner.cpp - Making one structured body of a kernel ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Inliner.h"

#include "Safety/Simplify.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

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

LogicalResult offload::expandAffine(Operation *root) {
  MLIRContext *context = root->getContext();
  auto isAffine = [](Operation *op) {
    return isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  };
  if (!root->walk([&](Operation *op) {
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
  return applyPartialConversion(root, target, std::move(patterns));
}

LogicalResult Inliner::run(Operation *root) {
  if (failed(liftControlFlow(root)) || failed(measure(root)))
    return failure();
  sizes.erase(root);
  SmallVector<func::CallOp> calls;
  auto collect = [&](func::CallOp call) { calls.push_back(call); };
  root->walk(collect);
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
  // The steps test alignment for themselves.
  root->walk([](memref::AssumeAlignmentOp op) {
    IRRewriter(op).replaceOp(op, op.getMemref());
  });
  return expandAffine(root);
}

void Inliner::eraseDeviceFunctions() {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  SetVector<Operation *> dead;
  for (auto function : module.getOps<func::FuncOp>())
    if ((sizes.contains(function) && function.isPrivate()) ||
        llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<RegionType>) ||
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

bool Inliner::usesGpuOps(Operation *function) {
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
FailureOr<int64_t> Inliner::measure(Operation *function) {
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
      return emitError(op->getLoc()) << "a kernel cannot call "
                                     << call.getCalleeAttr() << " recursively";
    if (active.size() > maxCallDepth)
      return emitError(op->getLoc())
             << "calls in a kernel nest more than " << maxCallDepth << " deep";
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
