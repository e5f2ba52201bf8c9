//===- MatrixEmulation.cpp - A GPU's matrix units on a CPU ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It follows PTX's description of each instruction, and takes no layout from
// the steps, so that it tests them. A copy lands as late as it may.

#include "Conversion/ToCPU/MatrixEmulation.h"

#include "Analysis/Kernels.h"
#include "Conversion/Common/Products.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Flow.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

/// More than a thread can leave pending.
constexpr int64_t maxBatches = 16;

namespace {

class Emulator {
public:
  Emulator(func::FuncOp function, KernelOp kernel,
           function_ref<void(Emitter &)> yield)
      : start(&function.front().front()), emit(start), kernel(kernel),
        yield(yield), threads(getMaxBlockThreads(kernel)) {}

  void run(Operation *op);

private:
  void emulate(CopyAheadOp op);
  void emulate(EndCopiesOp op);
  void emulate(AwaitCopiesOp op);
  Values emulate(DealOp op);
  Values emulate(MultiplyOp op);
  Values emulate(GroupMultiplyOp op);

  /// Memory that lasts as long as the thread. Equal requests share it.
  Value reserve(MemRefType type, int which = 0);
  Value reserveOwn(ArrayRef<int64_t> shape, Type element, int which = 0) {
    return reserve(MemRefType::get(shape, element), which);
  }
  void startQueue();
  Value toSum(Value factor, Type sum);
  /// Adds `depth` terms to each sum of the lane's, in blocks of 16 by 16 that
  /// lie `across` to a row.
  Values accumulate(ValueRange sums, int64_t across, int64_t depth,
                    function_ref<Value(unsigned, Value, Value)> getFactor);

  Operation *start;
  Emitter emit;
  KernelOp kernel;
  function_ref<void(Emitter &)> yield;
  int64_t threads;
  DenseMap<std::pair<Type, int>, Value> reserved;
  Value lane, subgroup;

  /// The copies that have not landed: where each goes, comes from, and its
  /// size.
  Value queue;
  /// How many copies have started and landed, and how many batches have ended.
  Value started, landed, batches;
  /// How many had started at the end of each recent batch.
  Value ends;
};

} // namespace

Value Emulator::reserve(MemRefType type, int which) {
  Value &buffer = reserved[{type, which}];
  Emitter first(start);
  if (!buffer)
    buffer = memref::AllocaOp::create(first, type);
  return buffer;
}

void Emulator::startQueue() {
  if (queue)
    return;
  // Pending copies go to different places, and threads have about equal shares.
  queue =
      reserveOwn({countWorkgroupBytes(kernel) / 2 / threads + maxBatches, 3},
                 emit.getIndexType());
  ends = reserveOwn(maxBatches, emit.getIndexType());
  Emitter first(start);
  for (auto [index, counter] :
       llvm::enumerate(std::array{&started, &landed, &batches})) {
    *counter = reserveOwn({}, emit.getIndexType(), int(index));
    first.store(first.index(0), *counter);
  }
}

void Emulator::emulate(CopyAheadOp op) {
  startQueue();
  Type i64 = emit.getI64Type();
  Value to = getAddress(emit, op.getMemref(), op.getIndices()),
        count = emit.load(started),
        bytes = emit.constant(i64, *getPackedBits(op.getValue().getType()) / 8);
  Value entry[] = {LLVM::PtrToIntOp::create(emit, i64, to),
                   LLVM::PtrToIntOp::create(
                       emit, i64, getLoadedAddress(emit, op.getValue())),
                   bytes};
  for (auto [index, word] : llvm::enumerate(entry))
    emit.store(
        emit.toIndex(word), queue,
        {emit.rem(count, emit.dim(queue, 0)), emit.index(int64_t(index))});
  emit.store(emit.add(count, 1), started);
  // Whoever reads it too early finds NaNs.
  LLVM::MemsetOp::create(emit, to, emit.constant(emit.getI8Type(), -1), bytes,
                         /*isVolatile=*/false);
}

