//===- OffloadToOpenMP.cpp - Launches as omp.target regions ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Conversion/Common/Constants.h"
#include "Conversion/Common/Words.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Values.h"
#include "Schedule/Geometry.h"
#include "Schedule/Schedule.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOOMPPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::State;
using Flags = omp::ClauseMapFlags;

static Value mapBytes(Emitter &emit, Value address, Value bytes, Flags flags) {
  Value count = emit.convert(bytes, emit.getI64Type()),
        zero = emit.constant(count.getType(), 0);
  Value bounds =
      omp::MapBoundsOp::create(emit, emit.getType<omp::MapBoundsType>(), zero,
                               emit.sub(count, 1), count, emit.add(zero, 1),
                               /*stride_in_bytes=*/false, zero);
  return omp::MapInfoOp::create(emit, address.getType(), address,
                                LLVM::LLVMArrayType::get(emit.getI8Type(), 1),
                                flags, omp::VariableCaptureKind::ByRef, {}, {},
                                {}, bounds, {}, {});
}

/// Maps from the buffer's lowest address to its highest. `before` gets the
/// bytes that negative strides put before its first element.
static Value mapBuffer(Emitter &emit, Value buffer, Flags flags,
                       Value *before = nullptr) {
  Value low = emit.index(0), high = emit.index(1), empty = emit.boolean(false);
  for (auto [dim, size] : llvm::enumerate(emit.dims(buffer))) {
    Value reach =
        emit.mul(emit.sub(size, 1), emit.stride(buffer, int64_t(dim)));
    low = emit.add(low, emit.min(reach, 0));
    high = emit.add(high, emit.max(reach, 0));
    empty = emit.either(empty, emit.eq(size, 0));
  }
  int64_t width = getElementBytes(getElementTypeOrSelf(buffer));
  if (before)
    *before = emit.convert(emit.mul(low, -width), emit.getI64Type());
  return mapBytes(
      emit, advance(emit, getAddress(emit, buffer), emit.mul(low, width)),
      emit.select(empty, emit.index(0), emit.mul(emit.sub(high, low), width)),
      flags);
}

template <typename Op>
static void convertTransfer(Operation *op, ValueRange buffers, Flags flags) {
  Emitter emit(op);
  omp::TargetEnterExitUpdateDataOperands clauses;
  for (Value buffer : buffers)
    clauses.mapVars.push_back(mapBuffer(emit, buffer, flags));
  Op::create(emit, clauses);
}

namespace {

class LaunchConverter {
public:
  LaunchConverter(LaunchOp launch, KernelOp kernel, Constants &constants)
      : launch(launch), kernel(kernel), constants(constants), emit(launch) {}

  /// `entry` is the kernel's work-shared loop, as a function of its words.
  void run(LLVM::LLVMFuncOp entry);

private:
  Value allocate(Value bytes) {
    Type word = emit.getI64Type();
    return LLVM::CallOp::create(
               emit,
               constants.declare("calloc", getPointerType(emit), {word, word}),
               ValueRange{emit.convert(bytes, word), emit.constant(word, 1)})
        .getResult();
  }
  void checkAliases();
  void reportFault(Value state);

  LaunchOp launch;
  KernelOp kernel;
  Constants &constants;
  Emitter emit;
};

} // namespace

void LaunchConverter::checkAliases() {
  SmallVector<Value> written, read;
  for (auto [arg, type] :
       llvm::zip(launch.getArgs(), kernel.getArgumentTypes()))
    if (getBufferType(type))
      (isa<RegionType>(type) ? written : read).push_back(arg);
  RequireOp::create(emit,
                    DisjointOp::create(emit, emit.getI1Type(), written, read),
                    "a region shares elements with itself or with another "
                    "argument [no-alias]",
                    ValueRange());
}

