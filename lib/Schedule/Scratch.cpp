//===- Scratch.cpp - Where a launch keeps partial results -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Scratch.h"

#include "Dialect/Values.h"
#include "Schedule/Geometry.h"
#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;

/// What the tables of all workers may take, and stay in a cache.
constexpr int64_t cachedBytes = 32 << 20;
/// What those of a launch's only block may take.
constexpr int64_t mostBytes = 512 << 20;
constexpr int64_t nearBytes = 32 << 10;

Scratch::Scratch(Emitter &emit, KernelOp kernel, const Mapping &mapping,
                 ValueRange arguments, ValueRange threads)
    : inBlocks(mapping.blocks || seesBlock(kernel)) {
  // About how many updates the launch makes.
  auto estimateWork = [&] {
    return emit.mul(emit.mul(emit.mul(threads[0], threads[1]), threads[2]),
                    std::min<int64_t>(minSimpleThreads /
                                          std::max<int64_t>(mapping.grain, 1),
                                      32));
  };
  Value keys, bytes;
  int64_t keyBytes = 0;
  for (auto [index, parameter] : llvm::enumerate(kernel.getParameters())) {
    bool isKeyed = llvm::is_contained(mapping.tables, int32_t(index));
    if (!isKeyed &&
        llvm::none_of(parameter.getUsers(), llvm::IsaPred<ContributeOp>))
      continue;
    Entry &entry = entries[index] = {
        getBufferType(parameter.getType()).getElementType(), isKeyed,
        countKeys(emit, arguments[index]), emit.boolean(true)};
    if (!isKeyed)
      continue;
    if (!inBlocks && Reduction::of(parameter).isAtomic())
      entry.isUsed = emit.either(
          emit.le(entry.keys, maxOwnKeys),
          emit.both(emit.le(entry.keys, emit.div(estimateWork(), 8)),
                    emit.le(entry.keys, cachedBytes / 16)));
    Value own = emit.select(entry.isUsed, entry.keys, 0),
          size = emit.mul(own, getElementBytes(entry.element));
    keys = keys ? emit.max(keys, own) : emit.max(own, 1);
    bytes = bytes ? emit.add(bytes, size) : emit.max(size, 1);
    keyBytes += getElementBytes(entry.element);
  }
  if (!keys)
    return;
  if (inBlocks) {
    nearKeys = nearBytes / (keyBytes * tableThreads);
    threadsWithTables = emit.max(
        emit.min(emit.div(emit.index(mostBytes), bytes), tableThreads), 1);
    bytes = emit.mul(bytes, tableThreads);
  }
  // A table costs a visit to each key, which its updates should outweigh.
  Value worthwhile =
      inBlocks
          ? emit.div(estimateWork(),
                     emit.mul(keys, emit.select(emit.le(keys, nearKeys),
                                                emit.index(2 * tableThreads),
                                                tableThreads / 4)))
          : emit.select(emit.le(keys, maxOwnKeys), emit.index(maxCpuRanges),
                        emit.div(estimateWork(), emit.mul(keys, 4)));
  maxWorkers = emit.max(
      emit.min(worthwhile, emit.div(emit.index(cachedBytes), bytes)), 1);
}

Scratch Scratch::inKernel(Emitter &emit, KernelOp kernel) {
  Values arguments(kernel.getParameters()), threads;
  for (Value &argument : arguments)
    if (isa<RegionType>(argument.getType()))
      argument = BufferOp::create(emit, argument);
  for (unsigned axis = 0; axis < 3; ++axis)
    threads.push_back(ThreadCountOp::create(emit, axis));
  return {emit, kernel, Mapping::get(kernel), arguments, threads};
}

Value Scratch::usesPartials(const Reduction &reduction) const {
  return entries
      .at(cast<BlockArgument>(reduction.getRegions()[0]).getArgNumber())
      .isUsed;
}

Value Scratch::layOut(Emitter &emit, Value workers, Value reserved) {
  auto roundUp = [&](Value count, int64_t unit) {
    return emit.mul(emit.ceilDiv(count, unit), unit);
  };
  Value end = reserved;
  for (auto &[index, entry] : entries) {
    int64_t bytes = getElementBytes(entry.element);
    // Two of a CPU's threads must not update one cache line.
    entry.pitch = entry.isKeyed && !inBlocks
                      ? roundUp(entry.keys, llvm::divideCeilSigned(128, bytes))
                      : entry.keys;
    auto take = [&, pitch = entry.pitch](Value rows) {
      Area area = {roundUp(end, 128), rows};
      end = emit.add(area.offset, emit.mul(emit.mul(rows, pitch), bytes));
      return area;
    };
    entry.partials = take(emit.select(entry.isUsed, workers, 0));
    if (entry.isKeyed && inBlocks)
      entry.tables = take(emit.select(emit.gt(entry.keys, nearKeys),
                                      emit.mul(workers, threadsWithTables), 0));
  }
  return end;
}

Values Scratch::view(Emitter &emit, const Reduction &reduction,
                     Area Entry::*area) const {
  return llvm::map_to_vector(
      reduction.getRegions(), [&](Value region) -> Value {
        const Entry &entry =
            entries.at(cast<BlockArgument>(region).getArgNumber());
        return ScratchOp::create(
            emit,
            MemRefType::get({ShapedType::kDynamic, ShapedType::kDynamic},
                            entry.element),
            (entry.*area).offset, ValueRange{(entry.*area).rows, entry.pitch});
      });
}

Values Scratch::getPartials(Emitter &emit, const Reduction &reduction) const {
  return view(emit, reduction, &Entry::partials);
}

Values Scratch::getTables(Emitter &emit, const Reduction &reduction) const {
  return view(emit, reduction, &Entry::tables);
}