void Emulator::emulate(EndCopiesOp) {
  startQueue();
  Value count = emit.load(batches);
  emit.store(emit.load(started), ends, emit.rem(count, maxBatches));
  emit.store(emit.add(count, 1), batches);
}

void Emulator::emulate(AwaitCopiesOp op) {
  startQueue();
  Value last = emit.sub(emit.load(batches), int64_t(op.getPending()) + 1);
  emit.ifThen(emit.ge(last, 0), [&] {
    Value first = emit.load(landed),
          end = emit.max(emit.load(ends, emit.rem(last, maxBatches)), first);
    emit.loop(first, end, 1, [&](Value number) {
      auto read = [&](int64_t field) {
        return emit.convert(
            emit.load(queue, {emit.rem(number, emit.dim(queue, 0)),
                              emit.index(field)}),
            emit.getI64Type());
      };
      Type pointer = getPointerType(emit);
      LLVM::MemcpyOp::create(
          emit, LLVM::IntToPtrOp::create(emit, pointer, read(0)),
          LLVM::IntToPtrOp::create(emit, pointer, read(1)), read(2),
          /*isVolatile=*/false);
    });
    emit.store(end, landed);
  });
}

Values Emulator::emulate(DealOp op) {
  Value rows = reserve(
            getWorkgroupType({threads, 8}, op.getType().getElementType())),
        first = emit.mul(subgroup, shuffleLanes);
  vector::StoreOp::create(emit, op.getRow(), rows,
                          {emit.add(first, lane), emit.index(0)});
  yield(emit);
  Values elements;
  for (int64_t i = 0; i < 8; ++i) {
    Value row = emit.div(lane, 4),
          column = emit.add(emit.mul(emit.rem(lane, 4), 2), i % 2);
    if (op.getTransposed())
      std::swap(row, column);
    elements.push_back(
        emit.load(rows, {emit.add(emit.add(first, i / 2 * 8), row), column}));
  }
  yield(emit);
  return {vector::FromElementsOp::create(emit, op.getType(), elements)};
}

Value Emulator::toSum(Value factor, Type sum) {
  if (factor.getType() != sum)
    return arith::ExtFOp::create(emit, sum, factor);
  if (sum.isF64())
    return factor;
  // TF32 has 13 bits fewer, and a tie rounds away from zero.
  Value rounded = fromBits(
      emit, sum, emit.both(emit.add(toBits(emit, factor), 0x1000), ~0x1FFF));
  return emit.select(
      arith::CmpFOp::create(emit, arith::CmpFPredicate::UNO, factor, factor),
      factor, rounded);
}

Values
Emulator::accumulate(ValueRange sums, int64_t across, int64_t depth,
                     function_ref<Value(unsigned, Value, Value)> getFactor) {
  auto count = int64_t(sums.size());
  Value own = reserveOwn(count, sums[0].getType());
  for (auto [index, sum] : llvm::enumerate(sums))
    emit.store(sum, own, emit.index(int64_t(index)));
  emit.loopNest({emit.index(count), emit.index(depth)}, [&](ValueRange at) {
    auto bit = [&](int64_t value) {
      return emit.rem(emit.div(at[0], value), 2);
    };
    Value block = emit.div(at[0], 8);
    Value row = emit.add(emit.mul(emit.div(block, across), 16),
                         emit.add(emit.div(lane, 4), emit.mul(bit(2), 8)));
    Value column = emit.add(
        emit.add(emit.mul(emit.rem(block, across), 16), emit.mul(bit(4), 8)),
        emit.add(emit.mul(emit.rem(lane, 4), 2), bit(1)));
    emit.store(math::FmaOp::create(emit, getFactor(0, row, at[1]),
                                   getFactor(1, column, at[1]),
                                   emit.load(own, at[0])),
               own, at[0]);
  });
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
    return emit.load(own, emit.index(index));
  });
}

