//===- CheckLists.cpp - Check a list where it is, and once ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Arrays/Recipe.h"
#include "Dialect/Marks.h"
#include "Host/HostEffects.h"
#include "Target/Target.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHECKLISTSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Whether only its own launches can change a buffer while the loop runs.
static bool onlyLaunchesWrite(Operation *loop, HostAnalysis &analysis) {
  WalkResult result = loop->walk([&](Operation *op) {
    HostEffects effects = analysis.getEffects(op);
    bool writes = llvm::any_of(effects.buffers, [](auto effect) {
      return effect.second != HostEffects::Read;
    });
    bool hidesLaunch = !isa<LaunchOp>(op) && !HostAnalysis::isSequential(op) &&
                       analysis.launches(op);
    return writes || hidesLaunch || effects.unknown ||
                   isa<ToOp, FromOp, UpdateOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !result.wasInterrupted();
}

/// The outermost loop in which the scan sees one list on one device, and that
/// only a launch can change; or null.
static Operation *findQuietLoop(ScanListOp scan, HostAnalysis &analysis) {
  // The verdict lies in the function's frame, which threads would share.
  if (!HostAnalysis::runsInSequence(scan))
    return nullptr;
  Operation *found = nullptr;
  for (Operation *at = scan->getParentOp(); HostAnalysis::isSequential(at);
       at = at->getParentOp()) {
    for (Value value : {Value(scan.getList()), Value(scan.getDevice())})
      if (value && at->isAncestor(value.getParentRegion()->getParentOp()))
        return found;
    if (!isa<LoopLikeOpInterface>(at))
      continue;
    if (!onlyLaunchesWrite(at, analysis))
      break;
    found = at;
  }
  return found;
}

/// Skips the scan while the loop's last verdict holds. A launch that writes
/// over the list ends that.
static void rememberIn(Operation *loop, ScanListOp scan, SymbolTable &symbols) {
  enum Slot : uint8_t { Count, Least, Greatest, NumSlots };
  Emitter emit(scan);
  emit.setInsertionPointToStart(&loop->getParentOfType<func::FuncOp>().front());
  Value memo = memref::AllocaOp::create(
      emit, MemRefType::get(NumSlots, emit.getIndexType()));
  auto get = [&](Slot slot) { return emit.load(memo, emit.index(slot)); };
  auto set = [&](Slot slot, Value to) {
    emit.store(to, memo, emit.index(slot));
  };

  emit.setInsertionPoint(loop);
  for (Slot slot : {Count, Greatest})
    set(slot, emit.index(-1));
  loop->walk([&](LaunchOp launch) {
    emit.setInsertionPointAfter(launch);
    auto kernel = symbols.lookup<KernelOp>(launch.getKernel());
    Values written;
    for (auto [arg, type] :
         llvm::zip(launch.getArgs(), kernel.getArgumentTypes()))
      if (isa<RegionType>(type))
        written.push_back(arg);
    Value spares = DisjointOp::create(emit, written, scan.getList());
    emit.ifThen(emit.negate(spares), [&] { set(Count, emit.index(-1)); });
  });

  emit.setInsertionPoint(scan);
  Value holds = emit.both(emit.eq(get(Count), scan.getCount()),
                          emit.lt(get(Greatest), scan.getLimit()));
  emit.ifThen(emit.negate(holds), [&] {
    auto copy = cast<ScanListOp>(emit.clone(*scan));
    set(Count, copy.getCount());
    set(Least, copy.getLeast());
    set(Greatest, copy.getGreatest());
  });
  scan->replaceAllUsesWith(Values{get(Least), get(Greatest)});
  scan.erase();
}

namespace {
struct CheckLists : offload::impl::CheckListsPassBase<CheckLists> {
  using CheckListsPassBase::CheckListsPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    CheckListsPassBase::getDependentDialects(registry);
    registry.insert<LLVM::LLVMDialect>();
  }
  void runOnOperation() override;
  func::FuncOp addChecker(const Recipe &recipe, Location loc,
                          SymbolTable &symbols);
  LogicalResult moveToDevice(ScanListOp scan, SymbolTable &symbols);

  /// By the list's type, and whether the launch names its device.
  DenseMap<std::pair<Type, unsigned>, func::FuncOp> checkers;
};
} // namespace

/// Takes the template as far as the module's own kernels have come, and adds
/// its kernels and its @main. Null after an error.
func::FuncOp CheckLists::addChecker(const Recipe &recipe, Location loc,
                                    SymbolTable &symbols) {
  ModuleOp module =
      instantiate(recipe, loc, /*forGpu=*/true, /*unrolls=*/false).release();
  if (!module)
    return {};
  // A pass can run others only on what is nested in its own op.
  getOperation().push_back(module);
  llvm::scope_exit erase([&] { module.erase(); });
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addPass(createPrepareKernelsPass());
  pm.addPass(createCheckKernelsPass());
  pm.addPass(createPlanLaunchesPass());
  pm.addPass(createLowerViewsPass({/*boundsChecks=*/false}));
  pm.addPass(createHoistChecksPass());
  if (failed(runPipeline(pm, module)))
    return {};

  for (auto &[kernel, launches] : collectKernels(module)) {
    setSourceName(kernel, kernel.getName());
    kernel.setPrivate();
    kernel->remove();
    StringAttr name = symbols.insert(kernel);
    for (LaunchOp launch : launches)
      launch.setKernel(name);
  }
  auto main = module.lookupSymbol<func::FuncOp>("main");
  main->remove();
  main.setName("offload_check_list");
  main.setPrivate();
  symbols.insert(main);
  return main;
}

LogicalResult CheckLists::moveToDevice(ScanListOp scan, SymbolTable &symbols) {
  Emitter emit(scan);
  Value list = scan.getList(), count = scan.getCount(),
        device = scan.getDevice();
  Recipe recipe;
  recipe.file = "CheckList";
  recipe.addBuffers(emit, "list", list);
  recipe.addSize("count", count);
  recipe.addSize("limit", scan.getLimit());
  if (device)
    recipe.addSize("device", device);
  recipe.variables["on"] = device ? "device(%device)" : " ";
  Values arguments;
  for (const Recipe::Argument &argument : recipe.arguments)
    arguments.push_back(argument.value);
  func::FuncOp &checker = checkers[{arguments[0].getType(), bool(device)}];
  if (!checker && !(checker = addChecker(recipe, scan.getLoc(), symbols)))
    return failure();

  auto tried = TryScanListOp::create(emit, list, count, scan.getLimit(), device,
                                     scan.getSubject());
  auto choose = [&](Value condition, function_ref<Values()> yes,
                    function_ref<Values()> no) -> Values {
    auto op = scf::IfOp::create(emit, scan.getResultTypes(), condition,
                                /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(op.thenBlock());
    scf::YieldOp::create(emit, yes());
    emit.setInsertionPointToEnd(op.elseBlock());
    scf::YieldOp::create(emit, no());
    return op.getResults();
  };
  auto runKernels = [&] {
    Values found = func::CallOp::create(emit, checker, arguments).getResults();
    Value valid = found.pop_back_val();
    auto keep = [&] {
      KeepScanOp::create(emit, list, count, found[0], found[1], device);
      return found;
    };
    // The host's check finds the first witness, whatever the threads' order.
    return choose(valid, keep,
                  [&]() -> Values { return emit.clone(*scan)->getResults(); });
  };
  scan->replaceAllUsesWith(choose(tried.getDeferred(), runKernels, [&] {
    return Values{tried.getLeast(), tried.getGreatest()};
  }));
  scan.erase();
  return success();
}

void CheckLists::runOnOperation() {
  auto collect = [&] {
    SmallVector<ScanListOp> scans;
    for (Operation &top : *getOperation().getBody())
      if (!isa<KernelOp, ModuleOp>(top))
        top.walk([&](ScanListOp scan) { scans.push_back(scan); });
    return scans;
  };
  SmallVector<ScanListOp> scans = collect();
  if (scans.empty())
    return markAllAnalysesPreserved();
  bool hasGpu = targets.empty() || emulateGPU;
  for (StringRef arch : targets) {
    const Target *target = findTarget(arch, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    hasGpu |= target->getHardware().isGpu;
  }

  HostAnalysis analysis(getOperation());
  SmallVector<std::pair<Operation *, ScanListOp>> quiet;
  for (ScanListOp scan : scans)
    if (Operation *loop = remember ? findQuietLoop(scan, analysis) : nullptr)
      quiet.emplace_back(loop, scan);
  for (auto [loop, scan] : quiet)
    rememberIn(loop, scan, analysis.symbols);
  if (!hasGpu)
    return;
  checkers.clear();
  for (ScanListOp scan : collect())
    if (failed(moveToDevice(scan, analysis.symbols)))
      return signalPassFailure();
}
