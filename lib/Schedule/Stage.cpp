//===- Stage.cpp - A small input in workgroup memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Stage.h"

#include "Dialect/Values.h"
#include "Schedule/Distribute.h"
#include "Schedule/FastPath.h"

namespace mlir::offload {
#define GEN_PASS_DEF_STAGEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

bool offload::canStage(Value parameter) {
  auto type = dyn_cast<MemRefType>(parameter.getType());
  return type && type.getRank() == 2 &&
         llvm::all_of(parameter.getUsers(), [](Operation *user) {
           return isa<memref::LoadOp, memref::DimOp, HasLayoutOp>(user) ||
                  (isa<AssumeLayoutOp>(user) && canStage(user->getResult(0)));
         });
}

/// What earlier steps asked of the input's layout does not apply to a copy.
static void forgetLayout(Value input) {
  for (Operation *user : llvm::to_vector(input.getUsers())) {
    if (isa<AssumeLayoutOp>(user)) {
      forgetLayout(user->getResult(0));
      IRRewriter(user).replaceOp(user, input);
    } else if (isa<HasLayoutOp>(user)) {
      IRRewriter(user).replaceOp(user, Emitter(user).boolean(true));
    }
  }
}

/// Has the block copy `input` to `shared`, with its rows `pitch` apart.
static void emitCopy(Emitter &emit, KernelOp kernel, Value input, Value shared,
                     Value pitch) {
  // A thread starts this many loads before it waits for one.
  constexpr int64_t batch = 4;
  Type i32 = emit.getI32Type();
  int64_t threads = getBlockThreads(kernel);
  Value width = emit.dim(input, 1), divisor = emit.convert(pitch, i32);
  Value rows = emit.select(emit.gt(width, 0), emit.dim(input, 0), 0),
        end = emit.min(emit.mul(rows, pitch), emit.dim(shared, 0));
  scf::ForOp loop = emit.loop(
      emitPlaceInBlock(emit, kernel), end, batch * threads, [&](Value first) {
        SmallVector<std::pair<Value, Value>> loaded;
        for (int64_t k = 0; k < batch; ++k) {
          // Past the end of the input or of a row, it repeats the last element.
          Value place = emit.add(first, k * threads),
                number = emit.min(emit.convert(place, i32),
                                  emit.convert(emit.sub(end, 1), i32));
          Value at[] = {
              emit.toIndex(emit.div(number, divisor)),
              emit.toIndex(emit.min(emit.rem(number, divisor),
                                    emit.convert(emit.sub(width, 1), i32)))};
          loaded.emplace_back(place, emit.load(input, at));
        }
        for (auto &entry : loaded)
          emit.ifThen(emit.lt(entry.first, end),
                      [&] { emit.store(entry.second, shared, entry.first); });
      });
  setUnrolling(loop, 1);
  gpu::BarrierOp::create(emit);
}

static LogicalResult stage(KernelOp kernel, StageAttr step) {
  unsigned index = step.getInput();
  if (failed(requireBlind(kernel, step)) ||
      failed(requireRoom(kernel, step, 2)))
    return failure();
  if (Mapping::get(kernel).startsEarly)
    return refuse(kernel, step,
                  "the copy would not wait for the previous kernel; put "
                  "this step before #offload.early_start");
  if (index >= kernel.getParameters().size() ||
      !canStage(kernel.getArgument(index)))
    return refuse(kernel, step,
                  "parameter " + Twine(index) +
                      " is not an input of rank 2 that is only loaded from");
  Type element = getElementTypeOrSelf(kernel.getArgument(index));
  int64_t capacity = step.getBytes() / getElementBytes(element);
  if (!capacity)
    return refuse(kernel, step, "not one element fits");
  if (contains<AccumulateOp>(kernel))
    return refuse(kernel, step,
                  "a reduction's tables take its workgroup memory");
  distributeByDefault(kernel);
  if (!getBlockThreads(kernel))
    return refuse(kernel, step, "it needs blocks of one size; drop 'spread'");

  forgetLayout(kernel.getArgument(index));
  OldBody old(kernel);
  Emitter &emit = old.getEmitter();
  Value input = kernel.getArgument(index);
  SmallVector<Value> sizes = emit.dims(input);
  // An odd pitch puts the rows in different banks.
  Value pitch = emit.either(sizes[1], 1);
  Value fits = emit.both(emit.le(emit.max(sizes[0], pitch), capacity),
                         emit.le(emit.mul(sizes[0], pitch), capacity));
  scf::IfOp branch = emit.ifElse(
      fits,
      [&] {
        Value shared =
            addWorkgroupBuffer(kernel, capacity, element,
                               "copy of " + kernel.getParameterName(index));
        emitCopy(emit, kernel, input, shared, pitch);
        int64_t open = ShapedType::kDynamic;
        auto type = MemRefType::get(
            {open, open}, element,
            StridedLayoutAttr::get(emit.getContext(), 0, {open, 1}),
            cast<MemRefType>(shared.getType()).getMemorySpace());
        IRMapping mapping = old.bind();
        mapping.map(old.get().getArgument(index),
                    Value(memref::ReinterpretCastOp::create(
                        emit, type, shared, emit.getIndexAttr(0),
                        ArrayRef<OpFoldResult>{sizes[0], sizes[1]},
                        ArrayRef<OpFoldResult>{pitch, emit.getIndexAttr(1)})));
        old.emitCopy(mapping);
      },
      [&] { old.emitCopy(old.bind()); });
  // This path is rare, and its registers would be every thread's.
  removeFastPaths(branch.getElseRegion());
  return success();
}

namespace {
struct StageStep : offload::impl::StagePassBase<StageStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), stage)))
      signalPassFailure();
  }
};
} // namespace
