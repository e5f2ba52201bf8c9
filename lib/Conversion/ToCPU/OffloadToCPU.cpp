//===- OffloadToCPU.cpp - Kernels as loops on OpenMP threads --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Analysis/Linear.h"
#include "Analysis/Tuning.h"
#include "Conversion/Common/Words.h"
#include "Conversion/ToCPU/BlockEmulation.h"
#include "Dialect/Divisions.h"
#include "Schedule/Geometry.h"
#include "Schedule/Jammer.h"
#include "Target/Capabilities.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTOFFLOADTOCPUPASS
#include "offload/Conversion/Passes.h.inc"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Fewer threads than this, if they have no loop, are not worth sharing out.
constexpr int64_t minSimpleThreads = 4096;

static Value multiply(Emitter &emit, ValueRange extents) {
  return emit.mul(emit.mul(extents[0], extents[1]), extents[2]);
}

/// Runs the threads from x = `first` to `end`, in groups and then one by one.
static void emitRow(Emitter &emit, KernelOp kernel, ThreadBody &body,
                    Value first, Value end, Value y, Value z) {
  for (int64_t count = Tuning::get(kernel).cpuItems; count > 1; count /= 4) {
    Value rest = emit.sub(end, emit.rem(emit.sub(end, first), count));
    emit.loop(first, rest, count,
              [&](Value x) { emitJammed(emit, body, {x, y, z}, 0, count); });
    first = rest;
  }
  emit.loop(first, end, 1, [&](Value x) { body.emitOne({x, y, z}); });
}

/// Runs the threads numbered from `first` to `end`, with x as the inner loop.
static void emitThreadLoop(Emitter &emit, KernelOp kernel,
                           const DeviceArguments &arguments, ThreadBody &body,
                           Value first, Value end) {
  Value zero = emit.index(0), width = arguments.threads[0];
  if (getNumAxes(kernel) == 1)
    return emitRow(emit, kernel, body, first, end, zero, zero);
  emit.loop(emit.div(first, width), emit.ceilDiv(end, width), 1,
            [&](Value row) {
              bool flat = getNumAxes(kernel) == 2;
              Value y = flat ? row : emit.rem(row, arguments.threads[1]);
              Value z = flat ? zero : emit.div(row, arguments.threads[1]);
              Value start = emit.mul(row, width);
              emitRow(emit, kernel, body, emit.max(emit.sub(first, start), 0),
                      emit.min(emit.sub(end, start), width), y, z);
            });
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

  void runOnOperation() override {
    ModuleOp host = getOperation();
    SmallVector<KernelOp> kernels(host.getOps<KernelOp>());
    if (getVendor(arch) != Vendor::Cpu) {
      emitError(host.getLoc()) << "unknown CPU target '" << arch << "'";
      return signalPassFailure();
    }
    if (sanitize)
      host->setAttr(mark::sanitized, UnitAttr::get(&getContext()));
    if (kernels.empty() || isConverted(host, arch))
      return;
    if (failed(checkConvertible(host, arch)))
      return signalPassFailure();
    auto module = ModuleOp::create(host.getLoc(), "offload_" + arch);
    module->setAttr(mark::arch, StringAttr::get(&getContext(), arch));
    SymbolTable(host).insert(module);
    Constants constants(module);
    LLVM::GlobalOp turn;
    if (openmp && llvm::any_of(kernels, [](KernelOp kernel) {
          return Tuning::get(kernel).zigzags;
        }))
      turn =
          constants.add(host.getLoc(), "turn", /*isConstant=*/false,
                        [](Emitter &emit) { return makeInteger(emit, 32, 0); });
    for (KernelOp kernel : kernels) {
      OwningOpRef<KernelOp> checked = kernel.clone();
      checked->walk(checkDivision);
      emitEntry(kernel, emitWorker(*checked, module, constants), constants,
                turn);
    }
    finishDeviceModule(host, module);
  }

  bool usesBlocks(KernelOp kernel) {
    return seesBlock(kernel) || emulateGPU || sanitize;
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
  Value total =
      multiply(emit, usesBlocks(kernel) ? arguments.grid : arguments.threads);
  Value share = emit.ceilDiv(total, numRanges);
  // Ranges that start on a cache line vectorise without a remainder.
  if (!usesBlocks(kernel))
    share = emit.select(emit.gt(share, 512),
                        emit.mul(emit.ceilDiv(share, 16), 16), share);
  if (int64_t items = Tuning::get(kernel).cpuItems; !usesBlocks(kernel))
    share = emit.mul(emit.ceilDiv(share, items), items);
  Value first = emit.min(emit.mul(range, share), total);
  Value end = emit.min(emit.add(first, share), total);
  if (usesBlocks(kernel)) {
    emitBlockLoop(emit, kernel, arguments, first, end, constants, sanitize);
  } else {
    ThreadBody body(emit, kernel, arguments);
    emitThreadLoop(emit, kernel, arguments, body, first, end);
    SmallVector<Value> partials =
        getPartials(emit, arguments, body.totals, numRanges);
    for (size_t i = 0; i < partials.size(); ++i)
      emit.loopNest(emit.dims(body.totals[i].sum), [&](ValueRange at) {
        SmallVector<Value> indices = at;
        indices.push_back(range);
        emit.store(emit.load(body.totals[i].sum, at), partials[i], indices);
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
  entry->setAttr(mark::entry, emit.getUnitAttr());
  entry->setAttr(mark::unpacked, emit.getUnitAttr());
  emit.setInsertionPointToEnd(entry.addEntryBlock());
  DeviceArguments arguments(kernel, entry.getArguments());

  // The ranges depend on the launch alone, so a reduction's bits do not depend
  // on how many threads OpenMP has.
  int64_t grain = contains<scf::WhileOp>(kernel) ? 1 : minSimpleThreads;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    grain = trips
                ? std::max<int64_t>(
                      1, grain / std::max<int64_t>(
                                     1, int64_t(trips->getLimitedValue(grain))))
                : 1;
  });
  Value numRanges = emit.ceilDiv(multiply(emit, arguments.threads), grain);
  if (usesBlocks(kernel))
    numRanges = emit.min(numRanges, multiply(emit, arguments.grid));
  numRanges = emit.min(numRanges, sanitize ? 1 : maxCpuRanges);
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
    bool zigzags = Tuning::get(kernel).zigzags;
    SmallVector<Value> rest = {numRanges};
    llvm::append_range(rest, arguments.all);
    if (team)
      emitTeamCall(emit, worker, team, rest, zigzags);
    else if (zigzags)
      emitZigzag(emit, numRanges, constants, turn, callWorker);
    else
      emitWorkSharedLoop(emit, numRanges, callWorker);
  });

  if (!usesBlocks(kernel)) {
    ThreadBody body(emit, kernel, arguments);
    SmallVector<Value> partials =
        getPartials(emit, arguments, body.totals, numRanges);
    for (size_t i = 0; i < partials.size(); ++i) {
      const ThreadBody::Total &total = body.totals[i];
      emit.loopNest(emit.dims(partials[i]), [&](ValueRange at) {
        Value held = emit.load(total.target, at.drop_back());
        emit.store(
            emitCombine(emit, total.type, held, emit.load(partials[i], at)),
            total.target, at.drop_back());
      });
    }
  }
  func::ReturnOp::create(emit);
}
