//===- GPUToOffload.cpp - Importing programs in the gpu dialect -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Threads.h"
#include "Dialect/Tiles.h"
#include "Dialect/Values.h"
#include "Safety/Inliner.h"

#include "Import/Loops/PlainLoops.h"
#include "Safety/SubgroupMatrices.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTGPUTOOFFLOADPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

using offloadrt::abi::maxBlockThreads;
using offloadrt::abi::maxBlockZ;

/// Only workgroup memory keeps a space of its own. The numbers are LLVM's.
static void unifyMemorySpaces(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> Type {
    Attribute space = type.getMemorySpace();
    auto named = dyn_cast_or_null<gpu::AddressSpaceAttr>(space);
    auto number = dyn_cast_or_null<IntegerAttr>(space);
    if (number && number.getValue() == 3)
      space = gpu::AddressSpaceAttr::get(type.getContext(),
                                         gpu::AddressSpace::Workgroup);
    else if (named ? named.getValue() != gpu::AddressSpace::Workgroup
                   : number && llvm::is_contained({1, 4, 5}, number.getInt()))
      space = {};
    if (auto ranked = dyn_cast<MemRefType>(type))
      return MemRefType(MemRefType::Builder(ranked).setMemorySpace(space));
    return UnrankedMemRefType::get(type.getElementType(), space);
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module.walk([](memref::MemorySpaceCastOp op) {
    if (op.getType() == op.getSource().getType())
      IRRewriter(op).replaceOp(op, op.getSource());
  });
}

/// A tree over workgroup memory, which suits a block of any size.
static void expandAllReduce(gpu::AllReduceOp op, KernelOp kernel,
                            Value &shared) {
  Emitter emit(op);
  if (!shared)
    shared = kernel.getBody().addArgument(
        MemRefType::get(
            maxBlockThreads, op.getType(), MemRefLayoutAttrInterface(),
            emit.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)),
        op.getLoc());
  auto combine = [&](Value a, Value b) {
    if (op.getOp())
      return vector::makeArithReduction(
          emit, op.getLoc(), gpu::convertReductionKind(*op.getOp()), a, b);
    auto call = scf::ExecuteRegionOp::create(emit, op.getType());
    IRMapping mapping;
    mapping.map(op.getBody().getArguments(), ValueRange{a, b});
    op.getBody().cloneInto(&call.getRegion(), mapping);
    call.walk([](gpu::YieldOp yield) {
      IRRewriter(yield).replaceOpWithNewOp<scf::YieldOp>(yield,
                                                         yield.getValues());
    });
    return Value(call.getResult(0));
  };
  Value thread = emitThreadNumber(emit), count = emitBlockSize(emit),
        zero = emit.index(0);
  emit.store(op.getValue(), shared, thread);
  gpu::BarrierOp::create(emit);
  emit.loop(zero, int64_t(llvm::Log2_64(maxBlockThreads)), 1, [&](Value round) {
    Value half =
        arith::ShRUIOp::create(emit, emit.index(maxBlockThreads / 2), round);
    Value other = emit.add(thread, half);
    emit.ifThen(emit.both(emit.lt(thread, half), emit.lt(other, count)), [&] {
      Value own = emit.load(shared, thread);
      emit.store(combine(own, emit.load(shared, other)), shared, thread);
    });
    gpu::BarrierOp::create(emit);
  });
  op.replaceAllUsesWith(emit.load(shared, zero));
  gpu::BarrierOp::create(emit);
  op.erase();
}

/// The tree needs every thread of the block, which only `uniform` promises.
static LogicalResult checkAllReduces(KernelOp kernel) {
  if (!contains<gpu::AllReduceOp>(kernel))
    return success();
  Divergence divergence = Divergence::withinBlock(kernel);
  WalkResult result = kernel.walk([&](gpu::AllReduceOp op) -> WalkResult {
    Operation *split =
        op.getUniform() ? nullptr : divergence.findSplitAround(op);
    if (!split)
      return WalkResult::advance();
    InFlightDiagnostic error =
        emitError(op.getLoc())
        << "'gpu.all_reduce' must be reached by every thread of a block; mark "
           "it 'uniform' if it is [workgroup]";
    error.attachNote(split->getLoc())
        << "threads may take different paths here";
    return error;
  });
  return failure(result.wasInterrupted());
}

