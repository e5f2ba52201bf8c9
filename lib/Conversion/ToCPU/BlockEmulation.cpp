//===- BlockEmulation.cpp - A GPU's blocks on a CPU -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToCPU/BlockEmulation.h"

#include "Analysis/Kernels.h"
#include "Conversion/Common/KernelBody.h"
#include "Conversion/Common/Words.h"
#include "Conversion/ToCPU/Instrument.h"
#include "Dialect/Values.h"
#include "Target/Host/Host.h"

#include "Conversion/ToCPU/BlockLoops.h"
#include "Conversion/ToCPU/MatrixEmulation.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::offload;

constexpr int64_t maxThreads = 1024;

/// A thread's flag is 0 while it can go on, and 1 once it has ended.
constexpr int64_t atBarrier = 2;

namespace {

/// The function that one thread runs. Before the device arguments, it takes:
/// where it keeps its frame, its flag, the block's memory, its
/// three thread ids and its three block ids.
class ThreadFunction {
public:
  ThreadFunction(KernelOp kernel, Operation *before, Constants &constants,
                 bool sanitize);

  func::FuncOp function;
  bool yields = false;
  /// The bytes of the block's memory before the dynamic part.
  int64_t staticBytes = 0;

private:
  void emulateShuffle(gpu::ShuffleOp op, Value exchange);
  void emulate(Operation *op, const DeviceArguments &arguments);
  void yield(Emitter &emit) {
    LLVM::CallOp::create(emit, constants.declare(yieldFunction, {}, {}),
                         ValueRange());
    yields = true;
  }

  Constants &constants;
};

} // namespace

