//===- ChainLaunch.cpp - The host code that runs a chain ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/ChainLaunch.h"

#include "Analysis/Kernels.h"
#include "Dialect/Threads.h"

using namespace mlir;
using namespace mlir::offload;

/// The host looks ahead at about this many rounds at a time.
constexpr int64_t batchRounds = 2048;
/// Longer walks would leave the last blocks to end alone.
constexpr int64_t maxPlanes = 128;

ChainLauncher::ChainLauncher(Trace &trace, const Chain &chain,
                             const Wavefront &front, const ChainKernel &made,
                             KernelOp kernel, const Hardware &hardware,
                             Operation *at, bool isTest)
    : trace(trace), chain(chain), front(front), made(made), kernel(kernel),
      hardware(hardware), isTest(isTest), emit(at), before(at),
      replay(trace, before) {
  if (Value given = trace.launches[0].getDevice())
    device = replay.get(given);
}

IRMapping ChainLauncher::bind(ValueRange state) {
  IRMapping round;
  round.map(trace.getState(), state);
  return round;
}

Value ChainLauncher::emitIsLarge() {
  Value isLarge = emit.boolean(true), elements = emit.index(1);
  PerHeading<int64_t> tile = {std::max<int64_t>(front.getExtraPlanes(), 4),
                              front.getTileRows(), front.getTileColumns()};
  for (Heading heading : chain.getHeadings()) {
    Value extent = replay.get(chain.extents[heading]);
    int64_t least =
        chain.wraps[heading] ? front.margins[heading].getWidth() : 0;
    isLarge = emit.both(
        isLarge,
        emit.gt(extent, isTest ? least : std::max(least, 2 * tile[heading])));
    elements = emit.mul(elements, extent);
  }
  if (isTest)
    return isLarge;
  // While the fields fit in the cache, only a long chain saves enough.
  isLarge = emit.both(isLarge,
                      emit.ge(elements, front.ratio < 0.4 ? 1 << 17 : 1 << 22));
  // The kernel moves whole fields, of which the launches may use little.
  Value most = emit.index(0);
  for (const Sweep &sweep : chain.sweeps) {
    Value threads = emit.index(2);
    for (Heading heading : chain.getHeadings())
      threads = emit.mul(threads, replay.get(sweep.counts[heading]));
    most = emit.max(most, threads);
  }
  for (const Field &field : chain.fields) {
    Value size = emit.index(1);
    for (Value extent : emit.dims(replay.get(field.buffer)))
      size = emit.mul(size, extent);
    isLarge = emit.both(isLarge, emit.lt(size, most));
  }
  return emit.both(isLarge,
                   Value(OnGpuOp::create(emit, emit.getI1Type(), device)));
}

Value ChainLauncher::emitHolds(bool steady, IRMapping &round) {
  Value holds = emit.boolean(true);
  for (Value condition : trace.conditions)
    if (trace.isSteady(condition) == steady)
      holds = emit.both(holds, replay.get(condition, emit, round));
  return holds;
}

ChainLauncher::AllEnds ChainLauncher::findEnds() {
  auto replayAll = [&](ArrayRef<Value> values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return replay.get(value); });
  };
  AllEnds all;
  for (unsigned index :
       llvm::concat<const unsigned>(made.stored, made.loaded)) {
    const Field &field = chain.fields[index];
    Ends &ends = all[index];
    if (ends.source)
      continue;
    ends.source = memref::CastOp::create(emit, getOpenType(field),
                                         replay.get(field.buffer));
    if (!llvm::is_contained(made.stored, index))
      continue;
    ends.origin = replayAll(field.origin);
    Values sizes = replayAll(field.sizes);
    ends.target = memref::SubViewOp::create(
        emit, getOpenType(field), ends.source,
        llvm::to_vector_of<OpFoldResult>(ends.origin),
        llvm::to_vector_of<OpFoldResult>(sizes),
        SmallVector<OpFoldResult>(chain.rank, emit.getIndexAttr(1)));
  }
  return all;
}

Value ChainLauncher::emitReserve(const AllEnds &ends, ValueRange shadows) {
  Values buffers = shadows;
  for (unsigned field : made.loaded)
    buffers.push_back(ends.at(field).source);
  for (unsigned field : made.stored)
    if (!llvm::is_contained(made.loaded, field))
      buffers.push_back(ends.at(field).target);
  return TryReserveOp::create(emit, emit.getI1Type(), buffers, device);
}

