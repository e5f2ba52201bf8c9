//===- Pipelines.cpp - The whole lowering ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/ToLLVM/Upstream.h"
#include "Dialect/Structs.h"
#include "Driver/Stages.h"
#include "Target/Codegen.h"
#include "Target/Host/Host.h"
#include "Target/Toolchain.h"
#include "offload/Conversion/Passes.h"
#include "offload/Target/Passes.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"

#include <mutex>

using namespace mlir;
using namespace mlir::offload;

constexpr StringLiteral optimizations[] = {
    "placement",     "fusion",    "items",    "staging",     "tiling",
    "early-start",   "graphs",    "zigzag",   "teams",       "privatization",
    "time-blocking", "reshaping", "interior", "matrix-units"};

/// Whether a target is a CPU of a stated kind, rather than the host's.
static bool namesHost(StringRef target) {
  return target == "aarch64" || target.starts_with("x86-64");
}

StringRef offload::getHost(const PipelineOptions &options) {
  if (!options.host.empty())
    return options.host;
  auto named = llvm::find_if(options.targets, namesHost);
  return getHostOf(named == options.targets.end() ? StringRef("cpu") : *named);
}

static std::string findHostProblem(const PipelineOptions &options) {
  std::string host = getHost(options).str();
  if (host != "x86-64" && host != "aarch64")
    return "unknown host '" + host + "'; expected x86-64 or aarch64";
  for (const std::string &target : options.targets)
    if (isNative(target) ? host != getHostOf("cpu")
                         : namesHost(target) && host != getHostOf(target))
      return ("the target " + Twine(target) + " does not suit an " + host +
              " host")
          .str();
  // The runtime's bitcode is for this machine.
  if (host != getHostOf("cpu") && options.runtime != "stream")
    return "compiling for another host needs the stream runtime";
  return "";
}

std::string offload::findProblem(const PipelineOptions &options) {
  if (options.runtime != "stream" && options.runtime != "omptarget")
    return "unknown runtime '" + options.runtime +
           "'; expected stream or omptarget";
  if (options.optLevel > 3)
    return "the optimisation level must be 0, 1, 2 or 3";
  if (options.targets.empty())
    return "there is no target";
  for (const std::string &target : options.targets) {
    if (target == "native")
      continue;
    NativeTargets found = isNative(target) ? findNativeTargets(target)
                                           : NativeTargets{{target}, ""};
    if (found.names.empty())
      return found.problem;
    const Target *first = Target::find(found.names.front());
    if (!first)
      return describeUnknownTarget(target);
    if (options.sanitize && first->getHardware().isGpu)
      return "the sanitizer runs on the CPU, not on " + target;
  }
  if (options.sanitize &&
      (options.runtime != "stream" || !options.boundsChecks))
    return "the sanitizer needs the stream runtime, and bounds checks";
  if ((options.autotune || !options.tuning.empty()) &&
      (options.optLevel < 2 || options.sanitize))
    return "autotuning needs -O2 or -O3, and no sanitizer";
  if (options.autotune && options.runtime != "stream")
    return "autotuning needs the stream runtime";
  for (const std::string &name : options.disabled)
    if (!llvm::is_contained(optimizations, name))
      return "unknown optimisation '" + name + "'; expected one of " +
             llvm::join(ArrayRef(optimizations), ", ");
  return findHostProblem(options);
}

namespace {
/// Building a pipeline cannot report, so its run gives the error or warning.
struct Say : PassWrapper<Say, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Say)
  explicit Say(std::string problem, bool fails = true)
      : problem(std::move(problem)), fails(fails) {}
  void runOnOperation() override {
    if (!fails)
      return (void)emitWarning(getOperation()->getLoc(), problem);
    emitError(getOperation()->getLoc(), problem);
    signalPassFailure();
  }
  std::string problem;
  bool fails;
};

/// `--auto` has marks of its own, and runs before the kernels are prepared.
struct DropMarks : PassWrapper<DropMarks, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DropMarks)
  void runOnOperation() override { dropMarks(getOperation()); }
};

