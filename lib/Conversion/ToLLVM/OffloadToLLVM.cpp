//===- OffloadToLLVM.cpp - Host ops as calls to a runtime -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/Common/Words.h"
#include "Conversion/ToCPU/Instrument.h"
#include "Conversion/ToLLVM/DeviceOps.h"
#include "Conversion/ToLLVM/OmpTargetShim.h"
#include "Conversion/ToLLVM/OutlineLaunches.h"
#include "Conversion/ToLLVM/RuntimeCalls.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Divisions.h"
#include "Dialect/Values.h"
#include "Schedule/Geometry.h"
#include "Schedule/Schedule.h"
#include "Target/Codegen.h"
#include "Target/Target.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOLLVMPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::Buffer;
using offloadrt::abi::Call;

/// Kernels that share their code have one symbol.
static std::vector<std::string> listSymbols(ArrayRef<KernelOp> kernels) {
  std::vector<std::string> symbols;
  llvm::StringSet<> seen;
  for (KernelOp kernel : kernels)
    if (seen.insert(getSymbolName(kernel)).second)
      symbols.push_back(getSymbolName(kernel));
  return symbols;
}

namespace {

class HostLowering {
public:
  HostLowering(ModuleOp module, ArrayRef<ImageOp> images,
               ArrayRef<KernelOp> kernels, bool queues)
      : calls(module, images, listSymbols(kernels)), images(images),
        sanitized(hasRole(module, Role::Sanitized)), queues(queues) {
    llvm::StringMap<unsigned> indices;
    for (KernelOp kernel : kernels)
      byName[kernel.getName()] = {
          kernel,
          indices.try_emplace(getSymbolName(kernel), indices.size())
              .first->second,
          getFlags(kernel)};
  }

  LogicalResult lower(Operation *op);
  void instrument(Operation *op);

private:
  uint32_t getFlags(KernelOp kernel) const;
  LogicalResult lowerLaunch(LaunchOp op);
  LogicalResult emitLaunch(LaunchOp op, Operation *before,
                           const ImageGroup &group);
  /// Whether the device runs one of these images.
  Value emitRuns(Operation *op, Value device, ArrayRef<int64_t> chosen);
  void lowerOnGpu(OnGpuOp op);
  /// Whether it is the whole of one of this module's constants.
  bool isConstant(Value memref);
  LogicalResult lowerExternal(LaunchExternalOp op);
  void lowerTransfer(Operation *op, StringRef function, ValueRange buffers,
                     Value device, uint32_t flags);
  void lowerRequire(RequireOp op);
  void lowerList(Operation *op, StringRef function, Value device,
                 StringRef subject);
  void lowerDisjoint(DisjointOp op);
  void lowerPick(PickOp op);
  void lowerWeigh(WeighOp op);
  void lowerQuery(Operation *op, StringRef function, Value device = {});

  struct Kernel {
    KernelOp op;
    unsigned index;
    uint32_t flags;
  };

  RuntimeCalls calls;
  ArrayRef<ImageOp> images;
  bool sanitized;
  /// Whether the runtime orders other work with its own.
  bool queues;
  llvm::StringMap<Kernel> byName;
  SymbolTableCollection symbols;
};

} // namespace

static uint32_t getCacheFlag(Operation *op) {
  return hasRole(op, Role::Cached) ? Call::Cached : 0;
}

uint32_t HostLowering::getFlags(KernelOp kernel) const {
  bool mayFault = contains<InBoundsOp, RequireOp>(kernel);
  // CPU code checks these too. The stream runtime knows which code it runs.
  if (!queues)
    kernel.walk([&](Operation *op) { mayFault |= mayTrap(op); });
  return (mayFault ? Call::MayFault : 0) |
         (contains<gpu::PrintfOp>(kernel) ? Call::Prints : 0) |
         (hasRole(kernel, Role::MayAlias) ? Call::MayAlias : 0) |
         (sanitized ? Call::Sanitized : 0);
}

