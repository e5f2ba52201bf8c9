//===- BlockReduction.cpp - Combining the totals of a grid's threads ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/BlockReduction.h"

#include "ABI/ABI.h"
#include "Conversion/Common/Shuffles.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Values.h"
#include "Safety/AllowList.h"
#include "Schedule/Jammer.h"
#include "Target/Capabilities.h"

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

/// A word for each group of 32 threads, and then a flag.
constexpr int64_t flagOffset =
                      8 * offloadrt::abi::maxBlockThreads / shuffleLanes,
                  boardBytes = flagOffset + 16;

/// The address of the workgroup memory that the reductions use in turn. If the
/// kernel has left too little, it is the kernel's, which is done with it.
static Value allocateBoard(Emitter &emit, const ThreadBody &body) {
  if (countWorkgroupBytes(body.kernel) + boardBytes > maxWorkgroupBytes) {
    for (Value buffer : body.workgroup) {
      if (getBufferBytes(cast<MemRefType>(buffer.getType())) < boardBytes)
        continue;
      gpu::BarrierOp::create(emit);
      return getAddress(emit, buffer);
    }
  }
  return getAddress(emit,
                    allocateWorkgroup(emit, boardBytes / 8, emit.getI64Type()));
}

static Value viewBoard(Emitter &emit, Value address, ArrayRef<int64_t> shape,
                       Type element) {
  return makeMemRef(
      emit, getWorkgroupType(shape, element), address,
      llvm::map_to_vector(shape, [&](int64_t n) { return emit.index(n); }));
}

/// Calls `use` with the block's result, in its first thread.
static void reduceBlock(Emitter &emit, RegionType type, Value value,
                        Value board, int64_t blockSize,
                        function_ref<void(Value)> use) {
  bool isWhole = blockSize && blockSize % shuffleLanes == 0;
  for (int32_t offset = shuffleLanes / 2; offset > 0; offset /= 2) {
    auto other = gpu::ShuffleOp::create(emit, toBits(emit, value), offset,
                                        shuffleLanes, gpu::ShuffleMode::XOR);
    Value combined =
        emitCombine(emit, type, value,
                    fromBits(emit, value.getType(), other.getShuffleResult()));
    value = isWhole ? combined : emit.select(other.getValid(), combined, value);
  }
  Value thread = emitThreadNumber(emit);
  Value shared = viewBoard(emit, board, flagOffset / 8, value.getType());
  emit.ifThen(emit.eq(emit.rem(thread, shuffleLanes), 0), [&] {
    emit.store(value, shared, emit.div(thread, shuffleLanes));
  });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.eq(thread, 0), [&] {
    Value groups = emit.ceilDiv(
        blockSize ? emit.index(blockSize) : emitBlockSize(emit), shuffleLanes);
    use(fold(emit, type, shared, {}, emit.index(0), groups, emit.index(1)));
  });
  gpu::BarrierOp::create(emit);
}

void offload::emitGridReduction(Emitter &emit, const DeviceArguments &arguments,
                                const ThreadBody &body, int64_t blockSize) {
  ArrayRef<ThreadBody::Total> totals = body.totals;
  Value board = allocateBoard(emit, body);
  Value numBlocks = count<gpu::GridDimOp>(emit),
        thread = emitThreadNumber(emit);
  SmallVector<Value> partials = getPartials(emit, arguments, totals, numBlocks);
  for (size_t i = 0; i < totals.size(); ++i) {
    emit.loopNest(emit.dims(totals[i].sum), [&](ValueRange at) {
      reduceBlock(emit, totals[i].type, emit.load(totals[i].sum, at), board,
                  blockSize, [&](Value result) {
                    SmallVector<Value> indices = at;
                    indices.push_back(
                        flatten<gpu::BlockIdOp, gpu::GridDimOp>(emit));
                    emit.store(result, partials[i], indices);
                  });
    });
  }

  Value isLast =
      viewBoard(emit, advance(emit, board, flagOffset), {}, emit.getI1Type());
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
        reduceBlock(emit, total.type, own, board, blockSize, [&](Value result) {
          emit.store(emitCombine(emit, total.type, held, result), total.target,
                     at);
        });
      });
    }
  });
}
