//===- OffloadToCPU.cpp - Kernels as loops on OpenMP threads --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Conversion/Common/KernelBody.h"
#include "Conversion/Common/Words.h"
#include "Conversion/ToCPU/BlockEmulation.h"
#include "Conversion/ToCPU/Partials.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Divisions.h"
#include "Schedule/Geometry.h"
#include "Schedule/Schedule.h"
#include "Schedule/Scratch.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOCPUPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static Value multiply(Emitter &emit, ValueRange extents) {
  return emit.mul(emit.mul(extents[0], extents[1]), extents[2]);
}

/// Runs the threads numbered from `first` to `end`, with x as the inner loop.
static void emitThreadLoop(Emitter &emit, KernelOp kernel,
                           const DeviceArguments &arguments, ValueRange counts,
                           Value first, Value end) {
  Value zero = emit.index(0), width = counts[0];
  auto emitRow = [&](Value from, Value to, Value y, Value z) {
    emit.loop(from, to, 1,
              [&](Value x) { emitThread(emit, kernel, arguments, {x, y, z}); });
  };
  if (getNumAxes(kernel) == 1)
    return emitRow(first, end, zero, zero);
  emit.loop(emit.div(first, width), emit.ceilDiv(end, width), 1,
            [&](Value row) {
              bool flat = getNumAxes(kernel) == 2;
              Value start = emit.mul(row, width);
              emitRow(emit.max(emit.sub(first, start), 0),
                      emit.min(emit.sub(end, start), width),
                      flat ? row : emit.rem(row, counts[1]),
                      flat ? zero : emit.div(row, counts[1]));
            });
}

/// The extents of what the ranges share out: blocks, or else threads.
static SmallVector<Value> emitUnits(Emitter &emit, KernelOp kernel,
                                    const DeviceArguments &arguments) {
  if (hasBlocks(kernel))
    return arguments.grid;
  return emitThreadCounts(emit, Mapping::get(kernel), arguments.threads);
}

static void emitWorkSharedLoop(Emitter &emit, Value count,
                               function_ref<void(Value)> body) {
  OpBuilder::InsertionGuard guard(emit);
  Type i64 = emit.getI64Type();
  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {emit.constant(i64, 0)};
  bounds.loopUpperBounds = {emit.convert(count, i64)};
  bounds.loopSteps = {emit.constant(i64, 1)};
  emit.createBlock(&omp::ParallelOp::create(emit).getRegion());
  auto shared = omp::WsloopOp::create(emit);
  shared.setNowait(true);
  omp::TerminatorOp::create(emit);
  emit.createBlock(&shared.getRegion());
  Block *block =
      emit.createBlock(&omp::LoopNestOp::create(emit, bounds).getRegion(), {},
                       i64, emit.getLoc());
  body(emit.toIndex(block->getArgument(0)));
  omp::YieldOp::create(emit, ValueRange());
}

/// Gives each thread a run of ranges, which it takes backwards in every other
/// launch. It then starts on what its cache still holds, not on what it lost.
static void emitZigzag(Emitter &emit, Value count, Constants &constants,
                       LLVM::GlobalOp turn, function_ref<void(Value)> body) {
  Type i32 = emit.getI32Type();
  Value backwards =
      emit.eq(LLVM::AtomicRMWOp::create(
                  emit, LLVM::AtomicBinOp::_xor, addressOf(emit, turn),
                  emit.constant(i32, 1), LLVM::AtomicOrdering::monotonic),
              1);
  Value threads =
      LLVM::CallOp::create(
          emit, constants.declare("omp_get_max_threads", i32, {}), ValueRange())
          .getResult();
  Value runs = emit.min(emit.toIndex(threads), count);
  emitWorkSharedLoop(emit, runs, [&](Value run) {
    Value first = emit.div(emit.mul(run, count), runs),
          end = emit.div(emit.mul(emit.add(run, 1), count), runs);
    emit.loop(first, end, 1, [&](Value range) {
      body(emit.select(backwards,
                       emit.sub(emit.add(first, end), emit.add(range, 1)),
                       range));
    });
  });
}