LogicalResult HostLowering::lowerLaunch(LaunchOp op) {
  KernelOp kernel = byName.lookup(op.getKernel()).op;
  if (!getMark<PlanAttr>(op) || op.getBlock().empty() == seesBlock(kernel))
    return requirePass(op, "offload-plan-launches");
  if (!op.getResident() && !hasRole(op, Role::Cached))
    return requirePass(op, "offload-expand-launches");
  FailureOr<SmallVector<ImageGroup>> groups = groupImages(kernel, images);
  if (failed(groups))
    return failure();
  if (groups->size() == 1)
    return emitLaunch(op, op, groups->front());
  if (!queues)
    return emitError(kernel.getLoc())
           << "the schedules of kernel '" << getSourceName(kernel)
           << "' give its targets different blocks, but libomptarget does not "
              "say which target runs; write one list for 'any' target, since "
              "the compiler chooses for those left out [schedule]";

  for (const ImageGroup &group : *groups) {
    Emitter emit(op);
    auto branch =
        scf::IfOp::create(emit, emitRuns(op, op.getDevice(), group.images),
                          /*withElseRegion=*/false);
    if (failed(emitLaunch(op, branch.thenYield(), group)))
      return failure();
  }
  return success();
}

Value HostLowering::emitRuns(Operation *op, Value device,
                             ArrayRef<int64_t> chosen) {
  RuntimeCall query(op, device);
  calls.emit("offloadRtFindImage", query);
  Emitter &emit = query.emit;
  Value found = query.getResult(0, emit.getIndexType()),
        matches = emit.boolean(false);
  for (int64_t image : chosen)
    matches = emit.either(matches, emit.eq(found, image));
  return matches;
}

void HostLowering::lowerOnGpu(OnGpuOp op) {
  SmallVector<int64_t> gpus;
  for (auto [index, image] : llvm::enumerate(images))
    if (const Target *target = Target::find(ImageOp(image).getArch());
        target && target->getHardware().isGpu)
      gpus.push_back(int64_t(index));
  bool isKnown = !queues || gpus.empty() || gpus.size() == images.size();
  op.replaceAllUsesWith(isKnown ? Emitter(op).boolean(!gpus.empty())
                                : emitRuns(op, op.getDevice(), gpus));
}

bool HostLowering::isConstant(Value memref) {
  // Each slice gets a copy of its own, so it must not move.
  while (Operation *op = memref.getDefiningOp()) {
    if (!isa<memref::CastOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
             memref::TransposeOp>(op) &&
        !(isa<memref::SubViewOp, memref::ReinterpretCastOp>(op) &&
          op->getNumOperands() == 1))
      break;
    memref = op->getOperand(0);
  }
  auto get = memref.getDefiningOp<memref::GetGlobalOp>();
  auto global = get ? symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
                          get, get.getNameAttr())
                    : nullptr;
  return global && global.getConstant() && !global.isExternal();
}

LogicalResult HostLowering::emitLaunch(LaunchOp op, Operation *before,
                                       const ImageGroup &group) {
  auto [kernel, index, flags] = byName.lookup(op.getKernel());
  RuntimeCall call(op, op.getDevice());
  call.emit.setInsertionPoint(before);
  call.text = getSourceName(kernel);
  call.kernel = index;
  call.flags = flags | getCacheFlag(op) |
               (group.mapping.startsEarly ? Call::StartsEarly : 0);
  Operation *previous = before->getPrevNode();
  SmallVector<Value> geometry =
      emitGeometry(call.emit, kernel, op, group.mapping, group.loops);
  for (Operation *added = before->getPrevNode(); added != previous;) {
    auto require =
        dyn_cast<RequireOp>(std::exchange(added, added->getPrevNode()));
    if (require)
      (void)lower(require);
  }
  ArrayRef<int32_t> overwritten = getMark<PlanAttr>(op).getOverwrites();
  for (auto [i, arg, type] :
       llvm::enumerate(op.getArgs(), kernel.getArgumentTypes())) {
    if (!getBufferType(type)) {
      call.addScalar(arg);
      continue;
    }
    bool isRegion = isa<RegionType>(type);
    bool needsOld = !llvm::is_contained(overwritten, int32_t(i));
    call.addBuffer(
        arg,
        (isRegion ? "region '" : "input '") + kernel.getParameterName(i) + "'",
        (needsOld ? Buffer::CopyIn : 0) | (isRegion ? Buffer::Written : 0) |
            (!isRegion && hasRole(op, Role::Cached) && isConstant(arg)
                 ? Buffer::Constant
                 : 0));
  }
  for (Value word : geometry)
    call.addScalar(word);
  if (int64_t(call.words.size()) > offloadrt::abi::maxWords)
    return emitError(op.getLoc())
           << "the kernel's parameters take " << call.words.size()
           << " words of 64 bits; the limit is " << offloadrt::abi::maxWords;
  calls.emit("offloadRtLaunch", call);
  return success();
}

