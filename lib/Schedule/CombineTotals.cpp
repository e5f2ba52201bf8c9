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

/// More would not fit in a thread's registers.
constexpr int64_t maxBytesTogether = 64;

namespace {

/// Elements of totals that a block combines at once, so that they share their
/// waits for barriers and for memory.
struct Batch {
  void add(const Total &total, ValueRange at) {
    elements.emplace_back(&total, at);
    reductions.push_back(total.reduction);
  }
  Values gather(function_ref<Values(const Total &, ValueRange)> get) const {
    Values all;
    for (const auto &[total, at] : elements)
      llvm::append_range(all, get(*total, at));
    return all;
  }
  void scatter(ValueRange all,
               function_ref<void(const Total &, ValueRange at, ValueRange own)>
                   put) const {
    for (const auto &[total, at] : elements) {
      put(*total, at, all.take_front(total->sums.size()));
      all = all.drop_front(total->sums.size());
    }
  }

  std::vector<std::pair<const Total *, Values>> elements;
  std::vector<Reduction> reductions;
};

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
  void forEachBatch(function_ref<void(const Batch &)> body);
  void reduceBlock(const Batch &batch, Values values,
                   function_ref<void(ValueRange)> use);

  KernelOp kernel;
  Emitter emit;
  ArrayRef<Total> totals;
  const Scratch &scratch;
  /// Whether all the elements of all the totals are one batch.
  bool areTogether = false;
  Value thread, size, board;
};

} // namespace

/// The workgroup memory that the reductions use in turn. If the kernel has left
/// too little, it is the kernel's, which is done with it.
Value Combiner::makeBoard() {
  int64_t widest = 0, all = 0;
  for (const Total &total : totals) {
    int64_t own = 0;
    for (Type element : total.reduction.getElementTypes())
      own += getElementBytes(element);
    widest = std::max(widest, own);
    all += own * total.reduction.getType().getBuffer().getNumElements();
  }
  areTogether = all && all <= maxBytesTogether &&
                countWorkgroupBytes(kernel) + flagBytes + maxGroups * all <=
                    maxWorkgroupBytes;
  int64_t bytes = flagBytes + maxGroups * (areTogether ? all : widest);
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

void Combiner::forEachBatch(function_ref<void(const Batch &)> body) {
  Batch all;
  for (const Total &total : totals) {
    Values sizes = emit.dims(total.sums[0]);
    if (!areTogether) {
      emit.loopNest(sizes, [&](ValueRange at) {
        Batch one;
        one.add(total, at);
        body(one);
      });
      continue;
    }
    MemRefType type = total.reduction.getType().getBuffer();
    for (int64_t key = 0; key < type.getNumElements(); ++key)
      all.add(total, fromKey(emit, emit.index(key), sizes));
  }
  if (areTogether)
    body(all);
}

/// Calls `use` with the block's results, in its first thread.
void Combiner::reduceBlock(const Batch &batch, Values values,
                           function_ref<void(ValueRange)> use) {
  values =
      foldSubgroup(emit, batch.reductions, values, hasWholeSubgroups(kernel));
  Values shared;
  int64_t offset = flagBytes;
  for (Type element : ValueRange(values).getTypes()) {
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
          scf::YieldOp::create(inner,
                               combineEach(inner, batch.reductions, held,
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
  auto getPlace = [&](const Total &total, Value row, ValueRange at) {
    return Values{row, toKey(emit, at, emit.dims(total.sums[0]))};
  };
  forEachBatch([&](const Batch &batch) {
    Values own = batch.gather([&](const Total &total, ValueRange at) {
      return loadAll(emit, total.sums, at);
    });
    reduceBlock(batch, own, [&](ValueRange results) {
      batch.scatter(
          results, [&](const Total &total, ValueRange at, ValueRange sums) {
            storeAll(emit, sums, scratch.getPartials(emit, total.reduction),
                     getPlace(total, block, at));
          });
    });
  });

  Value isLast = viewBoard(0, {}, emit.getI1Type());
  emit.ifThen(emit.eq(thread, 0), [&] {
    emit.store(FinishBlockOp::create(emit, numBlocks, Value()), isLast);
  });
  gpu::BarrierOp::create(emit);
  emit.ifThen(emit.load(isLast), [&] {
    for (Tables &each : tables)
      each.finish(emit);
    auto getTargets = [&](const Total &total) {
      Values targets;
      for (Value region : total.reduction.getRegions())
        targets.push_back(BufferOp::create(emit, region));
      return targets;
    };
    forEachBatch([&](const Batch &batch) {
      Values held = batch.gather([&](const Total &total, ValueRange at) {
        return loadAll(emit, getTargets(total), at);
      });
      Values own = emitFold(
          emit, batch.reductions, numBlocks, thread, size,
          std::clamp<int64_t>(18 / int64_t(held.size()), 2, 8), [&](Value row) {
            return batch.gather([&](const Total &total, ValueRange at) {
              return loadAll(emit, scratch.getPartials(emit, total.reduction),
                             getPlace(total, row, at));
            });
          });
      reduceBlock(batch, own, [&](ValueRange results) {
        batch.scatter(combineEach(emit, batch.reductions, held, results),
                      [&](const Total &total, ValueRange at, ValueRange sums) {
                        storeAll(emit, sums, getTargets(total), at);
                      });
      });
    });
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