/// Hands the kernel's own record to the runtime's report of a failed check.
void LaunchConverter::reportFault(Value state) {
  Type pointer = getPointerType(emit), word = emit.getI64Type();
  Value faulted = LLVM::LoadOp::create(emit, emit.getI32Type(), state);
  emit.ifThen(emit.gt(faulted, 0), [&] {
    Value location = advance(emit, state, int64_t(offsetof(State, text)));
    Value length =
        LLVM::CallOp::create(emit, constants.declare("strlen", word, pointer),
                             location)
            .getResult();
    Value call = allocate(emit.index(sizeof(offloadrt::abi::Call)));
    LLVM::StoreOp::create(
        emit, location,
        advance(emit, call, int64_t(offsetof(offloadrt::abi::Call, location))));
    LLVM::StoreOp::create(
        emit, advance(emit, location, emit.add(length, 1)),
        advance(emit, call, int64_t(offsetof(offloadrt::abi::Call, text))));
    LLVM::CallOp::create(
        emit, constants.declare("offloadRtFail", {}, {pointer, word, pointer}),
        ValueRange{call, length,
                   advance(emit, state, int64_t(offsetof(State, values)))});
  });
}

void LaunchConverter::run(LLVM::LLVMFuncOp entry) {
  checkAliases();
  SmallVector<Value> words,
      geometry = emitGeometry(emit, kernel, launch, getMapping(kernel, "cpu"));
  // Each map but the first gives an address, which is added to one of the
  // words.
  omp::TargetOperands clauses;
  SmallVector<int64_t> patched;
  for (Value arg : launch.getArgs()) {
    size_t first = words.size();
    pack(emit, arg, words);
    if (isa<MemRefType>(arg.getType())) {
      patched.push_back(int64_t(first));
      clauses.mapVars.push_back(
          mapBuffer(emit, arg, Flags::storage, &words[first]));
    }
  }
  for (Value word : geometry)
    pack(emit, word, words);
  Value stateBytes = emit.add(geometry.back(), int64_t(sizeof(State))),
        state = allocate(stateBytes);
  words.back() = emit.constant(emit.getI64Type(), 0);
  patched.push_back(int64_t(words.size()) - 1);
  clauses.mapVars.push_back(
      mapBytes(emit, state, stateBytes, Flags::to | Flags::from));
  Value arrayBytes = emit.index(8 * int64_t(words.size())),
        array = allocate(arrayBytes);
  for (auto [index, word] : llvm::enumerate(words))
    LLVM::StoreOp::create(emit, word, advance(emit, array, 8 * int64_t(index)));
  clauses.mapVars.insert(clauses.mapVars.begin(),
                         mapBytes(emit, array, arrayBytes, Flags::to));

  Region &region = omp::TargetOp::create(emit, clauses).getRegion();
  IRMapping mapping;
  size_t numMaps = clauses.mapVars.size();
  Block *start =
      emit.createBlock(&region, {}, SmallVector<Type>(numMaps, array.getType()),
                       SmallVector<Location>(numMaps, emit.getLoc()));
  for (auto [word, address] :
       llvm::zip(patched, start->getArguments().drop_front())) {
    Value place = advance(emit, start->getArgument(0), 8 * word),
          offset = LLVM::LoadOp::create(emit, emit.getI64Type(), place);
    LLVM::StoreOp::create(emit, advance(emit, address, offset), place);
  }
  mapping.map(entry.getArgument(0), start->getArgument(0));
  entry.getBody().cloneInto(&region, mapping);
  IRRewriter rewriter(emit);
  rewriter.mergeBlocks(start->getNextNode(), start);
  for (Block &block : region) {
    rewriter.setInsertionPoint(&block.back());
    if (isa<LLVM::ReturnOp>(block.back()))
      rewriter.replaceOpWithNewOp<omp::TerminatorOp>(&block.back());
  }

  emit.setInsertionPoint(launch);
  reportFault(state);
  for (Value memory : {state, array})
    LLVM::CallOp::create(emit, constants.declare("free", {}, memory.getType()),
                         memory);
}

/// Moves the workers and their constants to the host module, for any device.
static LogicalResult adopt(ModuleOp device, ModuleOp host) {
  SymbolTable from(device), to(host);
  for (Operation &op : llvm::make_early_inc_range(*device.getBody())) {
    if (hasRole(&op, Role::Entry) || !isa<SymbolOpInterface>(op))
      continue;
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    bool isExternal = function && function.isExternal();
    Operation *existing = to.lookup(SymbolTable::getSymbolName(&op));
    if (existing && isExternal && isa<LLVM::LLVMFuncOp>(existing))
      continue;
    if (existing && isExternal)
      return emitError(existing->getLoc())
             << "kernels need this name for the C library's function";
    if (existing && failed(from.renameToUnique(&op, {&to})))
      return failure();
    if (function && !isExternal)
      function.setLinkage(LLVM::Linkage::Internal);
    cast<omp::DeclareTargetInterface>(op).setDeclareTarget(
        omp::DeclareTargetDeviceType::any, omp::DeclareTargetCaptureClause::to,
        /*automap=*/false);
  }
  for (Operation &op : llvm::make_early_inc_range(*device.getBody())) {
    if (!op.hasAttr("omp.declare_target"))
      continue;
    op.remove();
    to.insert(&op);
  }
  return success();
}