LogicalResult HostLowering::lowerExternal(LaunchExternalOp op) {
  if (!hasRole(op, Role::Cached | Role::Expanded))
    return requirePass(op, "offload-expand-launches");
  RuntimeCall call(op, op.getDevice());
  call.text = op.getCallee();
  call.flags = getCacheFlag(op);
  SmallVector<Value> args = op.getInputs();
  llvm::append_range(args, op.getOutputs());
  for (auto [i, arg] : llvm::enumerate(args))
    if (isa<MemRefType>(arg.getType()))
      call.addBuffer(arg, "'arg" + Twine(i) + "'",
                     Buffer::CopyIn |
                         (i < op.getInputs().size() ? 0 : Buffer::Written));
  unsigned stream = call.words.size();
  call.words.append(2, call.emit.constant(call.emit.getI64Type(), 0));
  calls.emit("offloadRtTranslate", call);

  Type pointer = getPointerType(call.emit);
  call.emit.ifThen(call.getResult(stream + 1, call.emit.getI1Type()), [&] {
    SmallVector<Value> operands = {call.getResult(stream, pointer)};
    const RuntimeCall::Buffer *next = call.buffers.begin();
    for (Value arg : args)
      operands.push_back(isa<MemRefType>(arg.getType())
                             ? call.getResult(next++->word, pointer)
                             : arg);
    func::CallOp::create(call.emit, op.getCallee(), TypeRange(), operands);
    if (queues)
      return;
    RuntimeCall wait(op, op.getDevice());
    wait.emit.restoreInsertionPoint(call.emit.saveInsertionPoint());
    calls.emit("offloadRtSync", wait);
  });
  return success();
}

void HostLowering::lowerTransfer(Operation *op, StringRef function,
                                 ValueRange buffers, Value device,
                                 uint32_t flags) {
  RuntimeCall call(op, device);
  auto implied = getMark<ImpliedAttr>(op);
  call.flags =
      (implied ? Call::Implicit : 0) | (sanitized ? Call::Sanitized : 0);
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    StringAttr name = implied ? implied.getNames()[index] : nullptr;
    call.addBuffer(
        buffer, name ? "'" + name.getValue() + "'" : "buffer " + Twine(index),
        flags);
  }
  calls.emit(function, call);
}

void HostLowering::lowerRequire(RequireOp op) {
  RuntimeCall call(op);
  call.text = op.getMessage();
  call.emit.ifThen(call.emit.negate(op.getCondition()), [&] {
    for (Value value : op.getValues())
      call.addScalar(value);
    calls.emit("offloadRtFail", call);
  });
}

/// The op's operands are a list, some numbers, and perhaps the device.
void HostLowering::lowerList(Operation *op, StringRef function, Value device,
                             StringRef subject) {
  RuntimeCall call(op, device);
  call.text = subject;
  call.flags = getCacheFlag(op);
  call.addBuffer(op->getOperand(0), subject, Buffer::CopyIn);
  for (Value number : op->getOperands().drop_front().drop_back(bool(device)))
    call.addScalar(number);
  calls.emit(function, call);
  for (OpResult result : op->getResults())
    result.replaceAllUsesWith(
        call.getResult(result.getResultNumber(), result.getType()));
}

void HostLowering::lowerDisjoint(DisjointOp op) {
  RuntimeCall call(op);
  for (Value buffer : op.getWritten())
    call.addBuffer(buffer, "", Buffer::Written);
  for (Value buffer : op.getRead())
    call.addBuffer(buffer, "", 0);
  calls.emit("offloadRtDisjoint", call);
  op.replaceAllUsesWith(call.getResult(0, op.getType()));
}

void HostLowering::lowerWeigh(WeighOp op) {
  RuntimeCall call(op);
  for (Value count : {op.getWork(), op.getLongest(), op.getBytes()})
    call.addScalar(count);
  for (Value buffer : op.getBuffers())
    call.addBuffer(buffer, "", 0);
  calls.emit("offloadRtWeigh", call);
  op.replaceAllUsesWith(call.getResult(0, op.getType()));
}

void HostLowering::lowerPick(PickOp op) {
  RuntimeCall call(op, op.getDevice());
  call.text = (op.getKey() + " " + op.getSubject()).str();
  call.kernel = op.getCount();
  // The second word makes room for the second result.
  call.addScalar(op.getThreads());
  call.addScalar(op.getThreads());
  calls.emit("offloadRtPick", call);
  for (OpResult result : op->getResults())
    result.replaceAllUsesWith(
        call.getResult(result.getResultNumber(), result.getType()));
}