Values Emulator::emulate(MultiplyOp op) {
  Type sum = op.getSums()[0].getType();
  int64_t size = cast<VectorType>(op.getRows()[0].getType()).getNumElements(),
          packed = size / 4;
  Value matrices[2];
  for (auto [side, fragments] :
       llvm::enumerate(std::array{op.getRows(), op.getColumns()})) {
    matrices[side] =
        reserve(getWorkgroupType({llvm::divideCeilSigned(threads, shuffleLanes),
                                  16 * int64_t(fragments.size()), 2 * size},
                                 sum),
                int(side));
    for (auto [number, fragment] : llvm::enumerate(fragments))
      for (int64_t i = 0; i < size; ++i) {
        // The first matrix's registers go down first, and the second's along.
        int64_t word = i / packed, lower = side ? word / 2 : word % 2,
                later = side ? word % 2 : word / 2;
        Value row =
                  emit.add(emit.div(lane, 4), 16 * int64_t(number) + 8 * lower),
              term = emit.add(emit.mul(emit.rem(lane, 4), packed),
                              size * later + i % packed);
        emit.store(toSum(vector::ExtractOp::create(emit, fragment, i), sum),
                   matrices[side], {subgroup, row, term});
      }
  }
  yield(emit);
  Values results =
      accumulate(op.getSums(), int64_t(op.getColumns().size()), 2 * size,
                 [&](unsigned side, Value row, Value term) {
                   return emit.load(matrices[side], {subgroup, row, term});
                 });
  yield(emit);
  return results;
}

Values Emulator::emulate(GroupMultiplyOp op) {
  return accumulate(
      op.getSums(), int64_t(op.getSums().size()) / 8, 64,
      [&](unsigned side, Value row, Value term) {
        if (!side)
          row = emit.add(row, emit.mul(emit.rem(subgroup, 4), 16));
        bool isTransposed =
            side ? op.getColumnsTransposed() : op.getRowsTransposed();
        Value offset =
            emit.mul(side ? op.getColumnLine() : op.getRowLine(), 64);
        offset = emit.add(
            offset, isTransposed
                        ? emit.add(emit.add(emit.mul(emit.div(row, 64), 4096),
                                            emit.mul(term, 64)),
                                   emit.rem(row, 64))
                        : emit.add(emit.mul(row, 64), term));
        // Bits 7 to 9 of an address flip its bits 4 to 6.
        offset = arith::XOrIOp::create(emit, offset,
                                       emit.both(emit.div(offset, 8), 7 * 8));
        return toSum(
            emit.load(op.getMemref(), {op.getStage(), emit.div(offset, 64),
                                       emit.rem(offset, 64)}),
            emit.getF32Type());
      });
}

void Emulator::run(Operation *op) {
  emit.setInsertionPoint(op);
  emit.setLoc(op->getLoc());
  Value thread = emitThreadNumber(emit);
  lane = emit.rem(thread, shuffleLanes);
  subgroup = emit.div(thread, shuffleLanes);
  Values results;
  llvm::TypeSwitch<Operation *>(op)
      .Case<CopyAheadOp, EndCopiesOp, AwaitCopiesOp>(
          [&](auto op) { emulate(op); })
      .Case<DealOp, MultiplyOp, GroupMultiplyOp>(
          [&](auto op) { results = emulate(op); })
      .Case([&](GroupAwaitOp op) { results = op.getSums(); });
  IRRewriter(op).replaceOp(op, results);
}

void offload::emulateMatrixUnits(func::FuncOp function, KernelOp kernel,
                                 function_ref<void(Emitter &)> yield) {
  Emulator emulator(function, kernel, yield);
  function.walk([&](Operation *op) {
    if (isa<CopyAheadOp, EndCopiesOp, AwaitCopiesOp, DealOp, MultiplyOp,
            GroupMultiplyOp, GroupAwaitOp>(op))
      emulator.run(op);
  });
}