void ChainLauncher::emitGeometry() {
  auto getExtent = [&](Heading heading) {
    return chain.extents[heading] ? replay.get(chain.extents[heading])
                                  : emit.index(1);
  };
  blocksAcross = emit.ceilDiv(getExtent(Column),
                              front.getTileColumns() *
                                  (chain.rank < 3 ? front.subgroups : 1));
  blocksInPlane =
      emit.mul(blocksAcross, emit.ceilDiv(getExtent(Row), front.getTileRows()));
  // Several waves of blocks end more evenly than one.
  int64_t wanted = hardware.residentBlocks * hardware.blockThreads /
                   (shuffleLanes * front.subgroups);
  planes = emit.min(
      emit.max(emit.div(emit.mul(getExtent(Walk), blocksInPlane), wanted),
               std::max<int64_t>(front.getExtraPlanes() * 3 / 2, 8)),
      maxPlanes);
  blocks = emit.mul(blocksInPlane, emit.ceilDiv(getExtent(Walk), planes));
}

Values ChainLauncher::emitPass(const AllEnds &ends, Values state, Value rounds,
                               Value storesAll) {
  // A round that does not run takes the arguments of the last that does.
  std::vector<IRMapping> bound;
  Values next;
  for (int64_t round = 0; round < front.shape.rounds; ++round) {
    for (auto [value, later] : llvm::zip(state, next))
      value = emit.select(emit.gt(rounds, round), later, value);
    bound.push_back(bind(state));
    next = llvm::map_to_vector(trace.nextState, [&](Value value) {
      return replay.get(value, emit, bound.back());
    });
  }

  Values args;
  SmallVector<int32_t> overwritten;
  for (unsigned field : made.stored) {
    if (chain.fields[field].isOverwritten)
      overwritten.push_back(int32_t(args.size()));
    args.push_back(ends.at(field).target);
  }
  for (unsigned field : made.loaded)
    args.push_back(ends.at(field).source);
  for (unsigned field : made.stored)
    args.append(ends.at(field).origin);
  args.append({rounds, storesAll, planes, blocksAcross, blocksInPlane});
  for (auto [value, round] : made.extras)
    args.push_back(replay.get(value, emit, bound[round]));

  Value subgroups = emit.index(front.subgroups), one = emit.index(1);
  Values block = {emit.index(shuffleLanes), subgroups, one};
  auto launch = LaunchOp::create(
      emit, kernel, args,
      ValueRange{emit.mul(blocks, shuffleLanes), subgroups, one});
  launch.getBlockMutable().assign(block);
  if (device)
    launch.getDeviceMutable().assign(device);
  setMark(launch,
          emit.getAttr<PlanAttr>(emit.getDenseI32ArrayAttr(overwritten)));
  return next;
}

/// How many of the next rounds the kernel should run.
Value ChainLauncher::emitCountRounds(ValueRange state) {
  int64_t pair = 2 * front.shape.rounds;
  Values counted = state;
  counted.push_back(emit.index(0));
  Value rounds =
      emitRepeated(emit, counted,
                   [&](ValueRange now) -> std::pair<Value, Values> {
                     IRMapping round = bind(now.drop_back());
                     Value goesOn = emit.both(
                         emitHolds(/*steady=*/false, round),
                         emit.lt(now.back(), batchRounds / pair * pair));
                     Values next =
                         llvm::map_to_vector(trace.nextState, [&](Value value) {
                           return replay.get(value, emit, round);
                         });
                     next.push_back(emit.add(
                         now.back(), emit.convert(goesOn, emit.getIndexType(),
                                                  /*isSigned=*/false)));
                     return {goesOn, next};
                   })
          .back();
  // A pair of passes takes as long for a few rounds as for all of its own.
  int64_t least = std::max<int64_t>(
      2,
      isTest ? 0 : std::llround(std::ceil(double(pair) * front.ratio * 1.2)));
  Value rest = emit.rem(rounds, pair);
  return emit.select(emit.lt(rest, least), emit.sub(rounds, rest), rounds);
}