/// Hands the ranges to the runtime's threads, through a task that takes the
/// worker's other arguments as words.
static void emitTeamCall(Emitter &emit, func::FuncOp worker, Value team,
                         ValueRange arguments, bool zigzags) {
  Type pointer = getPointerType(emit), i64 = emit.getI64Type();
  Emitter inner(worker);
  auto task = func::FuncOp::create(
      inner, ("task_" + worker.getName()).str(),
      inner.getFunctionType({pointer, inner.getIndexType()}, {}));
  task.setPrivate();
  inner.setInsertionPointToEnd(task.addEntryBlock());

  SmallVector<Value> words, operands = {task.getArgument(1)};
  for (Value argument : arguments) {
    size_t first = words.size();
    pack(emit, argument, words);
    SmallVector<Value> loaded;
    for (size_t i = first; i < words.size(); ++i)
      loaded.push_back(LLVM::LoadOp::create(
          inner, words[i].getType(),
          advance(inner, task.getArgument(0), int64_t(8 * i))));
    operands.push_back(unpack(inner, argument.getType(), loaded));
  }
  func::CallOp::create(inner, worker, operands);
  func::ReturnOp::create(inner);

  Value data = LLVM::AllocaOp::create(emit, pointer, i64,
                                      emit.constant(i64, int64_t(words.size())),
                                      /*alignment=*/8);
  for (auto [i, word] : llvm::enumerate(words))
    LLVM::StoreOp::create(emit, word, advance(emit, data, int64_t(8 * i)));
  Value address = UnrealizedConversionCastOp::create(
                      emit, pointer,
                      ValueRange{func::ConstantOp::create(
                          emit, task.getFunctionType(), task.getName())})
                      .getResult(0);
  LLVM::CallOp::create(
      emit,
      LLVM::LLVMFunctionType::get(emit.getType<LLVM::LLVMVoidType>(),
                                  {pointer, pointer, i64, i64}),
      ValueRange{team, address, data, emit.convert(arguments[0], i64),
                 emit.constant(i64, zigzags)});
}

/// A trap would end the process, which a caller cannot recover from.
static void checkDivision(Operation *op) {
  if (!mayTrap(op))
    return;
  // The body of an atomic op can have no effect, not even a report.
  if (op->getParentOfType<memref::GenericAtomicRMWOp>())
    return guardDivisor(op);
  Emitter emit(op);
  Value traps = emitTraps(emit, op);
  if (isa<VectorType>(traps.getType())) {
    ValueRange lanes = vector::ToElementsOp::create(emit, traps).getResults();
    traps = emit.boolean(false);
    for (Value lane : lanes)
      traps = emit.either(traps, lane);
  }
  RequireOp::create(emit, emit.negate(traps),
                    "integer division by zero or overflow", ValueRange());
}

namespace {

struct ConvertOffloadToCPU
    : offload::impl::ConvertOffloadToCPUPassBase<ConvertOffloadToCPU> {
  using ConvertOffloadToCPUPassBase::ConvertOffloadToCPUPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertOffloadToCPUPassBase::getDependentDialects(registry);
    createScheduleKernelsPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp host = getOperation();
    const Target *target = Target::find(arch);
    if (!target || target->getHardware().isGpu) {
      emitError(host.getLoc()) << "unknown CPU target '" << arch << "'";
      return signalPassFailure();
    }
    if (sanitize)
      addRole(host, Role::Sanitized);
    OpPassManager schedule(ModuleOp::getOperationName());
    schedule.addPass(createScheduleKernelsPass({{arch}, emulateGPU, sanitize}));
    if (!findScheduled(host, *target) && failed(runPipeline(schedule, host)))
      return signalPassFailure();
    auto module = ModuleOp::create(host.getLoc());
    Constants constants(module);
    LLVM::GlobalOp turn;
    replaceKernels(host, *target, module.getOperation(), [&](KernelOp kernel) {
      if (openmp && !turn && Mapping::get(kernel).zigzags)
        turn = constants.add(
            host.getLoc(), "turn", /*isConstant=*/false,
            [](Emitter &emit) { return makeInteger(emit, 32, 0); });
      kernel.walk(checkDivision);
      emitEntry(kernel, emitWorker(kernel, module, constants), constants, turn);
    });
  }

  func::FuncOp emitWorker(KernelOp kernel, ModuleOp module,
                          Constants &constants);
  void emitEntry(KernelOp kernel, func::FuncOp worker, Constants &constants,
                 LLVM::GlobalOp turn);
};

} // namespace