/// Replaces each `gpu.return` in the region.
template <typename Terminator>
static void replaceReturns(Region &region) {
  region.walk([](gpu::ReturnOp op) {
    IRRewriter(op).replaceOpWithNewOp<Terminator>(op, op.getOperands());
  });
}

/// Makes a kernel whose parameters are all still inputs.
static KernelOp createKernel(gpu::GPUFuncOp source) {
  Emitter emit(source.getLoc(), source.getContext());
  auto kernel =
      KernelOp::create(emit, source.getName(), source.getArgumentTypes());
  kernel.setPrivate();
  kernel.setUnsafe(true);
  addRole(kernel, Role::MayAlias);
  emit.setInsertionPointToEnd(&kernel.front());
  for (auto [argument, original] :
       llvm::zip(kernel.getArguments(), source.getArguments()))
    argument.setLoc(original.getLoc());
  for (Value buffer : source.getWorkgroupAttributions())
    kernel.getBody().addArgument(buffer.getType(), buffer.getLoc());
  SmallVector<Value> values(kernel.front().getArguments());
  for (Value buffer : source.getPrivateAttributions())
    values.push_back(
        memref::AllocaOp::create(emit, cast<MemRefType>(buffer.getType())));
  for (auto [argument, value] :
       llvm::zip(source.front().getArguments(), values))
    argument.replaceAllUsesWith(value);
  source.front().eraseArguments(0, values.size());
  Region &body = scf::ExecuteRegionOp::create(emit, TypeRange()).getRegion();
  body.takeBody(source.getBody());
  replaceReturns<scf::YieldOp>(body);
  ReturnOp::create(emit);
  return kernel;
}

/// Makes an `unsafe` region of each buffer that the kernel may write.
static void finishKernel(KernelOp kernel, SymbolTable &symbols) {
  DenseMap<Type, Value> rooms;
  kernel.walk([&](gpu::AllReduceOp op) {
    expandAllReduce(op, kernel, rooms[op.getType()]);
  });
  DenseMap<Attribute, Value> shared;
  kernel.walk([&](memref::GetGlobalOp op) {
    if (!op.getType().getMemorySpace())
      return;
    Value &buffer = shared[op.getNameAttr()];
    if (!buffer)
      buffer = kernel.getBody().addArgument(
          op.getType(), symbols.lookup(op.getName())->getLoc());
    IRRewriter(op).replaceOp(op, buffer);
  });

  Emitter emit(kernel.front().getTerminator());
  auto view = ViewOp::create(emit, TypeRange(), ValueRange());
  Block *body = emit.createBlock(&view.getThenRegion());
  for (BlockArgument parameter : kernel.getParameters()) {
    auto buffer = dyn_cast<MemRefType>(parameter.getType());
    bool written = false;
    if (buffer && isTransferable(buffer))
      forEachUseOfViews(parameter, [&](OpOperand &use) {
        std::optional<Access> access = getAccess(use.getOwner());
        written |= access ? access->writes
                          : isa<memref::CopyOp>(use.getOwner()) &&
                                use.getOperandNumber() == 1;
      });
    if (!written)
      continue;
    parameter.replaceAllUsesWith(body->addArgument(buffer, parameter.getLoc()));
    parameter.setType(RegionType::get(buffer, emit.getAttr<UnsafeAttr>()));
    view.getSourcesMutable().append(parameter);
  }
  if (view.getSources().empty())
    return view.erase();
  body->getOperations().splice(body->end(), kernel.front().getOperations(),
                               kernel.front().begin(), view->getIterator());
  YieldOp::create(emit);
  kernel.setFunctionType(
      emit.getFunctionType(ValueRange(kernel.getParameters()).getTypes(), {}));
}