static void dropMemorySpaces(Operation *root) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return MemRefType(MemRefType::Builder(type).setMemorySpace({}));
  });
  replacer.addReplacement([](LLVM::LLVMPointerType type) -> Type {
    return LLVM::LLVMPointerType::get(type.getContext());
  });
  replacer.addReplacement([&](LLVM::LLVMStructType type) -> Type {
    // The program's own hold no pointers, and may have names.
    if (getPackedBits(type))
      return type;
    return LLVM::LLVMStructType::getLiteral(
        type.getContext(), llvm::map_to_vector(type.getBody(), [&](Type t) {
          return replacer.replace(t);
        }));
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// A launch may give a GPU's block, which is smaller than the stated one.
static SmallVector<Value> emitExtents(Emitter &emit, KernelOp kernel,
                                      ValueRange launched) {
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  DenseI64ArrayAttr stated = blocks ? blocks.getBlock() : kernel.getBlockAttr();
  SmallVector<Value> extents = launched;
  for (int64_t axis = 0; stated && axis < 3; ++axis)
    extents[axis] = emit.index(axis < stated.size() ? stated[axis] : 1);
  return extents;
}

ThreadFunction::ThreadFunction(KernelOp kernel, Operation *before,
                               Constants &constants, bool sanitize)
    : constants(constants) {
  Emitter emit(before);
  emit.setLoc(kernel.getLoc());
  SmallVector<Type> types(3, getPointerType(emit));
  types.append(6, emit.getIndexType());
  llvm::append_range(types, DeviceArguments::getTypes(kernel));
  function = func::FuncOp::create(emit, "thread_" + getSymbolName(kernel),
                                  emit.getFunctionType(types, {}));
  function.setPrivate();
  emit.setInsertionPointToEnd(function.addEntryBlock());
  DeviceArguments arguments(kernel, function.getArguments());
  SmallVector<Value> extents = emitExtents(emit, kernel, arguments.block);
  arguments.block = extents;
  for (auto [value, parameter] :
       llvm::zip(arguments.parameters, kernel.getParameters()))
    value.setLoc(parameter.getLoc());
  Value exchange = memref::AllocaOp::create(
      emit, getWorkgroupType(maxThreads, emit.getI32Type()));
  emitBlockThread(emit, kernel, arguments,
                  sanitize ? ShuffleStyle::Checked : ShuffleStyle::ByIndex);
  func::ReturnOp::create(emit);
  if (sanitize)
    instrumentThread(function, kernel, arguments, constants);
  function.walk([&](gpu::ShuffleOp op) { emulateShuffle(op, exchange); });
  emulateMatrixUnits(function, kernel, [&](Emitter &emit) { yield(emit); });

  SmallVector<Operation *> dynamic;
  function.walk([&](Operation *op) {
    if (isa<gpu::DynamicSharedMemoryOp>(op))
      dynamic.push_back(op);
    else
      emulate(op, arguments);
  });
  for (Operation *op : dynamic)
    emulate(op, arguments);
  dropMemorySpaces(function);
}

void ThreadFunction::emulateShuffle(gpu::ShuffleOp op, Value exchange) {
  Emitter emit(op);
  emit.store(op.getValue(), exchange, emitThreadNumber(emit));
  yield(emit);
  op.getShuffleResult().replaceAllUsesWith(
      emit.load(exchange, emitSourceThread(emit, op)));
  yield(emit);
  op.erase();
}

void ThreadFunction::emulate(Operation *op, const DeviceArguments &arguments) {
  Emitter emit(op);
  ValueRange ids = function.getArguments().slice(3, 6);
  Value memory = function.getArgument(2), value;
  auto axis = [](auto id) { return unsigned(id.getDimension()); };
  auto shared = [&](ValueRange sizes) {
    return makeMemRef(emit, cast<MemRefType>(op->getResult(0).getType()),
                      advance(emit, memory, staticBytes), sizes);
  };
  if (auto id = dyn_cast<gpu::ThreadIdOp>(op)) {
    value = ids[axis(id)];
  } else if (auto id = dyn_cast<gpu::BlockIdOp>(op)) {
    value = ids[3 + axis(id)];
  } else if (auto size = dyn_cast<gpu::BlockDimOp>(op)) {
    value = arguments.block[axis(size)];
  } else if (auto size = dyn_cast<gpu::GridDimOp>(op)) {
    value = arguments.grid[axis(size)];
  } else if (isa<gpu::LaneIdOp>(op)) {
    Value row = emit.add(emit.mul(ids[2], arguments.block[1]), ids[1]);
    value = emit.rem(emit.add(emit.mul(row, arguments.block[0]), ids[0]),
                     shuffleLanes);
  } else if (isa<gpu::DynamicSharedMemoryOp>(op)) {
    value = shared(arguments.sharedBytes);
  } else if (auto alloca = dyn_cast<memref::AllocaOp>(op);
             alloca && alloca.getType().getMemorySpace()) {
    if (!alloca.use_empty()) {
      value = shared(emit.dims(alloca));
      staticBytes += int64_t(
          llvm::alignTo(alloca.getType().getNumElements() *
                            getElementBytes(alloca.getType().getElementType()),
                        64));
    }
  } else if (isa<gpu::BarrierOp>(op)) {
    LLVM::StoreOp::create(emit, emit.constant(emit.getI8Type(), atBarrier),
                          function.getArgument(1));
    yield(emit);
  } else {
    return;
  }
  if (value)
    op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

static Value allocateBytes(Emitter &emit, Value bytes) {
  return LLVM::AllocaOp::create(emit, getPointerType(emit), emit.getI8Type(),
                                emit.convert(bytes, emit.getI64Type()),
                                /*alignment=*/64);
}

static SmallVector<Value> emitBlockIds(Emitter &emit, Value block,
                                       ValueRange grid) {
  Value row = emit.div(block, grid[0]);
  return {emit.rem(block, grid[0]), emit.rem(row, grid[1]),
          emit.div(row, grid[1])};
}

/// Without coroutines, LLVM can unroll and vectorise across a block's threads.
static void emitPlainBlocks(Emitter &emit, KernelOp kernel,
                            const DeviceArguments &arguments, Value first,
                            Value end) {
  SmallVector<Value> extents = emitExtents(emit, kernel, arguments.block), ids;
  scf::ForOp loop = emit.loop(first, end, 1, [&](Value) {});
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToStart(loop.getBody());
  emitBlockThread(emit, kernel, arguments, ShuffleStyle::ByIndex);
  loopBetweenBarriers(*loop.getBody(), extents, getMaxBlockThreads(kernel),
                      loop);
  emit.setInsertionPointToStart(loop.getBody());
  ids = emitBlockIds(emit, loop.getInductionVar(), arguments.grid);
  loop.walk([&](Operation *op) {
    if (auto id = dyn_cast<gpu::BlockIdOp>(op))
      IRRewriter(op).replaceOp(op, ids[unsigned(id.getDimension())]);
    else if (auto size = dyn_cast<gpu::BlockDimOp>(op))
      IRRewriter(op).replaceOp(op, extents[unsigned(size.getDimension())]);
    else if (auto size = dyn_cast<gpu::GridDimOp>(op))
      IRRewriter(op).replaceOp(op,
                               arguments.grid[unsigned(size.getDimension())]);
  });
  dropMemorySpaces(loop->getParentOp());
}

void offload::emitBlockLoop(Emitter &emit, KernelOp kernel,
                            const DeviceArguments &arguments, Value first,
                            Value end, Constants &constants, bool sanitize) {
  if (!sanitize && canLoopBetweenBarriers(kernel))
    return emitPlainBlocks(emit, kernel, arguments, first, end);
  ThreadFunction thread(kernel, emit.getBlock()->getParentOp(), constants,
                        sanitize);
  Type pointer = getPointerType(emit), i8 = emit.getI8Type();
  Value memoryBytes = emit.add(arguments.sharedBytes, thread.staticBytes);
  Value memory = allocateBytes(emit, memoryBytes);
  Value frames = allocateBytes(emit, emit.index(8 * maxThreads));
  Value ended = allocateBytes(emit, emit.index(maxThreads));
  SmallVector<Value> extents = emitExtents(emit, kernel, arguments.block);
  Value size = emit.mul(emit.mul(extents[0], extents[1]), extents[2]);
  auto frameOf = [&](Value number) {
    return advance(emit, frames, emit.mul(number, 8));
  };
  auto forEachThread = [&](function_ref<void(Value)> body) {
    emit.loop(emit.index(0), size, 1, body);
  };
  Hooks hooks(emit, sanitize ? arguments.state : Value(), constants);
  if (thread.yields)
    forEachThread([&](Value number) {
      LLVM::StoreOp::create(emit, LLVM::ZeroOp::create(emit, pointer),
                            frameOf(number));
    });

  emit.loop(first, end, 1, [&](Value block) {
    SmallVector<Value> blockIds = emitBlockIds(emit, block, arguments.grid);
    hooks.beginBlock(block, memory, memoryBytes);
    emit.loopNest({extents[2], extents[1], extents[0]}, [&](ValueRange at) {
      Value number = emit.add(
          emit.mul(emit.add(emit.mul(at[0], extents[1]), at[1]), extents[0]),
          at[2]);
      Value flag = advance(emit, ended, number);
      if (thread.yields)
        LLVM::StoreOp::create(emit, emit.constant(i8, 0), flag);
      SmallVector<Value> operands = {frameOf(number), flag,  memory,
                                     at[2],           at[1], at[0]};
      llvm::append_range(operands, blockIds);
      llvm::append_range(operands, arguments.all);
      hooks.switchTo(number);
      func::CallOp::create(emit, thread.function, operands);
    });
    if (!thread.yields)
      return;

    // Each round takes threads to their next barrier or shuffle. A barrier
    // opens once no thread is at a shuffle.
    Value running =
        memref::AllocaOp::create(emit, MemRefType::get({}, emit.getI1Type()));
    Value resumed = memref::AllocaOp::create(emit, MemRefType::get({}, i8));
    auto rounds = scf::WhileOp::create(emit, TypeRange(), ValueRange());
    OpBuilder::InsertionGuard guard(emit);
    emit.createBlock(&rounds.getAfter());
    scf::YieldOp::create(emit);
    emit.createBlock(&rounds.getBefore());
    hooks.endRound();
    emit.store(emit.boolean(false), running);
    auto getFlag = [&](Value number) -> Value {
      return LLVM::LoadOp::create(emit, i8, advance(emit, ended, number));
    };
    emit.store(emit.constant(i8, atBarrier), resumed);
    forEachThread([&](Value number) {
      emit.store(emit.select(emit.eq(getFlag(number), 0), emit.constant(i8, 0),
                             emit.load(resumed)),
                 resumed);
    });
    forEachThread([&](Value number) {
      emit.ifThen(emit.eq(getFlag(number), emit.load(resumed)), [&] {
        emit.store(emit.boolean(true), running);
        LLVM::StoreOp::create(emit, emit.constant(i8, 0),
                              advance(emit, ended, number));
        hooks.switchTo(number);
        LLVM::CoroResumeOp::create(
            emit, LLVM::LoadOp::create(emit, pointer, frameOf(number)));
      });
    });
    scf::ConditionOp::create(emit, emit.load(running), ValueRange());
  });

  if (thread.yields)
    forEachThread([&](Value number) {
      LLVM::CallOp::create(
          emit, constants.declare("free", {}, pointer),
          ValueRange{LLVM::LoadOp::create(emit, pointer, frameOf(number))});
    });
}