struct AllowContraction
    : PassWrapper<AllowContraction, OperationPass<KernelOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AllowContraction)
  void runOnOperation() override {
    getOperation().walk([](arith::ArithFastMathInterface op) {
      if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(*op))
        op->setAttr(op.getFastMathAttrName(),
                    arith::FastMathFlagsAttr::get(
                        op.getContext(), op.getFastMathFlagsAttr().getValue() |
                                             arith::FastMathFlags::contract));
    });
  }
};

/// States a host that is not this machine, and refuses what an Arm host lacks.
struct SetHost : PassWrapper<SetHost, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SetHost)
  explicit SetHost(StringRef host) : host(host) {}
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (host != getHostOf("cpu")) {
      setDataLayout(module, getHostTriple(host));
      module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                      StringAttr::get(&getContext(), getHostTriple(host)));
    }
    if (host != "aarch64")
      return;
    AttrTypeWalker f80;
    f80.addWalk([](Float80Type) { return WalkResult::interrupt(); });
    module.walk([&](Operation *op) {
      auto has = [&](auto part) { return f80.walk(part).wasInterrupted(); };
      if (llvm::none_of(op->getResultTypes(), has) &&
          !has(op->getAttrDictionary()))
        return WalkResult::advance();
      emitError(op->getLoc(), "an aarch64 host has no f80; use f64 or f128");
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
  std::string host;
};
} // namespace

NativeTargets offload::resolveTargets(const PipelineOptions &options) {
  NativeTargets all;
  StringRef host = getHost(options);
  for (std::string target : options.targets) {
    if (target == "cpu" && host != getHostOf("cpu"))
      target = host;
    NativeTargets found = !isNative(target)  ? NativeTargets{{target}, ""}
                          : options.sanitize ? NativeTargets{{"cpu"}, ""}
                                             : findNativeTargets(target);
    for (const std::string &name : found.names)
      if (!llvm::is_contained(all.names, name))
        all.names.push_back(name);
    if (all.problem.empty())
      all.problem = found.problem;
  }
  return all;
}

static bool isGpu(StringRef arch) {
  return Target::find(arch)->getHardware().isGpu;
}

static void buildDeviceStage(OpPassManager &pm, const PipelineOptions &options,
                             ArrayRef<std::string> targets) {
  for (const std::string &target : targets) {
    if (isGpu(target))
      pm.addPass(createConvertOffloadToGPUPass({{target}}));
    else
      pm.addPass(createConvertOffloadToCPUPass(
          {target, options.emulateGPU, options.sanitize,
           /*openmp=*/options.runtime != "stream"}));
  }
}

