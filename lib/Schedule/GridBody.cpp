//===- GridBody.cpp - A kernel as one thread of a grid of blocks ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/GridBody.h"

#include "ABI/ABI.h"
#include "Analysis/Tuning.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Values.h"
#include "Schedule/BlockReduction.h"
#include "Schedule/Geometry.h"
#include "Schedule/Jammer.h"
#include "Schedule/TileBody.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

/// Waits for the previous kernel, and lets the next one start. Returns a zero
/// that neither LLVM nor ptxas can foresee: both may otherwise move a read-only
/// load above the wait.
static Value waitForPredecessor(Emitter &emit,
                                const DeviceArguments &arguments) {
  Type i32 = emit.getI32Type();
  auto op = LLVM::InlineAsmOp::create(
      emit, i32, ValueRange(),
      "{ .shared .b32 any; griddepcontrol.wait; ld.volatile.shared.b32 $0, "
      "[any]; "
      "griddepcontrol.launch_dependents; }",
      "=r,~{memory}", /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  // Such a kernel has no dynamic shared memory.
  return emit.both(op.getRes(), emit.convert(arguments.sharedBytes, i32));
}

namespace {

/// Covers the launch's threads with whatever grid the host chose.
class GridLoops {
public:
  GridLoops(Emitter &emit, KernelOp kernel, const DeviceArguments &arguments,
            ThreadBody &body, Value zero)
      : emit(emit), kernel(kernel), arguments(arguments), body(body),
        tuning(Tuning::get(kernel)), zero(zero), ids(3, emit.index(0)) {}

  void emitAll() {
    findBlock();
    if (!tuning.staged)
      return emitAxis(getNumAxes(kernel) - 1);
    Value input = arguments.parameters[*tuning.staged];
    SmallVector<Value> sizes = emit.dims(input);
    // An odd pitch puts the rows in different banks.
    Value pitch = emit.either(sizes[1], 1);
    Type element = getElementTypeOrSelf(input);
    int64_t capacity = Tuning::stagedBytes / getElementBytes(element);
    Value fits = emit.both(emit.le(emit.max(sizes[0], pitch), capacity),
                           emit.le(emit.mul(sizes[0], pitch), capacity));
    // The copy must not start before the previous kernel has ended.
    branch(
        emit.both(fits, emit.eq(zero, 0)),
        [&] {
          stage(input, allocateWorkgroup(emit, capacity, element), sizes,
                pitch);
          emitAxis(getNumAxes(kernel) - 1);
        },
        [&] {
          body.substitute(*tuning.staged, input);
          tuning.jams = false;
          emitAxis(getNumAxes(kernel) - 1);
        });
  }

private:
  void branch(Value condition, function_ref<void()> yes,
              function_ref<void()> no) {
    auto op = scf::IfOp::create(emit, condition, /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPoint(op.thenYield());
    yes();
    emit.setInsertionPoint(op.elseYield());
    no();
  }

  void stage(Value input, Value shared, ValueRange sizes, Value pitch) {
    auto type = cast<MemRefType>(shared.getType());
    int64_t open = ShapedType::kDynamic;
    Value copy = makeMemRef(
        emit,
        MemRefType::get({open, open}, type.getElementType(),
                        StridedLayoutAttr::get(emit.getContext(), 0, {open, 1}),
                        type.getMemorySpace()),
        getAddress(emit, shared), sizes, {pitch, emit.index(1)});
    Type i32 = emit.getI32Type();
    Value width = emit.convert(sizes[1], i32);
    emit.loop(emit.convert(emitThreadNumber(emit), i32),
              emit.convert(emit.mul(sizes[0], sizes[1]), i32), blockSize,
              [&](Value i) {
                Value at[] = {emit.toIndex(emit.div(i, width)),
                              emit.toIndex(emit.rem(i, width))};
                emit.store(emit.load(input, at), copy, at);
              });
    gpu::BarrierOp::create(emit);
    body.substitute(*tuning.staged, copy);
  }

  Value getWidth(unsigned axis) {
    return getNumAxes(kernel) == 1 && !spreads(kernel)
               ? emit.index(blockSize)
               : emit.id<gpu::BlockDimOp>(axis);
  }
  int64_t getItems(unsigned axis) const {
    return axis == tuning.axis ? tuning.items : axis == 0 ? tuning.columns : 1;
  }

  /// Undoes the host's folding of a grid that is too tall or too deep.
  void findBlock() {
    unsigned axes = getNumAxes(kernel);
    Value folded = emit.boolean(false);
    for (unsigned axis = 0; axis < axes; ++axis) {
      blockIds.push_back(emit.id<gpu::BlockIdOp>(axis));
      if (axis > 0)
        folded = emit.either(
            folded, emit.eq(emit.id<gpu::GridDimOp>(axis), abi::maxGridYZ));
    }
    if (axes == 1 || limitsBlocks(kernel))
      return;
    auto op =
        scf::IfOp::create(emit, ValueRange(blockIds).getTypes(), folded, true);
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(op.elseBlock());
    scf::YieldOp::create(emit, blockIds);
    emit.setInsertionPointToEnd(op.thenBlock());
    Type i32 = emit.getI32Type();
    Value rest = emit.convert(blockIds[0], i32);
    for (unsigned axis = 0; axis < axes; ++axis) {
      // The width is a power of two, which spares a division of 64 bits.
      Value span = emit.mul(getWidth(axis), getItems(axis));
      Value count = arith::ShRUIOp::create(
          emit, emit.add(arguments.threads[axis], emit.sub(span, 1)),
          emit.toIndex(math::CountTrailingZerosOp::create(
              emit, emit.convert(span, i32))));
      count =
          emit.convert(axis ? emit.ceilDiv(count, abi::maxGridYZ) : count, i32);
      Value digit = emit.toIndex(emit.rem(rest, count));
      rest = emit.div(rest, count);
      blockIds[axis] =
          axis ? emit.add(blockIds[axis], emit.mul(digit, abi::maxGridYZ))
               : digit;
    }
    scf::YieldOp::create(emit, blockIds);
    blockIds = op.getResults();
  }

  void emitAxis(unsigned axis) {
    if (tuning.columns > 1 && axis == 1)
      return emitTiles(
          emit, body, arguments.threads,
          {emit.add(blockIds[0], emit.convert(zero, emit.getIndexType(),
                                              /*isSigned=*/false)),
           emit.add(blockIds[1], emit.convert(zero, emit.getIndexType(),
                                              /*isSigned=*/false)),
           ids[2]});
    auto inner = [&](Value id) {
      ids[axis] = id;
      axis == 0 ? emitItems() : emitAxis(axis - 1);
    };
    Value width = getWidth(axis), thread = emit.id<gpu::ThreadIdOp>(axis);
    if (axis == 0)
      thread = emit.add(
          thread, emit.convert(zero, emit.getIndexType(), /*isSigned=*/false));
    Value first = emit.mul(emit.add(emit.mul(blockIds[axis], width), thread),
                           getItems(axis));
    Value end = arguments.threads[axis];
    if (!limitsBlocks(kernel))
      return emit.ifThen(emit.lt(first, end), [&] { inner(first); });
    Value step = emit.mul(emit.mul(emit.id<gpu::GridDimOp>(axis), width),
                          getItems(axis));
    if (tuning.rounds > 1)
      first = emitRounds(first, end, step);
    scf::ForOp loop = emit.loop(first, end, step, inner);
    if (tuning.rounds > 1)
      setUnrolling(loop, 1);
  }

  /// Runs several rounds of a thread's loop at once while they are whole, to
  /// keep more loads in flight. Returns where the other rounds start.
  Value emitRounds(Value first, Value end, Value step) {
    int64_t rounds = tuning.rounds;
    Value limit =
        emit.sub(end, emit.add(emit.mul(step, rounds - 1), tuning.items - 1));
    auto loop = scf::ForOp::create(
        emit, first, emit.select(emitAllAligned(false), limit, first),
        emit.mul(step, rounds), first);
    setUnrolling(loop, 1);
    OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointToEnd(loop.getBody());
    emitAllAligned(true);
    SmallVector<Value> starts;
    for (int64_t round = 0; round < rounds; ++round)
      starts.push_back(emit.add(loop.getInductionVar(), emit.mul(step, round)));
    emitJammed(emit, body, ids, 0, tuning.items, starts);
    scf::YieldOp::create(emit,
                         emit.add(loop.getInductionVar(), loop.getStep()));
    return loop.getResult(0);
  }

  /// Whether the ids, and the buffers' strides, fit in 31 bits. A product of
  /// two such numbers is one instruction.
  Value emitNarrow() {
    if (getNumAxes(kernel) == 1)
      return emit.boolean(true);
    Value all = emit.index(0);
    for (Value count : arguments.threads.take_front(getNumAxes(kernel)))
      all = emit.either(all, count);
    for (Value buffer : arguments.parameters)
      if (auto type = dyn_cast<MemRefType>(buffer.getType()))
        for (int64_t dim = 0; dim + 1 < type.getRank(); ++dim)
          all = emit.either(all, emit.stride(buffer, dim));
    return arith::CmpIOp::create(emit, arith::CmpIPredicate::ult, all,
                                 emit.index(int64_t(1) << 31));
  }

  /// Shows LLVM what `emitNarrow` found.
  void narrow(SmallVectorImpl<Value> &own) {
    if (getNumAxes(kernel) == 1)
      return;
    auto cut = [&](Value value) { return emit.both(value, INT32_MAX); };
    for (Value &id : own)
      id = cut(id);
    for (auto [index, buffer] : llvm::enumerate(arguments.parameters)) {
      auto type = dyn_cast<MemRefType>(buffer.getType());
      if (!type || type.getRank() < 2 || index == tuning.staged)
        continue;
      SmallVector<Value> strides;
      for (int64_t dim = 0; dim < type.getRank(); ++dim)
        strides.push_back(dim + 1 < type.getRank()
                              ? cut(emit.stride(buffer, dim))
                              : emit.stride(buffer, dim));
      body.substitute(index, makeMemRef(emit, type, getAddress(emit, buffer),
                                        emit.dims(buffer), strides));
    }
  }

  /// Whether the buffer's rows start at multiples of 16 bytes. If `assume`,
  /// tells LLVM so instead.
  Value emitAligned(Value buffer, bool assume) {
    auto type = cast<MemRefType>(buffer.getType());
    constexpr int64_t bytes = 16;
    int64_t elements =
        bytes / std::gcd(bytes, getElementBytes(type.getElementType()));
    Value address = getAddress(emit, buffer);
    Value bits = LLVM::PtrToIntOp::create(emit, emit.getI64Type(), address);
    Value aligned = emit.eq(emit.both(bits, bytes - 1), 0);
    if (assume)
      LLVM::AssumeOp::create(emit, emit.boolean(true), LLVM::AssumeAlignTag(),
                             address, emit.constant(emit.getI64Type(), bytes));
    for (int64_t dim = 0; dim + 1 < type.getRank(); ++dim) {
      Value even =
          emit.eq(emit.both(emit.stride(buffer, dim), elements - 1), 0);
      if (assume)
        LLVM::AssumeOp::create(emit, even);
      aligned = emit.both(aligned, even);
    }
    return aligned;
  }

  Value emitAllAligned(bool assume) {
    Value aligned = emit.boolean(true);
    for (unsigned parameter : tuning.aligned)
      aligned = emit.both(aligned,
                          emitAligned(arguments.parameters[parameter], assume));
    return aligned;
  }

  void emitItems() {
    if (tuning.items == 1 && tuning.aligned.empty())
      return body.emitOne(ids);
    Value first = ids[tuning.axis], end = arguments.threads[tuning.axis];
    Value next = emit.add(first, tuning.items), whole = emit.le(next, end);
    auto oneByOne = [&] {
      SmallVector<Value> own = ids;
      scf::ForOp loop = emit.loop(first, emit.min(next, end), 1, [&](Value id) {
        own[tuning.axis] = id;
        body.emitOne(own);
      });
      // This path is rare, and its registers would be every thread's.
      setUnrolling(loop, 1);
    };
    if (!tuning.jams)
      return oneByOne();
    whole = emit.both(emit.both(whole, emitNarrow()), emitAllAligned(false));
    branch(
        whole,
        [&] {
          emitAllAligned(true);
          SmallVector<Value> own = ids;
          narrow(own);
          emitJammed(emit, body, own, tuning.axis, tuning.items);
          for (auto [index, value] : llvm::enumerate(arguments.parameters))
            if (index != tuning.staged)
              body.substitute(index, value);
        },
        oneByOne);
  }

  Emitter &emit;
  KernelOp kernel;
  const DeviceArguments &arguments;
  ThreadBody &body;
  Tuning tuning;
  Value zero;
  SmallVector<Value> ids, blockIds;
};

} // namespace

/// Upstream gives dynamic shared memory the size 0.
static void sizeSharedMemory(gpu::DynamicSharedMemoryOp op, Value bytes) {
  Emitter emit(op);
  emit.setInsertionPointAfter(op);
  auto sized = SliceOp::create(emit, op.getType(), op, emit.index(0), bytes,
                               ArrayRef<int32_t>{0});
  op.getResult().replaceAllUsesExcept(sized, sized);
}

void offload::emitGridBody(Emitter &emit, KernelOp kernel,
                           const DeviceArguments &arguments, bool startsEarly,
                           ShuffleStyle shuffles) {
  Value zero = startsEarly ? waitForPredecessor(emit, arguments)
                           : emit.constant(emit.getI32Type(), 0);
  ThreadBody body(emit, kernel, arguments);
  SmallVector<int64_t> stated = getStatedBlock(kernel);
  int64_t threads = !seesBlock(kernel) ? blockSize
                    : stated.empty()   ? 0
                                       : stated[0] * stated[1] * stated[2];
  if (seesBlock(kernel))
    body.emitOne();
  else
    GridLoops(emit, kernel, arguments, body, zero).emitAll();
  if (!body.totals.empty())
    emitGridReduction(emit, arguments, body, threads);
  lowerShuffles(*emit.getBlock(), threads, shuffles);

  emit.getBlock()->walk([&](Operation *op) {
    if (auto shared = dyn_cast<gpu::DynamicSharedMemoryOp>(op))
      return sizeSharedMemory(shared, arguments.sharedBytes);
    // Upstream computes this in 32 bits.
    if (auto id = dyn_cast<gpu::GlobalIdOp>(op)) {
      Emitter here(op);
      auto axis = unsigned(id.getDimension());
      id.replaceAllUsesWith(here.add(here.mul(here.id<gpu::BlockIdOp>(axis),
                                              here.id<gpu::BlockDimOp>(axis)),
                                     here.id<gpu::ThreadIdOp>(axis)));
      id.erase();
    }
  });
}