/// Carried fields go to their shadows and back. The last value says whether the
/// device had room for those.
Values ChainLauncher::emitPasses(ValueRange state, Value rounds) {
  AllEnds out = findEnds(), back = out;
  Values shadows;
  Value exist = emit.boolean(true);
  for (unsigned index : made.stored) {
    const Field &field = chain.fields[index];
    if (field.kind != Field::Carried)
      continue;
    Value shadow = memref::AllocOp::create(
        emit,
        MemRefType::get(getOpenType(field).getShape(), field.getElementType()),
        emit.dims(out[index].source));
    shadows.push_back(shadow);
    exist = emit.both(
        exist,
        emit.negate(emit.eq(
            memref::ExtractAlignedPointerAsIndexOp::create(emit, shadow), 0)));
    out[index].target = back[index].source = shadow;
    out[index].origin.assign(chain.rank, emit.index(0));
  }
  Value fits =
      emitChoice(
          emit, exist, [&]() -> Values { return {emitReserve(out, shadows)}; },
          emit.boolean(false))
          .front();
  Value passes = emit.select(
      fits, emit.mul(emit.ceilDiv(rounds, 2 * front.shape.rounds), 2), 0);
  auto loop =
      scf::ForOp::create(emit, emit.index(0), passes, emit.index(2), state);
  loop.getBody()->clear();
  emit.setInsertionPointToEnd(loop.getBody());
  Value pass = loop.getInductionVar();
  // Only the last pair may have rounds to spare, and each pass has at least
  // one.
  int64_t most = front.shape.rounds;
  Value inPair = emit.min(emit.sub(rounds, emit.mul(pass, most)), 2 * most),
        share = emit.min(emit.sub(inPair, 1), most);
  // The first pass stores all, since the runtime takes it to have.
  auto emitFlag = [&](Value flag) {
    return emit.convert(flag, emit.getIndexType(), /*isSigned=*/false);
  };
  Values next = emitPass(out, Values(loop.getRegionIterArgs()), share,
                         emitFlag(emit.eq(pass, 0)));
  scf::YieldOp::create(emit,
                       emitPass(back, next, emit.sub(inPair, share),
                                emitFlag(emit.eq(emit.add(pass, 2), passes))));
  emit.setInsertionPointAfter(loop);
  for (Value shadow : shadows)
    memref::DeallocOp::create(emit, shadow);
  Values results = loop.getResults();
  results.push_back(fits);
  return results;
}

Values ChainLauncher::emitGuarded(function_ref<Values()> body,
                                  ValueRange otherwise) {
  // Steady values are computed at the start of the innermost branch.
  auto within = [&](Value condition, function_ref<Values()> inner) {
    return emitChoice(
        emit, condition,
        [&] {
          before.setInsertionPoint(emit.index(0).getDefiningOp());
          return inner();
        },
        otherwise);
  };
  return within(emitIsLarge(), [&] {
    IRMapping none;
    return within(emitHolds(/*steady=*/true, none), [&] {
      emitGeometry();
      return body();
    });
  });
}

void ChainLauncher::runRounds() {
  Values first = llvm::map_to_vector(
      trace.firstState, [](OpOperand *operand) { return operand->get(); });
  auto emitBatch = [&](ValueRange state) -> std::pair<Value, Values> {
    Value rounds = emitCountRounds(state);
    Values unchanged = state;
    unchanged.push_back(emit.boolean(false));
    Values next = emitChoice(
        emit, emit.gt(rounds, 0), [&] { return emitPasses(state, rounds); },
        unchanged);
    Value hasRun = next.pop_back_val();
    return {hasRun, next};
  };
  Values last =
      emitGuarded([&] { return emitRepeated(emit, first, emitBatch); }, first);
  for (auto [operand, value] : llvm::zip(trace.firstState, last))
    operand->set(value);
}

void ChainLauncher::runInstead(ArrayRef<Operation *> ops) {
  auto emitOnce = [&]() -> Values {
    AllEnds ends = findEnds();
    Value fits = emitReserve(ends, {}), one = emit.index(1);
    emit.ifThen(fits, [&] { emitPass(ends, {}, one, one); });
    return {fits};
  };
  Value hasRun = emitGuarded(emitOnce, emit.boolean(false)).front();
  auto branch = scf::IfOp::create(emit, emit.negate(hasRun), false);
  for (Operation *op : ops)
    op->moveBefore(branch.thenYield());
}
