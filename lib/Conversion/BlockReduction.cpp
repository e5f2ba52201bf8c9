//===- BlockReduction.cpp - Combining the totals of a grid's threads ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/BlockReduction.h"

#include "Conversion/Jammer.h"
#include "Conversion/Words.h"
#include "Runtime/ABI.h"

using namespace mlir;
using namespace mlir::offload;

template <typename Id, typename Extent>
static Value flatten(Emitter &emit) {
  Value number = emit.id<Id>(2);
  for (unsigned axis : {1, 0})
    number =
        emit.add(emit.mul(number, emit.id<Extent>(axis)), emit.id<Id>(axis));
  return number;
}

template <typename Extent>
static Value count(Emitter &emit) {
  return emit.mul(emit.mul(emit.id<Extent>(0), emit.id<Extent>(1)),
                  emit.id<Extent>(2));
}

Value offload::emitThreadNumber(Emitter &emit) {
  return flatten<gpu::ThreadIdOp, gpu::BlockDimOp>(emit);
}

Value offload::emitBlockSize(Emitter &emit) {
  return count<gpu::BlockDimOp>(emit);
}

/// Combines `buffer[at..., i]` for each i from `first` to `end`. It loads
/// `batch` of them before it waits for any.
static Value fold(Emitter &emit, RegionType type, Value buffer, ValueRange at,
                  Value first, Value end, Value step, int64_t batch = 1) {
  Value identity = emitIdentity(emit, type);
  auto loop =
      scf::ForOp::create(emit, first, end, emit.mul(step, batch), identity);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  SmallVector<Value> terms;
  for (int64_t k = 0; k < batch; ++k) {
    Value i = emit.add(loop.getInductionVar(), emit.mul(step, k));
    Value exists = k ? emit.lt(i, end) : emit.boolean(true);
    SmallVector<Value> indices = at;
    indices.push_back(emit.select(exists, i, first));
    terms.push_back(emit.select(exists, emit.load(buffer, indices), identity));
  }
  Value total = loop.getRegionIterArg(0);
  for (Value term : terms)
    total = emitCombine(emit, type, total, term);
  scf::YieldOp::create(emit, total);
  if (batch > 1)
    setUnrolling(loop, 1);
  return loop.getResult(0);
}

/// Calls `use` with the block's result, in its first thread.
static void reduceBlock(Emitter &emit, RegionType type, Value value,
                        int64_t blockSize, function_ref<void(Value)> use) {
  // A warp with missing threads cannot shuffle alike on every GPU.
  int64_t group = blockSize && blockSize % 32 == 0 ? 32 : 1;
  for (int32_t offset = int32_t(group) / 2; offset > 0; offset /= 2) {
    Value bits = toBits(emit, value);
    Value other =
        gpu::ShuffleOp::create(emit, bits, offset, 32, gpu::ShuffleMode::XOR)
            .getShuffleResult();
    value =
        emitCombine(emit, type, value, fromBits(emit, value.getType(), other));
  }
  Value thread = emitThreadNumber(emit);
  Value shared = allocateWorkgroup(emit, (blockSize ? blockSize : 1024) / group,
                                   value.getType());
  emit.ifThen(emit.eq(emit.rem(thread, group), 0),
              [&] { emit.store(value, shared, emit.div(thread, group)); });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.eq(thread, 0), [&] {
    Value groups =
        blockSize ? emit.index(blockSize / group) : emitBlockSize(emit);
    use(fold(emit, type, shared, {}, emit.index(0), groups, emit.index(1)));
  });
  gpu::BarrierOp::create(emit);
}

void offload::emitGridReduction(Emitter &emit, const DeviceArguments &arguments,
                                ArrayRef<ThreadBody::Total> totals,
                                int64_t blockSize) {
  Value numBlocks = count<gpu::GridDimOp>(emit),
        thread = emitThreadNumber(emit);
  SmallVector<Value> partials = getPartials(emit, arguments, totals, numBlocks);
  for (size_t i = 0; i < totals.size(); ++i) {
    emit.loopNest(emit.dims(totals[i].sum), [&](ValueRange at) {
      reduceBlock(emit, totals[i].type, emit.load(totals[i].sum, at), blockSize,
                  [&](Value result) {
                    SmallVector<Value> indices = at;
                    indices.push_back(
                        flatten<gpu::BlockIdOp, gpu::GridDimOp>(emit));
                    emit.store(result, partials[i], indices);
                  });
    });
  }

  Value isLast = allocateWorkgroup(emit, {}, emit.getI1Type());
  Value ticket = advance(emit, arguments.state,
                         int64_t(offsetof(offloadrt::abi::State, ticket)));
  emit.ifThen(emit.eq(thread, 0), [&] {
    // The count wraps to 0, ready for the next launch.
    Value last = emit.convert(emit.sub(numBlocks, 1), emit.getI32Type());
    LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
    Value taken = LLVM::AtomicRMWOp::create(
        emit, LLVM::AtomicBinOp::uinc_wrap, ticket, last,
        LLVM::AtomicOrdering::monotonic, "device");
    LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acq_rel, "device");
    emit.store(emit.eq(taken, last), isLast);
  });
  gpu::BarrierOp::create(emit);

  emit.ifThen(emit.load(isLast), [&] {
    for (size_t i = 0; i < totals.size(); ++i) {
      const ThreadBody::Total &total = totals[i];
      emit.loopNest(emit.dims(total.sum), [&](ValueRange at) {
        Value held = emit.load(total.target, at);
        Value own = fold(emit, total.type, partials[i], at, thread, numBlocks,
                         emitBlockSize(emit), /*batch=*/16);
        reduceBlock(emit, total.type, own, blockSize, [&](Value result) {
          emit.store(emitCombine(emit, total.type, held, result), total.target,
                     at);
        });
      });
    }
  });
}
