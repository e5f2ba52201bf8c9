//===- LowerAsync.cpp - Upstream's async lowering, where needed -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"

#include "mlir/Conversion/AsyncToLLVM/AsyncToLLVM.h"
#include "mlir/Dialect/Async/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::offload {
#define GEN_PASS_DEF_LOWERASYNCPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;

namespace {
/// Tasks become functions early, so that each has its own transfers placed.
struct LowerAsync : offload::impl::LowerAsyncPassBase<LowerAsync> {
  using LowerAsyncPassBase::LowerAsyncPassBase;

  OpPassManager buildPipeline() const {
    OpPassManager pm(ModuleOp::getOperationName());
    if (toLLVM) {
      pm.addPass(createConvertAsyncToLLVMPass());
      return pm;
    }
    pm.addPass(createAsyncFuncToAsyncRuntimePass());
    pm.addPass(createAsyncToAsyncRuntimePass());
    pm.addPass(createAsyncRuntimeRefCountingPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    buildPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    bool isUsed = false;
    getOperation().walk([&](Operation *op) {
      isUsed |= op->getName().getDialectNamespace() == "async";
    });
    OpPassManager pm = buildPipeline();
    if (isUsed && failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace
