//===- Tables.cpp - Keyed reductions whose order must not vary ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Tables.h"

#include "Schedule/Folds.h"
#include "Schedule/Step.h"
#include "Schedule/Totals.h"

using namespace mlir;
using namespace mlir::offload;

Tables::Tables(Emitter &emit, KernelOp kernel, const Reduction &reduction,
               const Scratch &scratch)
    : reduction(reduction), thread(emitPlaceInBlock(emit, kernel)),
      block(emit.id<gpu::BlockIdOp>(0)), threads(scratch.getTableThreads()),
      firstRow(emit.mul(block, threads)),
      partials(scratch.getPartials(emit, reduction)),
      far(scratch.getTables(emit, reduction)) {
  for (Value region : reduction.getRegions())
    targets.push_back(BufferOp::create(emit, region));
  keys = countKeys(emit, targets[0]);
  int64_t room = scratch.getNearKeys();
  isNear = emit.both(emit.boolean(room), emit.le(keys, room));
  if (!isFalse(isNear))
    for (Type element : reduction.getElementTypes())
      near.push_back(addWorkgroupBuffer(
          kernel,
          {std::max<int64_t>(getConstantIntValue(keys).value_or(room), 1),
           tableThreads},
          element, "tables"));

  Values identity = reduction.emitIdentity(emit);
  choose(
      emit,
      [&] {
        emit.loop(emit.index(0), keys, 1, [&](Value key) {
          storeAll(emit, identity, near, {clampKey(emit, key), thread});
        });
      },
      [&] {
        emit.loop(emit.index(0), threads, 1, [&](Value row) {
          emit.loop(thread, keys, tableThreads, [&](Value key) {
            storeAll(emit, identity, far, {emit.add(firstRow, row), key});
          });
        });
        gpu::BarrierOp::create(emit);
      });
  replaceUpdates(kernel, reduction, [&](Emitter &here, AccumulateOp op) {
    Value key = toKey(here, op.getIndices(), here.dims(targets[0]));
    choose(
        here,
        [&] {
          combineInto(here, reduction, op.getValues(), near,
                      {clampKey(here, key), thread});
        },
        [&] {
          combineInto(here, reduction, op.getValues(), far,
                      {here.add(firstRow, thread), key});
        });
  });
}

/// It changes no valid key, but lets the schedule's bounds be proved.
Value Tables::clampKey(Emitter &emit, Value key) const {
  return arith::MinUIOp::create(emit, key, emit.sub(emit.dim(near[0], 0), 1));
}

void Tables::choose(Emitter &emit, function_ref<void()> ifNear,
                    function_ref<void()> ifFar) {
  if (isTrue(isNear))
    return ifNear();
  if (isFalse(isNear))
    return ifFar();
  emit.ifElse(isNear, ifNear, ifFar);
}

/// Each key gets a subgroup if they are few, and otherwise a thread.
void Tables::merge(Emitter &emit, Value rows, bool isLast,
                   function_ref<Values(Value, Value)> load) {
  Value areFew = emit.le(keys, tableThreads / 2),
        lanes = emit.select(areFew, emit.index(shuffleLanes), 1),
        lane = emit.rem(thread, lanes);
  Value step = emit.div(emit.index(tableThreads), lanes);
  emit.loop(emit.index(0), keys, step, [&](Value first) {
    Value key = emit.add(first, emit.div(thread, lanes)),
          exists = emit.lt(key, keys);
    // The last block works alone, so it must not wait for one load at a time.
    Values at, held;
    if (isLast) {
      at =
          fromKey(emit, emit.select(exists, key, first), emit.dims(targets[0]));
      held = loadAll(emit, targets, at);
    }
    Values own = emitFold(emit, reduction, emit.select(exists, rows, 0), lane,
                          lanes, isLast && targets.size() == 1 ? 16 : 8,
                          [&](Value row) { return load(row, key); });
    Values all = emitIf(
        emit, areFew,
        [&] { return foldSubgroup(emit, reduction, own, /*isWhole=*/true); },
        own);
    emit.ifThen(emit.both(exists, emit.eq(lane, 0)), [&] {
      if (isLast)
        storeAll(emit, reduction.emitCombine(emit, held, all), targets, at);
      else
        storeAll(emit, all, partials, {block, key});
    });
  });
}

void Tables::handIn(Emitter &emit) {
  choose(
      emit,
      [&] {
        merge(emit, emit.index(tableThreads), /*isLast=*/false,
              [&](Value row, Value key) {
                return loadAll(
                    emit, near,
                    {clampKey(emit, key), emit.both(row, tableThreads - 1)});
              });
      },
      [&] {
        merge(emit, threads, /*isLast=*/false, [&](Value row, Value key) {
          return loadAll(emit, far, {emit.add(firstRow, row), key});
        });
      });
}

void Tables::finish(Emitter &emit) {
  merge(emit, emit.id<gpu::GridDimOp>(0), /*isLast=*/true,
        [&](Value row, Value key) {
          return loadAll(emit, partials, {row, key});
        });
}
