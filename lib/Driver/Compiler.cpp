//===- Compiler.cpp - From a module to a file -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Compiler.h"

#include "Analysis/Kernels.h"
#include "Dialect/Emitter.h"
#include "Driver/Stages.h"
#include "Schedule/Products/Choice.h"
#include "Target/Codegen.h"
#include "Target/Host/Host.h"
#include "Target/Host/Link.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"

using namespace mlir;
using namespace mlir::offload;

static LogicalResult report(ModuleOp module, llvm::Error error) {
  if (!error)
    return success();
  return emitError(module.getLoc(), toString(std::move(error)));
}

namespace {
/// Lends threads to a context that has none, while they are of use. They end
/// with the compilation, so that the process can fork.
class Workers {
public:
  explicit Workers(MLIRContext &context) : context(context) {}
  ~Workers() {
    if (started)
      context.disableMultithreading();
  }

  void startFor(ModuleOp module) {
    // Fewer kernels are done before threads would pay. A longer body may need
    // more stack than a pool's thread has.
    constexpr int64_t minKernels = 8, maxOps = 2000;
    auto kernels = module.getOps<KernelOp>();
    if (context.isMultithreadingEnabled() ||
        llvm::range_size(kernels) < minKernels ||
        llvm::any_of(kernels,
                     [](KernelOp kernel) { return countOps(kernel) > maxOps; }))
      return;
    context.enableMultithreading();
    started = true;
  }

private:
  MLIRContext &context;
  bool started = false;
};
} // namespace

/// A short program may do too little to pay for its transfers, so it gets code
/// for the CPU too. A long one would only take longer to compile.
static PipelineOptions allowCpu(ModuleOp module, PipelineOptions options) {
  constexpr int64_t maxOps = 400;
  if (options.automatic && options.autoThreshold &&
      options.runtime == "stream" && options.optLevel >= 2 &&
      options.targets == std::vector<std::string>{"native"} &&
      countOps(module) <= maxOps &&
      !contains<KernelOp, gpu::LaunchOp, gpu::LaunchFuncOp>(module))
    options.targets.emplace_back("cpu");
  return options;
}

/// Code for one card alone doubles the time to compile, so a module gets it
/// only if a product would gain. A written schedule would not reach that code.
static bool addCompanions(ModuleOp module, PipelineOptions &options) {
  auto kernels = module.getOps<KernelOp>();
  if (options.runtime != "stream" || options.optLevel < 2 || options.sanitize ||
      llvm::is_contained(options.disabled, "tiling") ||
      llvm::is_contained(options.disabled, "matrix-units") ||
      llvm::any_of(kernels, getMark<ScheduleAttr>))
    return false;
  NativeTargets given = resolveTargets(options);
  std::vector<std::string> targets;
  for (const std::string &name : given.names) {
    const Target *target = Target::find(name), *other = target->getCompanion();
    if (other && !llvm::is_contained(given.names, other->getArch()) &&
        llvm::any_of(kernels, [&](KernelOp kernel) {
          return needsUnitOf(kernel, other->getHardware(),
                             target->getHardware());
        }))
      targets.push_back(other->getArch().str());
    targets.push_back(name);
  }
  if (targets.size() == given.names.size())
    return false;
  options.targets = targets;
  return true;
}

std::unique_ptr<llvm::Module>
offload::compileToLLVM(ModuleOp module, const PipelineOptions &given,
                       llvm::LLVMContext &context,
                       function_ref<void()> onChecked) {
  PipelineOptions options = allowCpu(module, given);
  Workers workers(*module.getContext());
  std::vector<PipelineStage> stages = getStages(options);
  for (size_t index : llvm::seq(stages.size())) {
    if (stages[index].name == "tuned" && addCompanions(module, options))
      stages = getStages(options);
    const PipelineStage &stage = stages[index];
    // By then, the kernels have what they call within them.
    if (stage.name != "checked")
      workers.startFor(module);
    PassManager pm(module.getContext());
    stage.build(pm);
    // Upstream's many small conversions would spend more on verifying than on
    // converting.
    bool isLong = stage.name.ends_with("llvm");
    pm.enableVerifier(!isLong);
    if (failed(pm.run(module)) || (isLong && failed(verify(module))))
      return nullptr;
    if (onChecked && stage.name == "checked")
      onChecked();
    if (options.saveTemps.empty())
      continue;
    std::string text;
    llvm::raw_string_ostream(text) << module;
    std::string name =
        (options.saveTemps + "." + stage.number + "-" + stage.name).str();
    if (failed(report(module, writeFile(name + ".mlir", text))))
      return nullptr;
  }
  // Whatever layout the module states, its code will have this one.
  setDataLayout(module, getHostTriple(getHost(options)));
  return translateModuleToLLVMIR(module, context, "offload");
}

