//===- KernelBody.cpp - A kernel's body in a device function --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/KernelBody.h"
#include "Conversion/Common/Subgroups.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Threads.h"

#include "Conversion/Common/Products.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::State;

Value offload::emitScratch(Emitter &emit, const DeviceArguments &arguments,
                           ScratchOp scratch) {
  Value start = emit.add(scratch.getOffset(), int64_t(sizeof(State)));
  return makeMemRef(emit, scratch.getType(),
                    advance(emit, arguments.state, start), scratch.getSizes());
}

static Value emitAtomic(Emitter &emit, LLVM::AtomicBinOp kind, Value address,
                        Value value) {
  return LLVM::AtomicRMWOp::create(emit, kind, address, value,
                                   LLVM::AtomicOrdering::monotonic, "device");
}

/// Whether it is the last of `count`. That leaves the ticket at 0.
static Value takeTicket(Emitter &emit, Value state, Value count, Value group) {
  Type i32 = emit.getI32Type();
  count = emit.convert(count, i32);
  Value last = emit.sub(count, 1);
  if (!group)
    return emit.eq(
        emitAtomic(emit, LLVM::AtomicBinOp::uinc_wrap,
                   advance(emit, state, int64_t(offsetof(State, ticket))),
                   last),
        last);
  // Two groups share a word, as no GPU has quick atomics of 16 bits.
  Value word = advance(
      emit, state,
      emit.add(emit.mul(emit.div(group, 2), 4), offloadrt::abi::groupTickets));
  Value one = emit.select(emit.eq(emit.rem(group, 2), 0), emit.constant(i32, 1),
                          1 << 16);
  Value taken = emitAtomic(emit, LLVM::AtomicBinOp::add, word, one);
  Value isLast =
      emit.eq(emit.both(taken, emit.mul(one, 0xFFFF)), emit.mul(one, last));
  emit.ifThen(isLast, [&] {
    emitAtomic(emit, LLVM::AtomicBinOp::sub, word, emit.mul(one, count));
  });
  return isLast;
}

static Value emitFinishBlock(Emitter &emit, Value state, FinishBlockOp op) {
  LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
  Value isLast = takeTicket(emit, state, op.getCount(), op.getGroup());
  LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
  return isLast;
}

/// Upstream gives dynamic shared memory the size 0.
static void sizeSharedMemory(gpu::DynamicSharedMemoryOp op, Value bytes) {
  Emitter emit(op);
  emit.setInsertionPointAfter(op);
  auto sized = SliceOp::create(emit, op.getType(), op, emit.index(0), bytes,
                               ArrayRef<int32_t>{0});
  op.getResult().replaceAllUsesExcept(sized, sized);
}

void offload::emitThread(Emitter &emit, KernelOp kernel,
                         const DeviceArguments &arguments, ValueRange ids) {
  assert(hasReached(kernel, Stage::Scheduled) && "nothing is chosen here");
  SmallVector<Value> parameters = arguments.parameters;
  for (int32_t index : Progress::get(kernel).unitStrides)
    parameters[index] = AssumeLayoutOp::create(emit, BufferLayout::UnitStride,
                                               parameters[index]);
  IRMapping mapping;
  for (auto [parameter, value] : llvm::zip(kernel.getParameters(), parameters))
    if (!isa<RegionType>(parameter.getType()))
      mapping.map(parameter, value);
  for (Value buffer : kernel.getWorkgroupBuffers())
    mapping.map(buffer, Value(memref::AllocaOp::create(
                            emit, buffer.getLoc(),
                            cast<MemRefType>(buffer.getType()))));

  const Target &target = *getTarget(kernel);
  auto lower = [&](Operation *op) {
    Emitter here(op);
    Value value =
        llvm::TypeSwitch<Operation *, Value>(op)
            .Case([&](BufferOp buffer) {
              return parameters[cast<BlockArgument>(buffer.getSource())
                                    .getArgNumber()];
            })
            .Case([&](ThreadCountOp count) {
              return arguments.threads[count.getAxis()];
            })
            .Case([&](gpu::GlobalIdOp id) {
              auto axis = unsigned(id.getDimension());
              // Upstream computes this in 32 bits.
              return !ids.empty()
                         ? ids[axis]
                         : here.add(here.mul(here.id<gpu::BlockIdOp>(axis),
                                             here.id<gpu::BlockDimOp>(axis)),
                                    here.id<gpu::ThreadIdOp>(axis));
            })
            .Case([&](ListEntryOp entry) { return entry.getValue(); })
            .Case([&](ThreadNumberOp) { return emitThreadNumber(here); })
            .Case([&](ScratchOp scratch) {
              return emitScratch(here, arguments, scratch);
            })
            .Case([&](FinishBlockOp finish) {
              return emitFinishBlock(here, arguments.state, finish);
            })
            .Case([&](AwaitPreviousOp) {
              // Such a kernel has no dynamic shared memory of the source's.
              return target.emitAwaitPrevious(
                  here, here.sub(arguments.sharedBytes,
                                 Mapping::get(kernel).dynamicBytes));
            })
            .Default(Value());
    if (value)
      IRRewriter(op).replaceOp(op, value);
    else if (auto shared = dyn_cast<gpu::DynamicSharedMemoryOp>(op))
      sizeSharedMemory(shared, arguments.sharedBytes);
  };
  SmallVector<Operation *> copies;
  for (Operation &op : kernel.front().without_terminator())
    copies.push_back(emit.clone(op, mapping));
  for (Operation *copy : copies)
    copy->walk(lower);
}

void offload::emitBlockThread(Emitter &emit, KernelOp kernel,
                              const DeviceArguments &arguments,
                              ShuffleStyle shuffles) {
  assert(hasBlocks(kernel) && "the schedule gives it blocks");
  emitThread(emit, kernel, arguments, {});
  lowerProductOps(*emit.getBlock(), *getTarget(kernel));
  expandSubgroupOps(*emit.getBlock(), *getTarget(kernel),
                    hasWholeSubgroups(kernel));
  lowerShuffles(*emit.getBlock(), hasWholeSubgroups(kernel), shuffles);
}