namespace {

class Importer {
public:
  explicit Importer(ModuleOp module) : module(module), symbols(module) {}
  LogicalResult run();

private:
  LogicalResult flatten(gpu::GPUModuleOp source);
  LogicalResult importLaunch(gpu::LaunchFuncOp op);
  LogicalResult importHostOp(Operation *op);

  ModuleOp module;
  SymbolTable symbols;
  llvm::MapVector<SymbolRefAttr, KernelOp> kernels;
};

} // namespace

/// Moves the contents of a `gpu.module` to the top, renaming what clashes.
LogicalResult Importer::flatten(gpu::GPUModuleOp source) {
  SymbolTable inner(source);
  DenseMap<Operation *, SymbolRefAttr> oldNames;
  for (auto symbol : source.getBody()->getOps<SymbolOpInterface>()) {
    oldNames[symbol] = SymbolRefAttr::get(source.getNameAttr(),
                                          FlatSymbolRefAttr::get(symbol));
    if (symbols.lookup(symbol.getName()) &&
        failed(inner.renameToUnique(symbol, {&symbols})))
      return symbol.emitError("cannot rename this symbol");
  }
  for (auto symbol : llvm::make_early_inc_range(
           source.getBody()->getOps<SymbolOpInterface>())) {
    auto function = dyn_cast<gpu::GPUFuncOp>(*symbol);
    Operation *moved = symbol;
    if (!function) {
      moved->remove();
    } else if (function.isKernel()) {
      moved = kernels[oldNames[symbol]] = createKernel(function);
    } else if (function.getNumWorkgroupAttributions() ||
               function.getNumPrivateAttributions()) {
      return emitError(
          function.getLoc(),
          "cannot import a function with attributions that is not a kernel");
    } else {
      moved = func::FuncOp::create(function.getLoc(), function.getName(),
                                   function.getFunctionType());
      moved->getRegion(0).takeBody(function.getBody());
      replaceReturns<func::ReturnOp>(moved->getRegion(0));
    }
    SymbolTable::setSymbolVisibility(moved, SymbolTable::Visibility::Private);
    symbols.insert(moved, source->getIterator());
  }
  symbols.erase(source);
  return success();
}

LogicalResult Importer::importLaunch(gpu::LaunchFuncOp op) {
  KernelOp kernel = kernels.lookup(op.getKernel());
  if (!kernel || op.hasClusterSize())
    return emitError(
        op.getLoc(),
        kernel ? "cannot import a launch with clusters"
               : "cannot import a launch of a kernel that is already compiled");
  Emitter emit(op);
  auto toIndices = [&](gpu::KernelDim3 size) {
    return SmallVector<Value>{emit.toIndex(size.x), emit.toIndex(size.y),
                              emit.toIndex(size.z)};
  };
  SmallVector<Value> grid = toIndices(op.getGridSizeOperandValues()),
                     block = toIndices(op.getBlockSizeOperandValues());
  Value bytes = op.getDynamicSharedMemorySize()
                    ? emit.toIndex(op.getDynamicSharedMemorySize())
                    : nullptr;
  auto launch = LaunchOp::create(emit, kernel, op.getKernelOperands());
  launch.getGridMutable().assign(grid);
  launch.getBlockMutable().assign(block);
  if (bytes)
    launch.getSharedBytesMutable().assign(bytes);
  return success();
}

LogicalResult Importer::importHostOp(Operation *op) {
  Emitter emit(op);
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return importLaunch(launch);
  if (auto alloc = dyn_cast<gpu::AllocOp>(op))
    alloc.getMemref().replaceAllUsesWith(memref::AllocOp::create(
        emit, alloc.getType(), alloc.getDynamicSizes(),
        alloc.getSymbolOperands(), emit.getI64IntegerAttr(256)));
  else if (auto dealloc = dyn_cast<gpu::DeallocOp>(op))
    memref::DeallocOp::create(emit, dealloc.getMemref());
  else if (auto copy = dyn_cast<gpu::MemcpyOp>(op))
    memref::CopyOp::create(emit, copy.getSrc(), copy.getDst());
  else if (auto set = dyn_cast<gpu::MemsetOp>(op))
    linalg::FillOp::create(emit, set.getValue(), set.getDst());
  else if (isa<gpu::WaitOp>(op) && !op->getNumResults())
    SyncOp::create(emit, Value());
  else if (!isa<gpu::WaitOp, gpu::HostRegisterOp, gpu::HostUnregisterOp>(op))
    return emitError(op->getLoc()) << "cannot import '" << op->getName() << "'";
  return success();
}

