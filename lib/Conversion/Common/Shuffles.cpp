//===- Shuffles.cpp - Shuffles that mean the same on every device ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Shuffles.h"

#include "Conversion/Common/Words.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;

static bool isNative(gpu::ShuffleOp op) {
  int64_t offset = getConstantIntValue(op.getOffset()).value_or(-1);
  return offset >= 0 && offset < shuffleLanes &&
         getConstantIntValue(op.getWidth()) == shuffleLanes;
}

/// A thread whose source is missing reads itself.
static void resolveSource(gpu::ShuffleOp op, bool isWhole,
                          bool reportsMissing) {
  Emitter emit(op);
  Value thread = emitThreadNumber(emit), lane = emit.rem(thread, shuffleLanes);
  Value source = emit.toIndex(op.getOffset());
  if (op.getMode() == gpu::ShuffleMode::XOR)
    source = arith::XOrIOp::create(emit, lane, source);
  else if (op.getMode() == gpu::ShuffleMode::UP)
    source = emit.sub(lane, source);
  else if (op.getMode() == gpu::ShuffleMode::DOWN)
    source = emit.add(lane, source);
  Value inWidth = emit.both(
      emit.ge(source, 0),
      emit.lt(source, emit.min(emit.toIndex(op.getWidth()), shuffleLanes)));
  Value count = emitBlockSize(emit);
  Value other = emit.add(emit.sub(thread, lane), source);
  Value exists = isWhole ? emit.boolean(true) : emit.lt(other, count);
  if (reportsMissing && !isWhole && op.getValid().use_empty())
    RequireOp::create(emit, emit.either(exists, emit.negate(inWidth)),
                      "thread {} shuffles from thread {}, but the block has "
                      "only {} threads [workgroup]",
                      ValueRange{thread, other, count});
  Value valid = emit.both(inWidth, exists);
  Type i32 = emit.getI32Type();
  op.getOffsetMutable().set(
      emit.convert(emit.select(valid, source, lane), i32));
  op.getWidthMutable().set(emit.constant(i32, shuffleLanes));
  op.setMode(gpu::ShuffleMode::IDX);
  op.getValid().replaceAllUsesWith(valid);
}

/// Hardware shuffles 32 bits at a time.
static void splitShuffle(gpu::ShuffleOp op) {
  Emitter emit(op);
  Type type = op.getValue().getType(), i32 = emit.getI32Type();
  if (type == i32)
    return;
  Value bits = toBits(emit, op.getValue()),
        result = emit.constant(bits.getType(), 0);
  for (int64_t at = 0; at < *getPackedBits(type); at += 32) {
    Value shift = emit.constant(bits.getType(), at);
    auto part = gpu::ShuffleOp::create(
        emit, emit.convert(emit.createOrFold<arith::ShRUIOp>(bits, shift), i32),
        op.getOffset(), op.getWidth(), op.getMode());
    result = emit.either(result, emit.createOrFold<arith::ShLIOp>(
                                     emit.convert(part.getShuffleResult(),
                                                  bits.getType(), false),
                                     shift));
    op.getValid().replaceAllUsesWith(part.getValid());
  }
  op.getShuffleResult().replaceAllUsesWith(fromBits(emit, type, result));
  op.erase();
}

void offload::lowerShuffles(Block &body, bool areWhole, ShuffleStyle style) {
  body.walk([&](gpu::ShuffleOp op) {
    if (style != ShuffleStyle::Native || !areWhole || !isNative(op))
      resolveSource(op, areWhole, style == ShuffleStyle::Checked);
    splitShuffle(op);
  });
}

Value offload::emitSourceThread(Emitter &emit, gpu::ShuffleOp op) {
  return emit.add(emit.both(emitThreadNumber(emit), -shuffleLanes),
                  emit.toIndex(op.getOffset()));
}