static LogicalResult checkSupported(Operation *op) {
  if (isa<gpu::BarrierOp>(op) || isSubgroupOp(op))
    return emitError(op->getLoc())
           << "a work-shared loop has no barriers or shuffles";
  if (isa<LaunchExternalOp, DeviceCountOp, ReclaimOp, BatchOp>(op))
    return emitError(op->getLoc())
           << "'" << op->getName() << "' has no form in the omp dialect";
  Value device = llvm::TypeSwitch<Operation *, Value>(op)
                     .Case<LaunchOp, ToOp, FromOp, UpdateOp, SyncOp>(
                         [](auto op) { return op.getDevice(); })
                     .Default(Value());
  if (device)
    return emitError(op->getLoc())
           << "omp.target runs on OpenMP's default device; drop device(...)";
  auto launch = dyn_cast<LaunchOp>(op);
  if (launch && (!launch.getResident() || launch.getThreads().size() != 3))
    return requirePass(op, "offload-expand-launches");
  return success();
}

namespace {
struct ConvertOffloadToOmp
    : offload::impl::ConvertOffloadToOmpPassBase<ConvertOffloadToOmp> {
  static OpPassManager buildLoops() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createConvertOffloadToCPUPass());
    pm.addPass(createPackScalarsPass());
    pm.addPass(createConvertDevicesToLLVMPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    buildLoops().getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(convert(getOperation())))
      signalPassFailure();
  }

  LogicalResult convert(ModuleOp host) {
    OpPassManager loops = buildLoops();
    if (!getDeviceModules(host).empty() || !host.getOps<ImageOp>().empty())
      return emitError(host.getLoc())
             << "the kernels have already been converted for a device";
    OpPassManager schedule(ModuleOp::getOperationName());
    schedule.addPass(createScheduleKernelsPass({{"cpu"}}));
    if (failed(runPipeline(schedule, host)) ||
        host.walk(
                [](Operation *op) -> WalkResult { return checkSupported(op); })
            .wasInterrupted() ||
        failed(runPipeline(loops, host)))
      return failure();
    for (Operation *module : getDeviceModules(host)) {
      if (failed(adopt(cast<ModuleOp>(module), host)))
        return failure();
      SymbolTable entries(module);
      Constants constants(host);
      for (auto &[kernel, launches] : collectKernels(host)) {
        for (LaunchOp launch : launches) {
          LaunchConverter(launch, kernel, constants)
              .run(entries.lookup<LLVM::LLVMFuncOp>(getSymbolName(kernel)));
          launch.erase();
        }
        kernel.erase();
      }
      module->erase();
    }

    host.walk([](OnGpuOp op) {
      IRRewriter(op).replaceOp(op, Emitter(op).boolean(false));
    });
    host.walk([](Operation *op) {
      if (auto to = dyn_cast<ToOp>(op))
        convertTransfer<omp::TargetEnterDataOp>(
            op, to.getBuffers(), to.getUninit() ? Flags::storage : Flags::to);
      else if (auto from = dyn_cast<FromOp>(op))
        convertTransfer<omp::TargetExitDataOp>(
            op, from.getBuffers(),
            from.getDiscard() ? Flags::storage : Flags::from);
      else if (auto update = dyn_cast<UpdateOp>(op))
        convertTransfer<omp::TargetUpdateOp>(
            op, update.getBuffers(),
            update.getDirection() == Direction::To ? Flags::to : Flags::from);
      // Each target region has ended before the host goes on.
      if (isa<ToOp, FromOp, UpdateOp, SyncOp>(op))
        op->erase();
    });
    return success();
  }
};
} // namespace
