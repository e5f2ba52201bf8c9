//===- KernelBody.cpp - A kernel's body in a device function --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/KernelBody.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Threads.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::State;

Value offload::emitScratch(Emitter &emit, const DeviceArguments &arguments,
                           MemRefType type, Value count, int64_t offset) {
  SmallVector<Value> sizes =
      llvm::map_to_vector(type.getShape().drop_back(),
                          [&](int64_t size) { return emit.index(size); });
  sizes.push_back(count);
  Value start = emit.add(emit.mul(count, 8 * offset), int64_t(sizeof(State)));
  return makeMemRef(emit, type, advance(emit, arguments.state, start), sizes);
}

static Value emitFinishBlock(Emitter &emit, Value state, Value count) {
  Value ticket = advance(emit, state, int64_t(offsetof(State, ticket)));
  // The count wraps to 0, ready for the next launch.
  Value last = emit.convert(emit.sub(count, 1), emit.getI32Type());
  LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
  Value taken = LLVM::AtomicRMWOp::create(
      emit, LLVM::AtomicBinOp::uinc_wrap, ticket, last,
      LLVM::AtomicOrdering::monotonic, "device");
  LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
  return emit.eq(taken, last);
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
              return emitScratch(here, arguments, scratch.getType(),
                                 scratch.getCount(),
                                 int64_t(scratch.getOffset()));
            })
            .Case([&](FinishBlockOp finish) {
              return emitFinishBlock(here, arguments.state, finish.getCount());
            })
            .Case([&](AwaitPreviousOp) {
              // Such a kernel has no dynamic shared memory.
              return target.emitAwaitPrevious(here, arguments.sharedBytes);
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
  lowerShuffles(*emit.getBlock(), getBlockThreads(kernel), shuffles);
}
