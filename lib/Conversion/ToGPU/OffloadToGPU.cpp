//===- OffloadToGPU.cpp - Kernels as a gpu.module -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/Common/KernelBody.h"
#include "Conversion/Common/Words.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Divisions.h"
#include "Dialect/Values.h"
#include "Schedule/Schedule.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "offload/Transforms/Passes.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOGPUPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Workgroup memory is a global that each block has a copy of.
static void replaceWorkgroupAllocas(gpu::GPUFuncOp function) {
  unsigned count = 0;
  function.walk([&](memref::AllocaOp alloca) {
    if (!alloca.getType().getMemorySpace())
      return;
    Emitter emit(function);
    std::string name =
        ("shared" + Twine(count++) + "_" + function.getName()).str();
    memref::GlobalOp::create(emit, name, emit.getStringAttr("private"),
                             alloca.getType(), emit.getUnitAttr(),
                             /*constant=*/false, emit.getI64IntegerAttr(16));
    IRRewriter rewriter(alloca);
    rewriter.replaceOpWithNewOp<memref::GetGlobalOp>(alloca, alloca.getType(),
                                                     name);
  });
}

/// Only dynamic shared memory can be larger than 48 KiB.
static void placeInDynamicMemory(gpu::GPUFuncOp function) {
  // A swizzle that the hardware undoes goes by the bits of an address.
  constexpr unsigned workgroupSpace = 3, alignment = 1024;
  Emitter emit(function);
  auto memory = LLVM::GlobalOp::create(
      emit, LLVM::LLVMArrayType::get(emit.getI8Type(), 0), /*isConstant=*/false,
      LLVM::Linkage::External, ("dynamic_" + function.getName()).str(),
      Attribute(), alignment, workgroupSpace);
  int64_t used = 0;
  function.walk([&](memref::AllocaOp alloca) {
    if (!alloca.getType().getMemorySpace())
      return;
    emit.setInsertionPoint(alloca);
    Value address =
        advance(emit, LLVM::AddressOfOp::create(emit, memory), used);
    used += int64_t(llvm::alignTo(getBufferBytes(alloca.getType()), 16));
    IRRewriter(alloca).replaceOp(
        alloca, makeMemRef(emit, alloca.getType(), address, emit.dims(alloca)));
  });
}

static void convert(KernelOp kernel, gpu::GPUModuleOp module,
                    const Target &target) {
  // LLVM would drop a bounds check that only a division by zero fails.
  kernel.walk(guardDivisor);
  Emitter emit(kernel.getLoc(), kernel.getContext());
  emit.setInsertionPointToEnd(module.getBody());
  auto function = gpu::GPUFuncOp::create(
      emit, getSymbolName(kernel),
      emit.getFunctionType(DeviceArguments::getTypes(kernel), {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    emit.getUnitAttr());
  addRole(function, Role::Entry);
  describeParameters(kernel, function, 0);

  emit.setInsertionPointToEnd(&function.front());
  DeviceArguments arguments(kernel, function.getArguments());
  emitBlockThread(emit, kernel, arguments,
                  target.getHardware().hasShuffleModes ? ShuffleStyle::Native
                                                       : ShuffleStyle::ByIndex);
  gpu::ReturnOp::create(emit);
  if (Mapping::get(kernel).dynamicBytes)
    placeInDynamicMemory(function);
  else
    replaceWorkgroupAllocas(function);
  target.finishFunction(function, getMaxBlockThreads(kernel),
                        Mapping::get(kernel).occupancy, arguments.grid,
                        arguments.block);
}

namespace {
struct ConvertOffloadToGPU
    : offload::impl::ConvertOffloadToGPUPassBase<ConvertOffloadToGPU> {
  using ConvertOffloadToGPUPassBase::ConvertOffloadToGPUPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertOffloadToGPUPassBase::getDependentDialects(registry);
    createScheduleKernelsPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp host = getOperation();
    for (const std::string &arch : targets) {
      const Target *target = Target::find(arch);
      if (!target || !target->getHardware().isGpu) {
        emitError(host.getLoc()) << "unknown GPU target '" << arch << "'";
        return signalPassFailure();
      }
      OpPassManager schedule(ModuleOp::getOperationName());
      schedule.addPass(createScheduleKernelsPass({{arch}}));
      if (!findScheduled(host, *target) && failed(runPipeline(schedule, host)))
        return signalPassFailure();
      OpBuilder builder(&getContext());
      auto module = gpu::GPUModuleOp::create(builder, host.getLoc(), arch);
      replaceKernels(
          host, *target, module.getOperation(),
          [&](KernelOp kernel) { convert(kernel, module, *target); });
    }
  }
};
} // namespace
