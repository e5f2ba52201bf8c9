//===- ScheduleKernels.cpp - Each target's copy of the kernels ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Combiners.h"
#include "Safety/AllowList.h"
#include "Schedule/CostModel.h"
#include "Schedule/Distribute.h"
#include "Schedule/Schedule.h"
#include "Target/Capabilities.h"

#include "Schedule/Remainders.h"
#include "Schedule/Unroll.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "offload-schedule"

namespace mlir::offload {
#define GEN_PASS_DEF_SCHEDULEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// The most workgroup memory that a block has on any GPU.
constexpr int64_t maxEmulatedBytes = 227 << 10;

namespace {

/// Runs the pass of each step, and then those that finish a kernel.
struct RunSteps : PassWrapper<RunSteps, OperationPass<KernelOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RunSteps)
  RunSteps(bool needsBlocks, bool checks)
      : needsBlocks(needsBlocks), checks(checks) {}

  void runOnOperation() override {
    if (failed(schedule(getOperation())))
      signalPassFailure();
  }
  LogicalResult run(std::unique_ptr<Pass> pass) {
    OpPassManager pm(KernelOp::getOperationName());
    pm.addPass(std::move(pass));
    return runPipeline(pm, getOperation());
  }
  LogicalResult schedule(KernelOp kernel);

  bool needsBlocks, checks;
};

struct ScheduleKernels
    : offload::impl::ScheduleKernelsPassBase<ScheduleKernels> {
  using ScheduleKernelsPassBase::ScheduleKernelsPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    // Every step may use the same dialects.
    createCombineTotalsPass()->getDependentDialects(registry);
    registerStepPasses(registry);
  }

  void runOnOperation() override {
    for (StringRef arch : targets) {
      const Target *target = findTarget(arch, getOperation().getLoc());
      if (!target || failed(scheduleFor(*target)))
        return signalPassFailure();
    }
  }
  LogicalResult scheduleFor(const Target &target);
};

} // namespace

LogicalResult RunSteps::schedule(KernelOp kernel) {
  Mapping mapping = Mapping::get(kernel);
  mapping.grain = chooseGrain(kernel);
  mapping.set(kernel);
  bool hasItems = llvm::any_of(getSteps(kernel), llvm::IsaPred<CoarsenAttr>);
  for (ArrayRef<Attribute> steps = getSteps(kernel); !steps.empty();
       steps = steps.drop_front()) {
    LDBG() << "kernel " << kernel.getName() << " takes the step "
           << steps.front();
    setSteps(kernel, steps);
    if (failed(run(cast<StepAttrInterface>(steps.front()).createPass())))
      return failure();
    // The steps' buffers come on top of the source's.
    const Hardware &hardware = getTarget(kernel)->getHardware();
    int64_t room = !Mapping::get(kernel).product ? maxWorkgroupBytes
                   : hardware.isGpu              ? hardware.largeWorkgroupBytes
                                                 : maxEmulatedBytes;
    if (countWorkgroupBytes(kernel) > room && !seesBlock(kernel))
      return refuse(kernel, steps.front(),
                    "its workgroup buffers would take " +
                        Twine(countWorkgroupBytes(kernel)) +
                        " bytes, and may take " + Twine(room));
    if (countPrivateBytes(kernel) > maxPrivateBytes)
      return refuse(kernel, steps.front(),
                    "a thread's allocas would take more than " +
                        Twine(maxPrivateBytes) + " bytes");
  }
  removeMark<ScheduleAttr>(kernel);
  if (hasItems && (needsBlocks || seesBlock(kernel)))
    unrollShortLoops(kernel);
  if (needsBlocks)
    distributeByDefault(kernel);
  if (!hasBlocks(kernel))
    recordTables(kernel);
  else if (contains<ContributeOp, AccumulateOp>(kernel) &&
           failed(run(createCombineTotalsPass())))
    return failure();
  kernel.walk([](CombineOp op) {
    Emitter emit(op);
    IRRewriter(op).replaceOp(
        op, emitPureBlock(emit, *op.getBody(), op->getOperands()));
  });
  advanceTo(kernel, Stage::Scheduled);
  if (checks && failed(run(createCheckSchedulePass())))
    return failure();
  // A branch would keep a CPU's loops from filling vectors.
  if (needsBlocks)
    shortenRemainders(kernel);
  return success();
}