LogicalResult offload::prepareMain(ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (!main || main.isExternal())
    return emitError(module.getLoc(),
                     "the program has no func.func @main to start at");
  Emitter emit(main);
  Type status = emit.getI32Type();
  if (main.getNumArguments() ||
      (main.getNumResults() && main.getResultTypes() != ArrayRef(status)))
    return emitError(
        main.getLoc(),
        "@main must take nothing, and return nothing or an i32 status");
  SymbolTable symbols(module);
  if (failed(symbols.renameToUnique(main, {&symbols})))
    return failure();
  main.setPrivate();
  auto wrapper =
      func::FuncOp::create(emit, "main", emit.getFunctionType({}, status));
  emit.setInsertionPointToEnd(wrapper.addEntryBlock());
  auto call = func::CallOp::create(emit, main, ValueRange());
  func::ReturnOp::create(emit, call.getNumResults() ? call.getResult(0)
                                                    : emit.constant(status, 0));
  return success();
}

static llvm::Expected<std::string> link(StringRef object,
                                        const PipelineOptions &options,
                                        Output output,
                                        ArrayRef<std::string> flags) {
  SmallVector<StringRef> libraries;
  // Libraries share one runtime, so that they agree on what is resident.
  if (options.runtime == "stream" && output == Output::Shared)
    libraries.push_back("liboffload_runtime.so");
  if (output == Output::Executable)
    libraries.push_back("liboffload_runtime.a");
  if (options.runtime == "omptarget") {
    if (findLibrary("libomptarget.so").empty() && flags.empty())
      return makeError(
          "LLVM's libomptarget was not found; name it with --link");
    libraries.push_back("libomptarget.so");
  }
  libraries.append({"libomp.so", "libmlir_runner_utils.so",
                    "libmlir_c_runner_utils.so", "libmlir_float16_utils.so",
                    "libmlir_async_runtime.so", "liboffload_runner_utils.so"});
  return linkForHost(object, getHostTriple(getHost(options)),
                     output == Output::Shared ? Linked::Shared
                                              : Linked::Executable,
                     libraries, flags);
}

FailureOr<std::string> offload::compile(ModuleOp module,
                                        const PipelineOptions &options,
                                        Output output,
                                        ArrayRef<std::string> linkFlags) {
  if (output == Output::Header)
    return writeHeader(module);
  // Wherever it is linked, C takes a status from `main`.
  auto main = module.lookupSymbol<func::FuncOp>("main");
  bool lacksStatus = main && main.isPublic() && !main.isExternal() &&
                     !main.getNumArguments() && !main.getNumResults();
  if ((output == Output::Executable || lacksStatus) &&
      failed(prepareMain(module)))
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> host = compileToLLVM(module, options, context);
  if (!host)
    return failure();
  std::unique_ptr<llvm::TargetMachine> machine;
  if (failed(report(module,
                    createTargetMachine(*host, getHostTriple(getHost(options)),
                                        "", "", options.optLevel)
                        .moveInto(machine))))
    return failure();
  optimizeHost(*host, *machine, options.optLevel);
  if (output == Output::LLVM)
    return printModule(*host);
  std::string bytes;
  if (failed(report(module, generateCode(*host, *machine,
                                         llvm::CodeGenFileType::ObjectFile)
                                .moveInto(bytes))))
    return failure();
  if (output != Output::Object &&
      failed(report(module,
                    link(bytes, options, output, linkFlags).moveInto(bytes))))
    return failure();
  return bytes;
}

namespace {
struct RemarkPrinter : remark::detail::MLIRRemarkStreamerBase {
  explicit RemarkPrinter(void (*print)(Location, StringRef)) : print(print) {}
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    std::string text;
    for (const auto &part : remark.getArgs())
      text += part.val;
    print(remark.getLocation(),
          text + " [" + remark.getRemarkName().str() + "]");
  }
  void (*print)(Location, StringRef);
};
} // namespace

void offload::enableRemarks(MLIRContext &context,
                            void (*print)(Location, StringRef)) {
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<RemarkPrinter>(print),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {"offload", "offload", "offload", "offload", "offload"});
}
