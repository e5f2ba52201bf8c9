//===- Instrument.cpp - Calls from CPU code to the sanitizer --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToCPU/Instrument.h"

#include "Analysis/Accesses.h"
#include "Conversion/Common/Shuffles.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::Event;

void Hooks::call(Event event, Value address, Value bytes, Value number,
                 StringRef subject) {
  if (!state)
    return;
  Type pointer = getPointerType(emit), word = emit.getI64Type();
  auto toWord = [&](Value value) {
    return value ? emit.convert(value, word) : emit.constant(word, 0);
  };
  Value hook = LLVM::LoadOp::create(
      emit, pointer,
      advance(emit, state, int64_t(offsetof(offloadrt::abi::State, hook))));
  auto type = LLVM::LLVMFunctionType::get(emit.getType<LLVM::LLVMVoidType>(),
                                          {word, pointer, word, word, pointer});
  std::string site = describeLocation(emit.getLoc()) + '\0' + subject.str();
  LLVM::CallOp::create(emit, type,
                       ValueRange{hook, emit.constant(word, int64_t(event)),
                                  address ? address : addressOf(emit, {}),
                                  toWord(bytes), toWord(number),
                                  constants.getString(emit, site)});
}

void offload::forEachTouchedRun(
    Operation *op, function_ref<void(Emitter &, Event, Value, Value)> report) {
  std::optional<Access> access = getAccess(op);
  MemRefType type = access ? access->memref.getType() : MemRefType();
  if (!access || !type.isStrided() || !getPackedBits(type.getElementType()))
    return;
  Emitter emit(op);
  Event event = access->isAtomic() ? Event::Atomic
                : access->writes   ? Event::Write
                                   : Event::Read;
  Value bytes = emit.index(getElementBytes(type.getElementType()));
  if (llvm::all_of(access->extents, [](int64_t n) { return n == 1; }) &&
      !access->mask && !llvm::is_contained(access->clipped, true))
    return report(emit, event,
                  getAddress(emit, access->memref, access->indices), bytes);

  SmallVector<Value> extents;
  for (auto [dim, extent] : llvm::enumerate(access->extents)) {
    extents.push_back(emit.index(extent));
    if (access->clipped[dim])
      extents[dim] = emit.min(extents[dim],
                              emit.sub(emit.dim(access->memref, int64_t(dim)),
                                       access->indices[dim]));
  }
  Value mask = access->mask;
  if (mask &&
      (cast<VectorType>(mask.getType()).getRank() != 1 || extents.empty()))
    return;
  if (mask)
    extents.back() = emit.index(cast<VectorType>(mask.getType()).getDimSize(0));
  emit.loopNest(extents, [&](ValueRange lanes) {
    SmallVector<Value> at = lanes;
    if (access->offsets)
      at.back() = emit.toIndex(
          vector::ExtractOp::create(emit, access->offsets, lanes.back()));
    for (auto [index, first] : llvm::zip(at, access->indices))
      index = emit.add(index, first);
    emit.ifThen(mask ? vector::ExtractOp::create(emit, mask, lanes.back())
                     : emit.boolean(true),
                [&] {
                  report(emit, event, getAddress(emit, access->memref, at),
                         bytes);
                });
  });
}

/// Whether the compiler has proved that the access does not race.
static bool isRaceFree(const Access &access, KernelOp kernel,
                       const DeviceArguments &arguments) {
  if (access.memref.getType().getMemorySpace())
    return !kernel.getUnsafe();
  Value root = getUnderlyingBuffer(access.memref);
  bool isParameter = llvm::is_contained(arguments.parameters, root);
  for (auto [type, parameter] :
       llvm::zip(kernel.getArgumentTypes(), arguments.parameters))
    if (auto region = dyn_cast<RegionType>(type);
        region && region.getPartition().kind == Partition::Kind::Unsafe &&
        (!isParameter || parameter == root || hasRole(kernel, Role::MayAlias)))
      return hasRole(kernel, Role::ProvedNest);
  return true;
}

/// Whether the op touches scratch memory, which is no argument.
static bool touchesScratch(Operation *op, const DeviceArguments &arguments) {
  std::optional<Access> access = getAccess(op);
  Value root = access ? getUnderlyingBuffer(access->memref) : Value();
  return root && root.getDefiningOp<UnrealizedConversionCastOp>() &&
         !llvm::is_contained(arguments.parameters, root);
}

void offload::instrumentThread(func::FuncOp function, KernelOp kernel,
                               const DeviceArguments &arguments,
                               Constants &constants) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (!touchesScratch(op, arguments))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    forEachTouchedRun(
        op, [&](Emitter &emit, Event event, Value address, Value bytes) {
          Access access = *getAccess(op);
          int64_t claims =
              offloadrt::abi::StaysInside |
              (isRaceFree(access, kernel, arguments) ? offloadrt::abi::RaceFree
                                                     : 0);
          Hooks(emit, arguments.state, constants)
              .call(event, address, bytes, emit.index(claims),
                    describeBuffer(getUnderlyingBuffer(access.memref)));
        });
    Emitter emit(op);
    Hooks hooks(emit, arguments.state, constants);
    if (isa<gpu::BarrierOp>(op))
      hooks.call(Event::Barrier, {}, {}, {});
    if (isa<LLVM::FenceOp>(op))
      hooks.call(Event::Acquire, {}, {}, {});
    if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
      hooks.call(Event::Shuffle, {}, {},
                 emit.add(emitSourceThread(emit, shuffle), 1));
    if (!isa<memref::AllocaOp, memref::GetGlobalOp>(op))
      continue;
    Value buffer = op->getResult(0);
    auto type = cast<MemRefType>(buffer.getType());
    if (type.getMemorySpace())
      continue;
    emit.setInsertionPointAfter(op);
    bool isDefined = isa<memref::GetGlobalOp>(op);
    hooks.call(Event::Private, getAddress(emit, buffer),
               emit.index(type.getNumElements() *
                          getElementBytes(type.getElementType())),
               emit.index(isDefined));
  }
}