std::vector<PipelineStage> offload::getStages(const PipelineOptions &options) {
  auto refuse = [](const std::string &problem) -> std::vector<PipelineStage> {
    return {{"0", "options", [=](OpPassManager &pm) {
               pm.addPass(std::make_unique<Say>(problem));
             }}};
  };
  if (std::string problem = findProblem(options); !problem.empty())
    return refuse(problem);
  // The sanitizer must see the program as it was written.
  auto isOn = [&options](StringRef name, unsigned level) {
    return options.optLevel >= level && !options.sanitize &&
           !llvm::is_contained(options.disabled, name);
  };
  bool queues = options.runtime == "stream";
  NativeTargets native = resolveTargets(options);
  if (native.names.empty())
    return refuse(native.problem);
  SmallVector<std::string> targets(native.names.begin(), native.names.end());
  return {
      {"1", "checked",
       [=, &options](OpPassManager &pm) {
         pm.addPass(std::make_unique<SetHost>(getHost(options)));
         if (options.automatic) {
           pm.addPass(std::make_unique<DropMarks>());
           pm.addPass(createConvertGPUToOffloadPass());
           pm.addPass(createConvertParallelToOffloadPass(
               {options.autoThreshold, isOn("fusion", 3),
                isOn("tiling", 2) &&
                    (options.emulateGPU || llvm::any_of(targets, isGpu)),
                queues && options.autoThreshold &&
                    llvm::any_of(targets, isGpu) &&
                    !llvm::all_of(targets, isGpu)}));
           pm.addPass(createLowerAsyncPass());
         }
         pm.addPass(createPrepareKernelsPass());
         if (options.contract)
           pm.addNestedPass<KernelOp>(std::make_unique<AllowContraction>());
         pm.addPass(createCheckKernelsPass());
       }},
      {"2", "planned",
       [=, &options](OpPassManager &pm) {
         pm.addPass(createExpandArrayOpsPass(
             {targets, options.emulateGPU, options.runtime, options.sanitize}));
         if (isOn("fusion", 3))
           pm.addPass(createFuseLaunchesPass());
         if (isOn("reshaping", 3))
           pm.addPass(createReshapeLaunchesPass());
         pm.addPass(createPlanLaunchesPass());
         pm.addPass(
             createLowerViewsPass({options.boundsChecks, options.sanitize}));
         pm.addPass(createHoistChecksPass({options.sanitize}));
         if (!options.sanitize)
           pm.addPass(createCheckListsPass(
               {targets, options.emulateGPU,
                /*remember=*/!queues || !isOn("placement", 1)}));
       }},
      {"3", "tuned",
       [=, &options](OpPassManager &pm) {
         if (!native.problem.empty())
           pm.addPass(std::make_unique<Say>("compiling for the CPU, since " +
                                                native.problem,
                                            /*fails=*/false));
         // A chain's shadows must stay on the device.
         if (queues && isOn("placement", 3))
           pm.addPass(createChainStencilsPass({targets,
                                               options.emulateGPU,
                                               isOn("fusion", 3),
                                               isOn("time-blocking", 3),
                                               {}}));
         if (isOn("", 2))
           pm.addPass(createTuneKernelsPass(
               {isOn("items", 2), isOn("staging", 2), isOn("tiling", 2),
                queues && isOn("early-start", 2), isOn("zigzag", 2), targets,
                options.emulateGPU, isOn("teams", 2), isOn("privatization", 2),
                isOn("interior", 2), options.autotune, options.tuning,
                queues && isOn("tiling", 2), isOn("matrix-units", 2),
                options.tf32}));
         if (queues && isOn("placement", 1))
           pm.addPass(createPlaceTransfersPass());
         if (queues && isOn("graphs", 2))
           pm.addPass(createBatchLaunchesPass());
         pm.addPass(createExpandLaunchesPass());
       }},
      {"3a", "scheduled",
       [=, &options](OpPassManager &pm) {
         // These two tell kernels apart by their lines.
         if (!options.debug && !options.sanitize)
           pm.addPass(createMergeKernelsPass());
         pm.addPass(createScheduleKernelsPass(
             {targets, options.emulateGPU, options.sanitize}));
       }},
      {"4", "devices",
       [=, &options](OpPassManager &pm) {
         buildDeviceStage(pm, options, targets);
       }},
      {"5", "devices-llvm",
       [&options](OpPassManager &pm) {
         pm.addPass(createPackScalarsPass({options.runtime}));
         pm.addPass(createConvertDevicesToLLVMPass());
       }},
      {"6", "llvm", [&options](OpPassManager &pm) {
         pm.addPass(
             createCompileImagesPass({options.optLevel, options.debug,
                                      options.linkCPU, options.saveTemps}));
         // The sanitizer sees the host's accesses as loads and stores.
         if (options.sanitize) {
           pm.addPass(createConvertLinalgToLoopsPass());
           pm.addPass(createLowerAffinePass());
         }
         pm.addPass(createConvertOffloadToLLVMPass({options.runtime}));
         pm.addPass(createExportFunctionsPass());
         if (options.automatic)
           pm.addPass(createLowerAsyncPass({/*toLLVM=*/true}));
         buildHostPipeline(pm, options.debug);
       }}};
}

void offload::buildOffloadPipeline(OpPassManager &pm,
                                   const PipelineOptions &options) {
  for (const PipelineStage &stage : getStages(options))
    stage.build(pm);
}

void offload::registerOffloadDialects(DialectRegistry &registry) {
  registry.insert<OffloadDialect>();
  // A file may name such a memref before anything of ours.
  registry.addExtension(+[](MLIRContext *context, LLVM::LLVMDialect *) {
    allowStructElements(context);
  });
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerLLVMDialectImport(registry);
  registerNVVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
}