/// The answers are all false on a runtime that keeps no such state.
void HostLowering::lowerQuery(Operation *op, StringRef function, Value device) {
  RuntimeCall call(op, device);
  for (Value buffer : op->getOperands().drop_back(device ? 1 : 0))
    call.addBuffer(buffer, "", 0);
  if (queues)
    calls.emit(function, call);
  for (OpResult result : op->getResults())
    result.replaceAllUsesWith(
        queues ? call.getResult(result.getResultNumber(), result.getType())
               : call.emit.boolean(false));
}

LogicalResult HostLowering::lower(Operation *op) {
  LogicalResult result = success();
  auto simple = [&](StringRef function, Value device, uint32_t flags = 0) {
    RuntimeCall call(op, device);
    call.flags = flags;
    calls.emit(function, call);
    if (op->getNumResults())
      op->getResult(0).replaceAllUsesWith(
          call.getResult(0, op->getResult(0).getType()));
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](LaunchOp op) { result = lowerLaunch(op); })
      .Case([&](LaunchExternalOp op) { result = lowerExternal(op); })
      .Case([&](ToOp op) {
        lowerTransfer(op, "offloadRtTo", op.getBuffers(), op.getDevice(),
                      op.getUninit() ? 0 : Buffer::CopyIn);
      })
      .Case([&](FromOp op) {
        lowerTransfer(op, "offloadRtFrom", op.getBuffers(), op.getDevice(),
                      op.getDiscard() ? 0 : Buffer::CopyOut);
      })
      .Case([&](UpdateOp op) {
        lowerTransfer(op, "offloadRtUpdate", op.getBuffers(), op.getDevice(),
                      op.getDirection() == Direction::To ? Buffer::CopyIn
                                                         : Buffer::CopyOut);
      })
      .Case([&](ReclaimOp op) {
        // `CopyIn` says that the next launch must fetch the buffer again.
        lowerTransfer(op, "offloadRtReclaim", op.getBuffers(), {},
                      (op.getDiscard() ? 0 : Buffer::CopyOut) |
                          (op.getWrite() ? Buffer::CopyIn : 0));
      })
      .Case([&](SyncOp op) { simple("offloadRtSync", op.getDevice()); })
      .Case([&](DeviceCountOp) { simple("offloadRtDeviceCount", {}); })
      .Case([&](BatchOp op) {
        simple("offloadRtBatch", {}, op.getEnd() ? Call::End : 0);
      })
      .Case([&](RequireOp op) { lowerRequire(op); })
      .Case([&](ScanListOp op) {
        lowerList(op, "offloadRtScanList", op.getDevice(), op.getSubject());
      })
      .Case([&](TryScanListOp op) {
        lowerList(op, "offloadRtTryScanList", op.getDevice(), op.getSubject());
      })
      .Case([&](KeepScanOp op) {
        // Other OpenMP code may change what libomptarget holds.
        if (queues)
          lowerList(op, "offloadRtKeepScan", op.getDevice(), "a list");
      })
      .Case([&](FreshOp) { lowerQuery(op, "offloadRtFresh"); })
      .Case([&](TryReserveOp op) {
        lowerQuery(op, "offloadRtTryReserve", op.getDevice());
      })
      .Case([&](WeighOp op) { lowerWeigh(op); })
      .Case([&](PickOp op) { lowerPick(op); })
      .Case([&](DisjointOp op) { lowerDisjoint(op); })
      .Case([&](OnGpuOp op) { lowerOnGpu(op); })
      .Case([&](LocateOp) { lowerQuery(op, "offloadRtLocate"); })
      .Case([&](HasFailedOp) { lowerQuery(op, "offloadRtHasFailed"); })
      .Default([&](Operation *) {
        result = emitError(op->getLoc())
                 << "'" << op->getName() << "' can only be used in a kernel";
      });
  if (succeeded(result))
    op->erase();
  return result;
}

