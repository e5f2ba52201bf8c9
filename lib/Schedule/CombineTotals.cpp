//===- CombineTotals.cpp - Combining the totals of a grid's threads -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Dialect/Bits.h"
#include "Dialect/Values.h"
#include "Schedule/Distribute.h"
#include "Schedule/Totals.h"

namespace mlir::offload {
#define GEN_PASS_DEF_COMBINETOTALSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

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
constexpr int64_t maxGroups = offloadrt::abi::maxBlockThreads / shuffleLanes,
                  flagOffset = 8 * maxGroups, boardBytes = flagOffset + 16;

namespace {

class Combiner {
public:
  explicit Combiner(KernelOp kernel)
      : kernel(kernel), emit(kernel.getLoc(), kernel.front().getTerminator()),
        blockThreads(getBlockThreads(kernel)),
        thread(emitPlaceInBlock(emit, kernel)),
        size(blockThreads ? emit.index(blockThreads) : emitBlockSize(emit)),
        board(makeBoard()) {}

  void run(ArrayRef<Total> totals);

private:
  Value makeBoard();
  Value viewBoard(int64_t offset, ArrayRef<int64_t> shape, Type element) {
    return memref::ViewOp::create(emit, getWorkgroupType(shape, element), board,
                                  emit.index(offset), ValueRange());
  }
  void reduceBlock(RegionType type, Value value, function_ref<void(Value)> use);

  KernelOp kernel;
  Emitter emit;
  int64_t blockThreads;
  Value thread, size, board;
};

} // namespace

/// The workgroup memory that the reductions use in turn. If the kernel has left
/// too little, it is the kernel's, which is done with it.
Value Combiner::makeBoard() {
  if (countWorkgroupBytes(kernel) + boardBytes > maxWorkgroupBytes) {
    for (Value buffer : kernel.getWorkgroupBuffers()) {
      if (getBufferBytes(cast<MemRefType>(buffer.getType())) < boardBytes)
        continue;
      gpu::BarrierOp::create(emit);
      return RecycleOp::create(
          emit, getWorkgroupType(boardBytes, emit.getI8Type()), buffer);
    }
  }
  return addWorkgroupBuffer(kernel, boardBytes, emit.getI8Type(), "totals");
}

/// Calls `use` with the block's result, in its first thread.
void Combiner::reduceBlock(RegionType type, Value value,
                           function_ref<void(Value)> use) {
  bool isWhole = blockThreads && blockThreads % shuffleLanes == 0;
  for (int32_t offset = shuffleLanes / 2; offset > 0; offset /= 2) {
    auto other = gpu::ShuffleOp::create(emit, toBits(emit, value), offset,
                                        shuffleLanes, gpu::ShuffleMode::XOR);
    Value combined =
        emitCombine(emit, type, value,
                    fromBits(emit, value.getType(), other.getShuffleResult()));
    value = isWhole ? combined : emit.select(other.getValid(), combined, value);
  }
  Value shared = viewBoard(0, maxGroups, value.getType());
  emit.ifThen(emit.eq(emit.rem(thread, shuffleLanes), 0), [&] {
    emit.store(value, shared, emit.div(thread, shuffleLanes));
  });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.eq(thread, 0), [&] {
    Value groups = emit.min(emit.ceilDiv(size, shuffleLanes), maxGroups);
    use(fold(emit, type, shared, {}, emit.index(0), groups, emit.index(1)));
  });
  gpu::BarrierOp::create(emit);
}

void Combiner::run(ArrayRef<Total> totals) {
  Value numBlocks = emitVolume<gpu::GridDimOp>(emit);
  auto getPartials = [&](const Total &total) -> Value {
    return ScratchOp::create(emit, total.getPartialsType(), numBlocks,
                             total.offset);
  };
  for (const Total &total : totals) {
    emit.loopNest(emit.dims(total.sum), [&](ValueRange at) {
      reduceBlock(total.getType(), emit.load(total.sum, at), [&](Value result) {
        SmallVector<Value> indices = at;
        indices.push_back(emitFlatId<gpu::BlockIdOp, gpu::GridDimOp>(emit));
        emit.store(result, getPartials(total), indices);
      });
    });
  }

  Value isLast = viewBoard(flagOffset, {}, emit.getI1Type());
  emit.ifThen(emit.eq(thread, 0), [&] {
    emit.store(FinishBlockOp::create(emit, numBlocks), isLast);
  });
  gpu::BarrierOp::create(emit);

  emit.ifThen(emit.load(isLast), [&] {
    for (const Total &total : totals) {
      RegionType type = total.getType();
      Value target = BufferOp::create(emit, total.region);
      emit.loopNest(emit.dims(total.sum), [&](ValueRange at) {
        Value held = emit.load(target, at);
        Value own = fold(emit, type, getPartials(total), at, thread, numBlocks,
                         size, /*batch=*/16);
        reduceBlock(type, own, [&](Value result) {
          emit.store(emitCombine(emit, type, held, result), target, at);
        });
      });
    }
  });
}

namespace {
struct CombineTotals : offload::impl::CombineTotalsPassBase<CombineTotals> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (findTotals(kernel).empty())
      return;
    distributeByDefault(kernel);
    Emitter start(kernel.getLoc(), &kernel.front().front());
    SmallVector<Total> totals = startTotals(start, kernel);
    addContributions(kernel, totals);
    Combiner(kernel).run(totals);
  }
};
} // namespace