LogicalResult Importer::run() {
  unifyMemorySpaces(module);
  for (auto source :
       llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
    if (!getMark<DeviceAttr>(source) && failed(flatten(source)))
      return failure();

  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (!isa<gpu::AsyncOpInterface, gpu::HostRegisterOp, gpu::HostUnregisterOp,
             gpu::SetDefaultDeviceOp>(op))
      return WalkResult::advance();
    if (failed(importHostOp(op)))
      return failure();
    // Everything runs in program order, so a token says nothing.
    Emitter emit(op);
    for (Value token : op->getResults())
      if (!token.use_empty())
        token.replaceAllUsesWith(ub::PoisonOp::create(emit, token.getType()));
    op->erase();
    return WalkResult::advance();
  });
  if (result.wasInterrupted())
    return failure();
  AttrTypeReplacer tokens;
  tokens.addReplacement([](gpu::AsyncTokenType type) {
    return IntegerType::get(type.getContext(), 1);
  });
  tokens.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                      /*replaceLocs=*/false,
                                      /*replaceTypes=*/true);

  Inliner inliner(module);
  for (KernelOp kernel : llvm::make_second_range(kernels)) {
    if (failed(inliner.run(kernel)) ||
        (contains<linalg::LinalgOp>(kernel) &&
         failed(lowerStructuredOps(kernel, inliner))) ||
        failed(expandSubgroupMatrices(kernel)) ||
        failed(checkAllReduces(kernel)))
      return failure();
    finishKernel(kernel, symbols);
  }
  inliner.eraseDeviceFunctions();
  for (auto global :
       llvm::make_early_inc_range(module.getOps<memref::GlobalOp>()))
    if (gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(global.getType()) &&
        global.symbolKnownUseEmpty(module))
      global.erase();
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  return success();
}

/// A block that every launch has in common is worth stating.
static void stateBlock(KernelOp kernel, ArrayRef<LaunchOp> launches) {
  std::optional<SmallVector<int64_t>> common;
  for (LaunchOp launch : launches) {
    auto block = getConstantIntValues(getAsOpFoldResult(launch.getBlock()));
    if (!block || (common && common != block) ||
        llvm::any_of(*block,
                     [](int64_t n) { return n < 1 || n > maxBlockThreads; }) ||
        llvm::product_of(*block) > maxBlockThreads || block->back() > maxBlockZ)
      return;
    common = block;
  }
  if (common)
    kernel.setBlock(ArrayRef(*common));
}

namespace {
struct ConvertGPUToOffload
    : offload::impl::ConvertGPUToOffloadPassBase<ConvertGPUToOffload> {
  static OpPassManager buildOutlining() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createGpuLaunchSinkIndexComputationsPass());
    pm.addPass(createGpuKernelOutliningPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertGPUToOffloadPassBase::getDependentDialects(registry);
    buildOutlining().getDependentDialects(registry);
    registry.insert<linalg::LinalgDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!contains<gpu::AsyncOpInterface, gpu::GPUModuleOp, gpu::HostRegisterOp,
                  gpu::SetDefaultDeviceOp>(module))
      return;
    OpPassManager outlining = buildOutlining();
    if (failed(runPipeline(outlining, module)) ||
        failed(Importer(module).run()))
      return signalPassFailure();
    for (auto &[kernel, launches] : collectKernels(module))
      if (hasRole(kernel, Role::MayAlias))
        stateBlock(kernel, launches);
  }
};
} // namespace