namespace {
struct TextOptions : PassPipelineOptions<TextOptions> {
  ListOption<std::string> targets{
      *this, "target", llvm::cl::desc("Architectures (default: cpu)")};
  Option<std::string> host{*this, "host", llvm::cl::desc("x86-64 or aarch64")};
  Option<std::string> runtime{*this, "runtime",
                              llvm::cl::desc("stream or omptarget"),
                              llvm::cl::init("stream")};
  Option<unsigned> optLevel{*this, "O", llvm::cl::desc("Optimisation level"),
                            llvm::cl::init(3)};
  ListOption<std::string> disabled{
      *this, "disable", llvm::cl::desc("Optimisations to leave out")};
  Option<bool> automatic{*this, "auto",
                         llvm::cl::desc("Make kernels of parallel loops")};
  Option<uint64_t> autoThreshold{
      *this, "auto-threshold",
      llvm::cl::desc("The least work that auto offloads"),
      llvm::cl::init(PipelineOptions().autoThreshold)};
  Option<bool> debug{*this, "g", llvm::cl::desc("Add line tables")};
  Option<bool> sanitize{*this, "sanitize",
                        llvm::cl::desc("Find races and stale data")};
  Option<bool> noBoundsChecks{*this, "no-bounds-checks",
                              llvm::cl::desc("Drop bounds checks")};
  Option<std::string> saveTemps{
      *this, "save-temps", llvm::cl::desc("Prefix of files for each image")};
  Option<bool> autotune{*this, "autotune",
                        llvm::cl::desc("Time several schedules at run time")};
  Option<std::string> tuning{
      *this, "tuning", llvm::cl::desc("A record of the fastest schedules")};
  Option<bool> contract{*this, "contract",
                        llvm::cl::desc("Let kernels fuse a product and a sum")};
  Option<bool> tf32{*this, "tf32",
                    llvm::cl::desc("Let matrix units round f32 factors")};
};
} // namespace

static PipelineOptions toOptions(const TextOptions &text) {
  PipelineOptions options;
  if (!text.targets.empty())
    options.targets.assign(text.targets.begin(), text.targets.end());
  options.host = text.host;
  options.runtime = text.runtime;
  options.optLevel = text.optLevel;
  options.disabled.assign(text.disabled.begin(), text.disabled.end());
  options.automatic = text.automatic;
  options.autoThreshold = text.autoThreshold;
  options.debug = text.debug;
  options.sanitize = text.sanitize;
  options.boundsChecks = !text.noBoundsChecks;
  options.saveTemps = text.saveTemps;
  options.autotune = text.autotune;
  options.tuning = text.tuning;
  options.contract = text.contract;
  options.tf32 = text.tf32;
  return options;
}

llvm::Expected<PipelineOptions> offload::parseOptions(StringRef text) {
  TextOptions parsed;
  std::string why;
  llvm::raw_string_ostream stream(why);
  if (succeeded(parsed.parseFromString(text, stream)))
    return toOptions(parsed);
  return makeError("cannot read the options '" + text + "'" +
                   (why.empty() ? "" : ": ") +
                   StringRef(why).rsplit(">: ").second.trim());
}

void offload::buildPipelineFromText(OpPassManager &pm, StringRef text) {
  if (llvm::Expected<PipelineOptions> options = parseOptions(text))
    buildOffloadPipeline(pm, *options);
  else
    pm.addPass(std::make_unique<Say>(toString(options.takeError())));
}

static void buildOmpPipeline(OpPassManager &pm) {
  PipelineOptions options;
  options.runtime = "omptarget";
  options.optLevel = 0;
  for (const PipelineStage &stage : getStages(options)) {
    if (stage.name == "devices")
      pm.addPass(createConvertOffloadToOmpPass());
    else if (stage.name != "scheduled")
      stage.build(pm);
  }
}

void offload::registerOffloadPasses() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerOffloadTransformsPasses();
    registerOffloadConversionPasses();
    registerOffloadTargetPasses();
    PassPipelineRegistration<>(
        "offload-omp-pipeline",
        "Lowers to the LLVM and omp dialects, through omp.target",
        buildOmpPipeline);
    PassPipelineRegistration<TextOptions>(
        "offload-pipeline",
        "Lowers to the LLVM dialect, with device images embedded",
        [](OpPassManager &pm, const TextOptions &text) {
          buildOffloadPipeline(pm, toOptions(text));
        });
  });
}