/// Tells the sanitizer what the host does to buffers that may be resident.
void HostLowering::instrument(Operation *op) {
  auto report = [&](Value memref, offloadrt::abi::Event event) {
    auto type = dyn_cast<MemRefType>(memref.getType());
    if (!type || !type.isStrided() || type.getMemorySpace() ||
        !getPackedBits(type.getElementType()))
      return;
    RuntimeCall call(op);
    call.addBuffer(memref, "", 0);
    call.kernel = uint32_t(event);
    calls.emit("offloadRtHostAccess", call);
  };
  using offloadrt::abi::Event;
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    report(copy.getSource(), Event::Read);
    report(copy.getTarget(), Event::Write);
  } else if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
    report(dealloc.getMemref(), Event::Free);
  }
  forEachTouchedRun(
      op, [&](Emitter &emit, Event event, Value address, Value bytes) {
        RuntimeCall call(op);
        call.emit.restoreInsertionPoint(emit.saveInsertionPoint());
        call.addBuffer(
            makeMemRef(emit,
                       MemRefType::get(ShapedType::kDynamic, emit.getI8Type()),
                       address, bytes),
            "", 0);
        call.kernel = uint32_t(event);
        calls.emit("offloadRtHostAccess", call);
      });
}

/// Checks that every kernel is in every image, in the runtime's convention.
static LogicalResult checkImages(ArrayRef<ImageOp> images,
                                 ArrayRef<KernelOp> kernels,
                                 StringRef runtime) {
  if (!kernels.empty() && images.empty())
    return emitError(KernelOp(kernels[0]).getLoc())
           << "the kernel has no image; run --offload-compile-images first";
  for (ImageOp image : images) {
    if (image.getRuntime() != runtime)
      return emitError(image.getLoc())
             << "the image for " << image.getArch() << " is for the '"
             << image.getRuntime() << "' runtime, not '" << runtime << "'";
    llvm::StringSet<> defined(llvm::from_range,
                              image.getKernels().getAsValueRange<StringAttr>());
    for (KernelOp kernel : kernels)
      if (!defined.contains(getSymbolName(kernel)))
        return emitError(kernel.getLoc())
               << "the image for " << image.getArch() << " does not define "
               << getSymbolName(kernel);
  }
  return success();
}

namespace {
struct ConvertOffloadToLLVM
    : offload::impl::ConvertOffloadToLLVMPassBase<ConvertOffloadToLLVM> {
  using ConvertOffloadToLLVMPassBase::ConvertOffloadToLLVMPassBase;

  void runOnOperation() override {
    if (failed(convert(getOperation())))
      signalPassFailure();
  }

  LogicalResult convert(ModuleOp module) {
    SmallVector<KernelOp> kernels(module.getOps<KernelOp>());
    SmallVector<ImageOp> images(module.getOps<ImageOp>());
    Constants constants(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function
              .walk([&](gpu::PrintfOp print) -> WalkResult {
                return lowerHostPrintf(print, constants);
              })
              .wasInterrupted())
        return failure();
    SmallVector<func::CallOp> outlined = outlineLaunches(module);
    SmallVector<Operation *> ops, others;
    module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<KernelOp, ImageOp>(op) || op->hasTrait<OpTrait::SymbolTable>())
        return WalkResult::skip();
      (isa_and_nonnull<OffloadDialect>(op->getDialect()) ? ops : others)
          .push_back(op);
      return WalkResult::advance();
    });
    if (failed(checkRuntime(module, runtime)) ||
        failed(checkImages(images, kernels, runtime)))
      return failure();
    for (Operation *op : ops)
      if (!op->getParentOfType<FunctionOpInterface>())
        return emitError(op->getLoc())
               << "'" << op->getName() << "' must be inside a function";

    if (!ops.empty() || !images.empty()) {
      HostLowering lowering(module, images, kernels, runtime == "stream");
      for (Operation *op : others)
        if (hasRole(module, Role::Sanitized))
          lowering.instrument(op);
      for (Operation *op : ops)
        if (isa<DisjointOp>(op) && op->use_empty())
          op->erase();
        else if (failed(lowering.lower(op)))
          return failure();
      for (Operation *op : llvm::concat<Operation *>(
               SmallVector<Operation *>(kernels.begin(), kernels.end()),
               SmallVector<Operation *>(images.begin(), images.end())))
        op->erase();
      mergeOutlined(module, outlined);
      if (runtime == "omptarget" && failed(linkOmpTargetShim(module)))
        return failure();
    }
    // Tools that lack our dialect must be able to read the result.
    module.walk([](Operation *op) { removeMark<RoleAttr>(op); });
    if (!module->hasAttr(LLVM::LLVMDialect::getDataLayoutAttrName()) &&
        !module->hasAttr(LLVM::LLVMDialect::getTargetTripleAttrName()))
      setDataLayout(module, llvm::sys::getProcessTriple());
    return success();
  }
};
} // namespace
