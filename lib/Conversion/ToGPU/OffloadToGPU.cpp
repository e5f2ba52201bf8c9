//===- OffloadToGPU.cpp - Kernels as a gpu.module -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Tuning.h"
#include "Dialect/Divisions.h"
#include "Schedule/BlockReduction.h"
#include "Schedule/GridBody.h"
#include "Target/Capabilities.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOGPUPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static bool canStartEarly(StringRef arch) {
  int capability = 0;
  return arch.consume_front("sm_") && !arch.consumeInteger(10, capability) &&
         capability >= 90;
}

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

/// A wave of 64 threads acts as two groups of 32.
static void splitWaves(gpu::GPUFuncOp function) {
  function.walk([](gpu::LaneIdOp op) {
    Emitter emit(op);
    IRRewriter(op).replaceOp(op,
                             emit.rem(emitThreadNumber(emit), shuffleLanes));
  });
  function.walk([](gpu::ShuffleOp op) {
    Emitter emit(op);
    Value lane = gpu::LaneIdOp::create(emit, /*upper_bound=*/IntegerAttr());
    Value half = emit.convert(emit.both(lane, shuffleLanes), emit.getI32Type());
    op.getOffsetMutable().set(emit.add(op.getOffset(), half));
  });
}

static void convert(KernelOp kernel, gpu::GPUModuleOp module) {
  Emitter emit(kernel.getLoc(), kernel.getContext());
  emit.setInsertionPointToEnd(module.getBody());
  auto function = gpu::GPUFuncOp::create(
      emit, getSymbolName(kernel),
      emit.getFunctionType(DeviceArguments::getTypes(kernel), {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    emit.getUnitAttr());
  function->setAttr(mark::entry, emit.getUnitAttr());
  describeParameters(kernel, function, 0);

  // The bound on the block's size is what bounds a thread's registers.
  int32_t threads = seesBlock(kernel) ? 1024 : 256;
  if (SmallVector<int64_t> block = getStatedBlock(kernel);
      seesBlock(kernel) && !block.empty())
    threads = int32_t(block[0] * block[1] * block[2]);
  if (getVendor(getArch(module)) == Vendor::Nvidia)
    function->setAttr("nvvm.maxntid", emit.getDenseI32ArrayAttr(threads));
  else
    function->setAttr("rocdl.max_flat_work_group_size",
                      emit.getI32IntegerAttr(threads));

  // Left alone, ptxas saves registers by starting fewer loads at once, and
  // spends them on a tile's addresses.
  Tuning tuning = Tuning::get(kernel);
  int32_t blocks = tuning.columns > 1 ? 3 : tuning.halfOccupancy ? 4 : 0;
  if (getVendor(getArch(module)) == Vendor::Nvidia && blocks)
    function->setAttr("nvvm.minctasm", emit.getI32IntegerAttr(blocks));
  emit.setInsertionPointToEnd(&function.front());
  DeviceArguments arguments(kernel, function.getArguments());
  bool isAmd = getVendor(getArch(module)) == Vendor::Amd;
  emitGridBody(emit, kernel, arguments,
               tuning.startsEarly && canStartEarly(getArch(module)),
               isAmd ? ShuffleStyle::ByIndex : ShuffleStyle::Native);
  gpu::ReturnOp::create(emit);
  replaceWorkgroupAllocas(function);
  if (isAmd) {
    splitWaves(function);
    // Upstream would ask ROCm's device library, which may be absent.
    function.walk([&](gpu::BlockDimOp op) {
      IRRewriter(op).replaceOp(op,
                               arguments.block[unsigned(op.getDimension())]);
    });
    function.walk([&](gpu::GridDimOp op) {
      IRRewriter(op).replaceOp(op, arguments.grid[unsigned(op.getDimension())]);
    });
  }
}

namespace {
struct ConvertOffloadToGPU
    : offload::impl::ConvertOffloadToGPUPassBase<ConvertOffloadToGPU> {
  using ConvertOffloadToGPUPassBase::ConvertOffloadToGPUPassBase;

  void runOnOperation() override {
    ModuleOp host = getOperation();
    SmallVector<KernelOp> kernels(host.getOps<KernelOp>());
    for (StringRef arch : targets) {
      if (getVendor(arch).value_or(Vendor::Cpu) == Vendor::Cpu) {
        emitError(host.getLoc()) << "unknown GPU target '" << arch << "'";
        return signalPassFailure();
      }
      if (kernels.empty() || isConverted(host, arch))
        continue;
      if (failed(checkConvertible(host, arch)))
        return signalPassFailure();
      OpBuilder builder(&getContext());
      auto module = gpu::GPUModuleOp::create(builder, host.getLoc(),
                                             ("offload_" + arch).str());
      module->setAttr(mark::arch, builder.getStringAttr(arch));
      SymbolTable(host).insert(module);
      for (KernelOp kernel : kernels) {
        // LLVM would drop a bounds check that only a division by zero fails.
        OwningOpRef<KernelOp> guarded = kernel.clone();
        guarded->walk(guardDivisor);
        convert(*guarded, module);
      }
      finishDeviceModule(host, module);
    }
  }
};
} // namespace
