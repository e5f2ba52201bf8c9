//===- Simplify.cpp - Tidying kernels, and making versions ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Simplify.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::offload;

void offload::simplify(KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  DenseSet<OperationName> names;
  kernel.walk([&](Operation *op) {
    if (names.insert(op->getName()).second)
      op->getName().getCanonicalizationPatterns(patterns, context);
  });
  // These two drop a round trip through a narrower type.
  llvm::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    return pattern->getDebugName().ends_with("IndexCastOfIndexCast") ||
           pattern->getDebugName().ends_with("IndexCastUIOfIndexCastUI");
  });
  // Not converging only leaves the body less simple.
  (void)applyPatternsGreedily(kernel, std::move(patterns));
  IRRewriter rewriter(context);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
}

void offload::gatherInvariants(KernelOp kernel) {
  Block &entry = kernel.getBody().front();
  SetVector<Operation *> invariants;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<arith::ConstantOp, gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp,
            gpu::BlockDimOp, gpu::GridDimOp, ThreadCountOp, BufferOp,
            memref::DimOp>(op) &&
        llvm::all_of(op->getOperands(), [&](Value operand) {
          return invariants.contains(operand.getDefiningOp()) ||
                 (!operand.getType().isIndex() &&
                  llvm::is_contained(entry.getArguments(), operand));
        }))
      invariants.insert(op);
  });
  for (Operation *op : llvm::reverse(invariants))
    op->moveBefore(&entry, entry.begin());
}

KernelOp offload::addVersion(KernelOp kernel, StringRef suffix,
                             SymbolTable &symbols, IRMapping &mapping) {
  auto version = cast<KernelOp>(kernel->clone(mapping));
  setSourceName(version, getSourceName(kernel));
  version.setName((kernel.getName() + suffix).str());
  version.setPrivate();
  symbols.insert(version, kernel->getIterator());
  return version;
}

LaunchOp offload::choose(LaunchOp launch, Value condition, KernelOp version) {
  if (isFalse(condition))
    return launch;
  LaunchOp other;
  if (!isTrue(condition)) {
    Emitter emit(launch);
    auto branch = scf::IfOp::create(emit, condition, /*withElseRegion=*/true);
    other = cast<LaunchOp>(branch.getElseBodyBuilder().clone(*launch));
    launch->moveBefore(branch.thenYield());
  }
  launch.setKernel(version.getName());
  return other;
}

scf::IfOp offload::findFusionGuard(LaunchOp launch) {
  auto branch = dyn_cast<scf::IfOp>(launch->getParentOp());
  bool isGuard = branch && launch->getBlock() == branch.thenBlock() &&
                 branch.elseBlock() && hasRole(branch, Role::Unfused);
  return isGuard ? branch : nullptr;
}

void offload::keepElse(scf::IfOp branch) {
  branch.elseYield().erase();
  IRRewriter(branch).inlineBlockBefore(branch.elseBlock(), branch);
  branch.erase();
}