static LogicalResult checkNames(KernelOp kernel) {
  auto schedule = getMark<ScheduleAttr>(kernel);
  for (NamedAttribute entry :
       schedule ? schedule.getTargets().getValue() : ArrayRef<NamedAttribute>())
    if (StringRef name = entry.getName();
        name != "gpu" && name != "any" && !Target::find(name))
      return emitError(kernel.getLoc())
             << "the schedule names the " << describeUnknownTarget(name)
             << ", or else gpu or any [schedule]";
  return success();
}

/// Copies the constants that the module's kernels name.
static void copyConstants(ModuleOp module, SymbolTable &hostSymbols) {
  SymbolTable symbols(module);
  DenseMap<Attribute, StringAttr> copies;
  module.walk([&](memref::GetGlobalOp get) {
    StringAttr &name = copies[get.getNameAttr()];
    if (!name) {
      auto copy =
          cast<memref::GlobalOp>(hostSymbols.lookup(get.getName())->clone());
      copy.setName("constant_" + std::to_string(copies.size()));
      copy.setPrivate();
      copy.setAlignment(
          std::max<uint64_t>(copy.getAlignment().value_or(0), 16));
      name = symbols.insert(copy, module.getBody()->begin());
    }
    get.setNameAttr(FlatSymbolRefAttr::get(name));
  });
}

/// Copies the functions that the kernels' regions name.
static void copyCombiners(ModuleOp module, SymbolTable &hostSymbols) {
  SetVector<Operation *> functions;
  for (auto kernel : module.getOps<KernelOp>())
    for (const Reduction &reduction : Reduction::findAll(kernel))
      if (CombineAttr combine = reduction.getFunctionAttr())
        functions.insert(hostSymbols.lookup(combine.getFunction().getAttr()));
  for (Operation *function : functions)
    module.push_back(function->clone());
}

static void recordMapping(KernelOp kernel, StringRef arch, KernelOp scheduled) {
  auto mappings = getMark<MappingsAttr>(kernel);
  NamedAttrList entries(mappings ? mappings.getTargets() : nullptr);
  entries.set(arch, Mapping::get(scheduled).getAttr());
  MLIRContext *context = kernel.getContext();
  setMark(kernel, MappingsAttr::get(context, entries.getDictionary(context)));
}

static bool hasCodeFor(ModuleOp host, const Target &target) {
  return llvm::any_of(host.getOps(), [&](Operation &op) {
    auto image = dyn_cast<ImageOp>(op);
    return image ? image.getArch() == target.getArch()
                 : getTarget(&op) == &target;
  });
}

LogicalResult ScheduleKernels::scheduleFor(const Target &target) {
  ModuleOp host = getOperation();
  SmallVector<KernelOp> kernels(host.getOps<KernelOp>());
  if (kernels.empty() || hasCodeFor(host, target))
    return success();
  if (llvm::any_of(
          kernels,
          [](KernelOp kernel) { return failed(checkNames(kernel)); }) ||
      failed(checkConvertible(host, target)))
    return failure();

  Builder builder(host);
  SymbolTable hostSymbols(host);
  auto module =
      ModuleOp::create(host.getLoc(), ("offload_" + target.getArch()).str());
  setMark(module, builder.getAttr<DeviceAttr>(
                      builder.getStringAttr(target.getArch()), nullptr));
  hostSymbols.insert(module);
  for (KernelOp kernel : kernels) {
    if (getMark<TwinAttr>(kernel))
      continue;
    ArrayAttr steps = findSteps(kernel, target, emulateGPU);
    // A schedule that is for GPUs alone is still worth testing.
    if (!steps && sanitize)
      steps = findSteps(kernel, target, /*asGpu=*/true);
    KernelOp copy = kernel.clone();
    removeMark<MappingsAttr>(copy);
    setSteps(copy, steps ? steps.getValue() : ArrayRef<Attribute>());
    module.push_back(copy);
  }
  copyCombiners(module, hostSymbols);
  copyConstants(module, hostSymbols);

  bool isTest = emulateGPU || sanitize;
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addNestedPass<KernelOp>(std::make_unique<RunSteps>(
      isTest || target.getHardware().runsBlocks, isTest));
  if (failed(runPipeline(pm, module)))
    return failure();
  SymbolTable scheduled(module);
  for (KernelOp kernel : kernels) {
    auto twin = getMark<TwinAttr>(kernel);
    auto copy = scheduled.lookup<KernelOp>(twin ? twin.getKernel().getAttr()
                                                : kernel.getNameAttr());
    if (!copy)
      return emitError(kernel.getLoc(),
                       "the kernel that shares its code is gone");
    recordMapping(kernel, target.getArch(), copy);
  }
  return success();
}
