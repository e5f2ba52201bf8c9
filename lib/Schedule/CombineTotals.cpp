//===- CombineTotals.cpp - Combining the totals of a grid's threads -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Dialect/Values.h"
#include "Schedule/Distribute.h"
#include "Schedule/Folds.h"
#include "Schedule/Geometry.h"
#include "Schedule/Tables.h"
#include "Schedule/Totals.h"

namespace mlir::offload {
#define GEN_PASS_DEF_COMBINETOTALSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

constexpr int64_t maxGroups = offloadrt::abi::maxBlockThreads / shuffleLanes;
/// The board holds a flag, and then each subgroup's results.
constexpr int64_t flagBytes = 16;

namespace {

class Combiner {
public:
  Combiner(KernelOp kernel, ArrayRef<Total> totals, const Scratch &scratch)
      : kernel(kernel), emit(kernel.getLoc(), kernel.front().getTerminator()),
        totals(totals), scratch(scratch),
        thread(emitPlaceInBlock(emit, kernel)),
        size(getBlockThreads(kernel) ? emit.index(getBlockThreads(kernel))
                                     : emitBlockSize(emit)),
        board(makeBoard()) {}

  void run(MutableArrayRef<Tables> tables);

private:
  Value makeBoard();
  Value viewBoard(int64_t offset, ArrayRef<int64_t> shape, Type element) {
    return memref::ViewOp::create(emit, getWorkgroupType(shape, element), board,
                                  emit.index(offset), ValueRange());
  }
  void reduceBlock(const Reduction &reduction, Values values,
                   function_ref<void(ValueRange)> use);

  KernelOp kernel;
  Emitter emit;
  ArrayRef<Total> totals;
  const Scratch &scratch;
  Value thread, size, board;
};

} // namespace

/// The workgroup memory that the reductions use in turn. If the kernel has left
/// too little, it is the kernel's, which is done with it.
Value Combiner::makeBoard() {
  int64_t bytes = flagBytes;
  for (const Total &total : totals) {
    int64_t own = flagBytes;
    for (Type element : total.reduction.getElementTypes())
      own += maxGroups * getElementBytes(element);
    bytes = std::max(bytes, own);
  }
  if (countWorkgroupBytes(kernel) + bytes > maxWorkgroupBytes) {
    for (Value buffer : kernel.getWorkgroupBuffers()) {
      if (getBufferBytes(cast<MemRefType>(buffer.getType())) < bytes)
        continue;
      gpu::BarrierOp::create(emit);
      return RecycleOp::create(emit, getWorkgroupType(bytes, emit.getI8Type()),
                               buffer);
    }
  }
  return addWorkgroupBuffer(kernel, bytes, emit.getI8Type(), "totals");
}

/// Calls `use` with the block's result, in its first thread.
void Combiner::reduceBlock(const Reduction &reduction, Values values,
                           function_ref<void(ValueRange)> use) {
  values = foldSubgroup(emit, reduction, values, hasWholeSubgroups(kernel));
  Values shared;
  int64_t offset = flagBytes;
  for (Type element : reduction.getElementTypes()) {
    shared.push_back(viewBoard(offset, maxGroups, element));
    offset += maxGroups * getElementBytes(element);
  }
  emit.ifThen(emit.eq(emit.rem(thread, shuffleLanes), 0), [&] {
    storeAll(emit, values, shared, emit.div(thread, shuffleLanes));
  });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.eq(thread, 0), [&] {
    Value groups = emit.min(emit.ceilDiv(size, shuffleLanes), maxGroups);
    auto loop = scf::ForOp::create(
        emit, emit.index(1), groups, emit.index(1), values,
        [&](OpBuilder &builder, Location loc, Value group, ValueRange held) {
          Emitter inner(loc, builder);
          scf::YieldOp::create(
              inner, reduction.emitCombine(inner, held,
                                           loadAll(inner, shared, group)));
        });
    use(loop.getResults());
  });
  gpu::BarrierOp::create(emit);
}

void Combiner::run(MutableArrayRef<Tables> tables) {
  Value numBlocks = emitVolume<gpu::GridDimOp>(emit),
        block = emitFlatId<gpu::BlockIdOp, gpu::GridDimOp>(emit);
  if (!tables.empty()) {
    gpu::BarrierOp::create(emit);
    for (Tables &each : tables)
      each.handIn(emit);
    gpu::BarrierOp::create(emit);
  }
  for (const Total &total : totals) {
    Values sizes = emit.dims(total.sums[0]),
           partials = scratch.getPartials(emit, total.reduction);
    emit.loopNest(sizes, [&](ValueRange at) {
      reduceBlock(total.reduction, loadAll(emit, total.sums, at),
                  [&](ValueRange results) {
                    storeAll(emit, results, partials,
                             {block, toKey(emit, at, sizes)});
                  });
    });
  }

  Value isLast = viewBoard(0, {}, emit.getI1Type());
  emit.ifThen(emit.eq(thread, 0), [&] {
    emit.store(FinishBlockOp::create(emit, numBlocks, Value()), isLast);
  });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.load(isLast), [&] {
    for (Tables &each : tables)
      each.finish(emit);
    for (const Total &total : totals) {
      const Reduction &reduction = total.reduction;
      Values sizes = emit.dims(total.sums[0]),
             partials = scratch.getPartials(emit, reduction), targets;
      for (Value region : reduction.getRegions())
        targets.push_back(BufferOp::create(emit, region));
      emit.loopNest(sizes, [&](ValueRange at) {
        Values held = loadAll(emit, targets, at);
        Values own =
            emitFold(emit, reduction, numBlocks, thread, size, [&](Value row) {
              return loadAll(emit, partials, {row, toKey(emit, at, sizes)});
            });
        reduceBlock(reduction, own, [&](ValueRange results) {
          storeAll(emit, reduction.emitCombine(emit, held, results), targets,
                   at);
        });
      });
    }
  });
}

namespace {
struct CombineTotals : offload::impl::CombineTotalsPassBase<CombineTotals> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!contains<ContributeOp, AccumulateOp>(kernel))
      return;
    distributeByDefault(kernel);
    Operation *first = &kernel.front().front();
    // The previous kernel may still be using the scratch memory.
    if (auto waits = kernel.getOps<AwaitPreviousOp>(); !waits.empty())
      first = (*waits.begin())->getNextNode();
    Emitter start(kernel.getLoc(), first);
    Scratch scratch = Scratch::inKernel(start, kernel);
    scratch.layOut(start, emitVolume<gpu::GridDimOp>(start),
                   emitTeamBytes(start, Mapping::get(kernel)));
    std::vector<Tables> tables;
    for (const Reduction &reduction : findKeyed(kernel))
      tables.emplace_back(start, kernel, reduction, scratch);
    std::vector<Total> totals = startTotals(start, kernel);
    addContributions(kernel, totals);
    Combiner(kernel, totals, scratch).run(tables);
  }
};
} // namespace
