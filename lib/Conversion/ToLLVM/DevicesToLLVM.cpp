//===- DevicesToLLVM.cpp - Device modules in the LLVM dialect -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/ToLLVM/Checks.h"
#include "Conversion/ToLLVM/DeviceOps.h"
#include "Conversion/ToLLVM/Upstream.h"
#include "Dialect/ConversionPass.h"
#include "Target/Target.h"

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTDEVICESTOLLVMPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {

struct ConvertDevicesToLLVM
    : offload::impl::ConvertDevicesToLLVMPassBase<ConvertDevicesToLLVM> {
  using ConvertDevicesToLLVMPassBase::ConvertDevicesToLLVMPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertDevicesToLLVMPassBase::getDependentDialects(registry);
    for (const TargetFamily &family : getTargetFamilies()) {
      OpPassManager pm;
      buildExpansionPipeline(pm);
      Target::find(family.example)->buildConversion(pm);
      pm.getDependentDialects(registry);
    }
  }

  LogicalResult run(Operation *module,
                    function_ref<void(OpPassManager &)> build) {
    OpPassManager pm(module->getName());
    build(pm);
    return runPipeline(pm, module);
  }

  LogicalResult convert(Operation *module) {
    const Target &target = *getTarget(module);
    StringAttr runtime = getMark<DeviceAttr>(module).getRuntime();
    if (!runtime)
      return requirePass(module, "offload-pack-scalars");
    lowerDeviceOps(module);
    if (failed(run(module, [](OpPassManager &pm) {
          pm.addPass(createCSEPass());
          buildExpansionPipeline(pm);
        })))
      return failure();
    lowerChecks(module, runtime == "omptarget");
    if (failed(target.prepareConversion(module)))
      return failure();
    if (failed(run(module, [&](OpPassManager &pm) {
          target.buildConversion(pm);
          pm.addPass(createReconcileUnrealizedCastsPass());
        })))
      return failure();
    return checkLowered(module);
  }

  void runOnOperation() override {
    for (Operation *module : getDeviceModules(getOperation()))
      if (failed(convert(module)))
        return signalPassFailure();
  }
};

} // namespace
