//===- DevicesToLLVM.cpp - Device modules in the LLVM dialect -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/DeviceModule.h"
#include "Conversion/ToLLVM/DeviceOps.h"
#include "Conversion/ToLLVM/Upstream.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToROCDL/MathToROCDL.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTDEVICESTOLLVMPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Upstream's own conversion prefers intrinsics that AMD's back end lacks.
static LogicalResult convertMathForAmd(Operation *module) {
  MLIRContext *context = module->getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateMathToROCDLConversionPatterns(converter, patterns, std::nullopt);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, vector::VectorDialect,
                         BuiltinDialect>();
  return applyPartialConversion(module, target, std::move(patterns));
}

/// The steps that upstream's conversion for CPUs takes first by itself.
static void expandVectorsForGpu(Operation *module) {
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isa_and_nonnull<vector::VectorDialect>(op->getDialect()))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  RewritePatternSet patterns(module->getContext());
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

namespace {

struct ConvertDevicesToLLVM
    : offload::impl::ConvertDevicesToLLVMPassBase<ConvertDevicesToLLVM> {
  using ConvertDevicesToLLVMPassBase::ConvertDevicesToLLVMPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertDevicesToLLVMPassBase::getDependentDialects(registry);
    for (StringRef arch : {"cpu", "sm_90", "gfx90a"}) {
      OpPassManager pm;
      buildExpansionPipeline(pm);
      buildConversion(pm, arch);
      pm.getDependentDialects(registry);
    }
  }

  static void buildConversion(OpPassManager &pm, StringRef arch) {
    if (getVendor(arch) == Vendor::Cpu)
      return buildCpuToLLVMPipeline(pm);
    ConvertGpuOpsToROCDLOpsOptions options;
    options.chipset = arch.str();
    pm.addPass(getVendor(arch) == Vendor::Nvidia
                   ? createConvertGpuOpsToNVVMOps()
                   : createConvertGpuOpsToROCDLOps(options));
    // What the vendor's library lacks, such as counting bits.
    pm.addPass(createConvertMathToLLVMPass());
  }

  LogicalResult run(Operation *module,
                    function_ref<void(OpPassManager &)> build) {
    OpPassManager pm(module->getName());
    build(pm);
    return runPipeline(pm, module);
  }

  LogicalResult convert(Operation *module) {
    StringRef arch = getArch(module);
    auto runtime = module->getAttrOfType<StringAttr>(mark::runtime);
    if (!runtime)
      return requireMark(module, "", "offload-pack-scalars");
    lowerDeviceOps(module);
    if (failed(run(module, buildExpansionPipeline)))
      return failure();
    lowerChecks(module, runtime == "omptarget");
    if (getVendor(arch) != Vendor::Cpu)
      expandVectorsForGpu(module);
    if (getVendor(arch) == Vendor::Amd && failed(convertMathForAmd(module)))
      return failure();
    if (failed(run(module, [&](OpPassManager &pm) {
          buildConversion(pm, arch);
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
