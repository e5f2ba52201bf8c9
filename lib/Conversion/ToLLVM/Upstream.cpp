//===- Upstream.cpp - Upstream's way down to the LLVM dialect -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/Upstream.h"

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Target/Host/Host.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHECKLOWEREDPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

void offload::buildExpansionPipeline(OpPassManager &pm) {
  pm.addPass(createExpandOpsPass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  // The C library of Debian 12 cannot round to bf16.
  pm.addPass(arith::createArithExpandOpsPass({/*includeBf16=*/true}));
  pm.addPass(createSCFToControlFlowPass());
}

void offload::buildHostPipeline(OpPassManager &pm, bool debug) {
  // Our passes leave many copies of each constant, for each later one to visit.
  pm.addPass(createCSEPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(affine::createAffineExpandIndexOpsPass());
  buildExpansionPipeline(pm);
  buildCpuToLLVMPipeline(pm);
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCheckLoweredPass());
  if (debug)
    pm.addPass(createAddLineTablesPass());
}

LogicalResult offload::checkLowered(Operation *module) {
  // A cast is only the symptom of an op that did not convert.
  Operation *leftover = nullptr;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module || llvm::is_contained({"llvm", "nvvm", "rocdl", "omp"},
                                           op->getName().getDialectNamespace()))
      return WalkResult::advance();
    bool isCast = isa<UnrealizedConversionCastOp>(op);
    if (!leftover || !isCast)
      leftover = op;
    return isCast ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (!leftover)
    return success();
  return emitError(leftover->getLoc())
         << "cannot lower '" << leftover->getName() << "' to the LLVM dialect";
}

namespace {

struct CheckLowered : offload::impl::CheckLoweredPassBase<CheckLowered> {
  void runOnOperation() override {
    if (failed(checkLowered(getOperation())))
      signalPassFailure();
  }
};

} // namespace
