//===- ExpandArrayOps.cpp - Scans and sorts as kernels --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each op's template is lowered in a module of its own. Its kernels are the
// compiler's work, as a schedule's steps are, so they need no proofs or bounds
// checks, and can say which outputs they overwrite. Input could claim neither.

#include "Analysis/Kernels.h"
#include "Arrays/Recipe.h"
#include "Dialect/Marks.h"
#include "Safety/AllowList.h"
#include "Safety/Inliner.h"
#include "Safety/Updates.h"
#include "Target/Target.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPANDARRAYOPSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Each buffer that @main allocates lives on the device alone, until it
/// returns.
static void placeScratch(func::FuncOp main) {
  Values buffers;
  for (auto alloc : llvm::to_vector(main.getOps<memref::AllocOp>())) {
    Emitter emit(alloc->getNextNode());
    ToOp::create(emit, ValueRange{alloc}, /*device=*/Value(), /*uninit=*/true);
    buffers.push_back(alloc);
  }
  if (buffers.empty())
    return;
  Emitter emit(main.front().getTerminator());
  FromOp::create(emit, buffers, /*device=*/Value(), /*discard=*/true);
  for (Value buffer : buffers)
    memref::DeallocOp::create(emit, buffer);
}

/// Tells the later passes what the planner cannot see in `unsafe` regions.
static void improvePlans(ModuleOp module, func::FuncOp main,
                         const Recipe &recipe) {
  for (auto &[kernel, launches] : collectKernels(module)) {
    // They are launched as whole blocks, so every thread is wanted.
    Progress progress = Progress::get(kernel);
    progress.total |= progress.seesBlock;
    progress.set(kernel);
    for (LaunchOp launch : launches) {
      SmallVector<int32_t> overwritten(
          getMark<PlanAttr>(launch).getOverwrites().asArrayRef());
      for (auto [index, type, value] :
           llvm::enumerate(kernel.getArgumentTypes(), launch.getArgs())) {
        auto argument = dyn_cast<BlockArgument>(value);
        if (isa<RegionType>(type) && argument &&
            argument.getOwner() == &main.front() &&
            recipe.arguments[argument.getArgNumber()].use ==
                Recipe::Use::Overwrite)
          overwritten.push_back(int32_t(index));
      }
      Builder builder(launch);
      setMark(launch, builder.getAttr<PlanAttr>(
                          builder.getDenseI32ArrayAttr(overwritten)));
    }
  }
}

namespace {
struct ExpandArrayOps : offload::impl::ExpandArrayOpsPassBase<ExpandArrayOps> {
  using ExpandArrayOpsPassBase::ExpandArrayOpsPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ExpandArrayOpsPassBase::getDependentDialects(registry);
    registry.insert<LLVM::LLVMDialect>();
  }
  void runOnOperation() override;
  LogicalResult findKinds();
  FailureOr<Recipe> getRecipe(Operation *op, SymbolTable &symbols);
  LogicalResult lower(ModuleOp module, func::FuncOp main, const Recipe &recipe);
  LogicalResult emitSteps(Emitter &emit, const Recipe &recipe, bool forGpu,
                          Value device, SymbolTable &symbols);
  LogicalResult expand(Operation *op, SymbolTable &symbols);

  bool hasCpu = false, hasGpu = false;
};
} // namespace

LogicalResult ExpandArrayOps::findKinds() {
  hasCpu = hasGpu = targets.empty();
  for (StringRef arch : targets) {
    const Target *target = findTarget(arch, getOperation().getLoc());
    if (!target)
      return failure();
    (target->getHardware().isGpu ? hasGpu : hasCpu) = true;
  }
  return success();
}

FailureOr<Recipe> ExpandArrayOps::getRecipe(Operation *op,
                                            SymbolTable &symbols) {
  FlatSymbolRefAttr name;
  op->getAttrDictionary().walk([&](FlatSymbolRefAttr found) { name = found; });
  func::FuncOp function;
  if (name) {
    function = symbols.lookup<func::FuncOp>(name.getAttr());
    Inliner inliner(getOperation());
    if (failed(preparePure(function,
                           isa<ScanOp>(op) ? "combiner" : "comparator", inliner,
                           symbols)))
      return failure();
  }
  return llvm::TypeSwitch<Operation *, FailureOr<Recipe>>(op)
      .Case<ScanOp, SortOp>([&](auto op) { return makeRecipe(op, function); })
      .Case<CompactOp, BincountOp, SearchSortedOp>(
          [](auto op) { return makeRecipe(op); });
}