/// The worker runs one of several ranges. It is a function of its own because
/// OpenMP's outlining would lose `noalias`.
func::FuncOp ConvertOffloadToCPU::emitWorker(KernelOp kernel, ModuleOp module,
                                             Constants &constants) {
  Emitter emit(kernel.getLoc(), &getContext());
  emit.setInsertionPointToEnd(module.getBody());
  SmallVector<Type> types(2, emit.getIndexType());
  llvm::append_range(types, DeviceArguments::getTypes(kernel));
  auto worker = func::FuncOp::create(emit, "worker_" + getSymbolName(kernel),
                                     emit.getFunctionType(types, {}));
  worker.setPrivate();
  worker.setNoInline(true);
  describeParameters(kernel, worker, 2);
  emit.setInsertionPointToEnd(worker.addEntryBlock());
  DeviceArguments arguments(kernel, worker.getArguments());

  Value range = worker.getArgument(0), numRanges = worker.getArgument(1);
  SmallVector<Value> units = emitUnits(emit, kernel, arguments);
  Value total = multiply(emit, units), share = emit.ceilDiv(total, numRanges);
  // Ranges that start on a cache line vectorise without a remainder.
  if (!hasBlocks(kernel))
    share = emit.select(emit.gt(share, 512),
                        emit.mul(emit.ceilDiv(share, 16), 16), share);
  Value first = emit.min(emit.mul(range, share), total);
  Value end = emit.min(emit.add(first, share), total);
  if (hasBlocks(kernel)) {
    emitBlockLoop(emit, kernel, arguments, first, end, constants, sanitize);
  } else {
    Partials partials(emit, kernel, arguments, numRanges);
    partials.emitRange(range, [&] {
      emitThreadLoop(emit, kernel, arguments, units, first, end);
    });
  }
  func::ReturnOp::create(emit);
  return worker;
}

void ConvertOffloadToCPU::emitEntry(KernelOp kernel, func::FuncOp worker,
                                    Constants &constants, LLVM::GlobalOp turn) {
  Emitter emit(worker);
  auto entry = func::FuncOp::create(
      emit, getSymbolName(kernel),
      emit.getFunctionType(DeviceArguments::getTypes(kernel), {}));
  addRole(entry, Role::Entry);
  addRole(entry, Role::Unpacked);
  emit.setInsertionPointToEnd(entry.addEntryBlock());
  DeviceArguments arguments(kernel, entry.getArguments());

  // The ranges depend on the launch alone, so a reduction's bits do not depend
  // on how many threads OpenMP has.
  Mapping mapping = Mapping::get(kernel);
  Value numRanges =
      emit.min(emit.ceilDiv(multiply(emit, arguments.threads), mapping.grain),
               multiply(emit, emitUnits(emit, kernel, arguments)));
  numRanges = emit.min(numRanges, sanitize ? 1 : maxCpuRanges);
  if (!hasBlocks(kernel) && !mapping.tables.empty())
    numRanges =
        emit.min(numRanges, Scratch(emit, kernel, mapping, arguments.parameters,
                                    arguments.threads)
                                .getMaxWorkers());
  auto callWorker = [&](Value range) {
    SmallVector<Value> operands = {range, numRanges};
    llvm::append_range(operands, arguments.all);
    func::CallOp::create(emit, worker, operands);
  };
  Value shares = emit.gt(numRanges, 1), team;
  if (!openmp) {
    team = LLVM::LoadOp::create(
        emit, getPointerType(emit),
        advance(emit, arguments.state,
                int64_t(offsetof(offloadrt::abi::State, hook))));
    Value bits = LLVM::PtrToIntOp::create(emit, emit.getI64Type(), team);
    shares = emit.both(shares, emit.negate(emit.eq(bits, 0)));
  }
  emit.ifThen(emit.negate(shares),
              [&] { emit.loop(emit.index(0), numRanges, 1, callWorker); });
  emit.ifThen(shares, [&] {
    SmallVector<Value> rest = {numRanges};
    llvm::append_range(rest, arguments.all);
    if (team)
      emitTeamCall(emit, worker, team, rest, mapping.zigzags);
    else if (mapping.zigzags)
      emitZigzag(emit, numRanges, constants, turn, callWorker);
    else
      emitWorkSharedLoop(emit, numRanges, callWorker);
  });

  // A kernel with blocks has combined its own.
  if (!hasBlocks(kernel))
    Partials(emit, kernel, arguments, numRanges).merge();
  func::ReturnOp::create(emit);
}