LogicalResult ExpandArrayOps::lower(ModuleOp module, func::FuncOp main,
                                    const Recipe &recipe) {
  Emitter emit(&main.front().front());
  for (auto [parameter, argument] :
       llvm::zip(main.getArguments(), recipe.arguments))
    if (std::optional<int64_t> size = getConstantIntValue(argument.value))
      parameter.replaceAllUsesWith(emit.index(*size));
  if (failed(Inliner(module).run(main)))
    return failure();
  placeScratch(main);

  auto run = [&](std::unique_ptr<Pass> pass) {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(std::move(pass));
    return succeeded(runPipeline(pm, module));
  };
  if (!run(createPrepareKernelsPass()))
    return failure();
  if (!recipe.staysInBounds)
    return success(run(createCheckKernelsPass()));
  for (KernelOp kernel : module.getOps<KernelOp>()) {
    if (failed(checkMemoryUse(kernel, kernel.getWorkgroupBuffers())))
      return failure();
    advanceTo(kernel, Stage::Checked);
  }
  if (!run(createPlanLaunchesPass()))
    return failure();
  improvePlans(module, main, recipe);
  return success(
      run(createLowerViewsPass({/*boundsChecks=*/sanitize, sanitize})));
}

/// Adds the template's kernels to the module, and emits the body of its @main.
LogicalResult ExpandArrayOps::emitSteps(Emitter &emit, const Recipe &recipe,
                                        bool forGpu, Value device,
                                        SymbolTable &symbols) {
  // An emulated thread suspends at each shuffle, and each copy of one costs.
  ModuleOp module =
      instantiate(recipe, emit.getLoc(), forGpu, /*unrolls=*/hasGpu).release();
  if (!module)
    return failure();
  // A pass can run others only on what is nested in its own op.
  getOperation().push_back(module);
  llvm::scope_exit erase([&] { module.erase(); });
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (failed(lower(module, main, recipe)))
    return failure();

  for (auto &[kernel, launches] : collectKernels(module)) {
    setSourceName(kernel, kernel.getName());
    kernel.setPrivate();
    kernel->remove();
    StringAttr name = symbols.insert(kernel);
    for (LaunchOp launch : launches)
      launch.setKernel(name);
  }
  IRMapping mapping;
  for (auto [parameter, argument] :
       llvm::zip(main.getArguments(), recipe.arguments))
    mapping.map(parameter, argument.value);
  for (Operation &step : main.front().without_terminator())
    emit.clone(step, mapping)->walk([&](Operation *op) {
      llvm::TypeSwitch<Operation *>(op).Case<LaunchOp, ToOp, FromOp>(
          [&](auto op) {
            if (device)
              op.getDeviceMutable().assign(device);
          });
    });
  return success();
}

LogicalResult ExpandArrayOps::expand(Operation *op, SymbolTable &symbols) {
  FailureOr<Recipe> recipe = getRecipe(op, symbols);
  if (failed(recipe))
    return failure();
  Value device = op->getOperands().back();
  if (!device.getType().isIndex())
    device = {};
  Emitter emit(op);
  // libomptarget does not say which kind of device it has chosen.
  bool asks = hasCpu && hasGpu && !emulateGPU && runtime == "stream" &&
              !recipe->suitsAll;
  if (!asks)
    return emitSteps(emit, *recipe, hasGpu || emulateGPU, device, symbols);
  bool valid = true;
  auto emitFor = [&](bool forGpu) {
    valid &= succeeded(emitSteps(emit, *recipe, forGpu, device, symbols));
  };
  emit.ifElse(
      OnGpuOp::create(emit, device), [&] { emitFor(true); },
      [&] { emitFor(false); });
  return success(valid);
}

void ExpandArrayOps::runOnOperation() {
  SmallVector<Operation *> ops;
  for (Operation &top : *getOperation().getBody())
    if (!isa<KernelOp, ModuleOp>(top))
      top.walk([&](Operation *op) {
        if (isa<ScanOp, SortOp, CompactOp, BincountOp, SearchSortedOp>(op))
          ops.push_back(op);
      });
  if (ops.empty())
    return markAllAnalysesPreserved();
  if (failed(findKinds()))
    return signalPassFailure();
  SymbolTable symbols(getOperation());
  for (Operation *op : ops) {
    if (failed(expand(op, symbols)))
      return signalPassFailure();
    op->erase();
  }
}
