//===- Privatize.cpp - Gathering atomic updates close by ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Privatize.h"

#include "Analysis/Accesses.h"
#include "Dialect/Bits.h"
#include "Dialect/Values.h"
#include "Schedule/Distribute.h"
#include "Schedule/Folds.h"
#include "Target/Target.h"

#include <map>

namespace mlir::offload {
#define GEN_PASS_DEF_PRIVATIZEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// The workgroup memory for the totals of all regions, and for their tags.
constexpr int64_t slotBytes = 32 << 10, tagBytes = 8 << 10;
/// A short counter starts half way, so that sums near 0 do not wrap it.
constexpr int64_t bias = int64_t(1) << 31;

SmallVector<memref::AtomicRMWOp> offload::findBlindUpdates(Value parameter) {
  auto type = dyn_cast<RegionType>(parameter.getType());
  if (!type || !hasAtomics(type.getBuffer().getElementType()) ||
      !llvm::is_contained({Partition::Kind::Atomic, Partition::Kind::Reduce},
                          type.getPartition().kind) ||
      !llvm::all_of(parameter.getUsers(), llvm::IsaPred<BufferOp>))
    return {};
  SmallVector<memref::AtomicRMWOp> updates;
  bool fits = true;
  for (Operation *buffer : parameter.getUsers())
    forEachUseOfViews(buffer->getResult(0), [&](OpOperand &use) {
      if (!getAccess(use.getOwner()))
        return;
      auto update = dyn_cast<memref::AtomicRMWOp>(use.getOwner());
      fits = fits && update && update.use_empty() &&
             update.getKind() != arith::AtomicRMWKind::assign &&
             (updates.empty() || update.getKind() == updates[0].getKind()) &&
             getWholeBuffer(update.getMemref()) == buffer->getResult(0);
      updates.push_back(update);
    });
  if (!fits)
    updates.clear();
  return updates;
}

namespace {

/// Keeps a block's totals of one region.
class Gatherer {
public:
  /// `regions` share the workgroup memory.
  Gatherer(KernelOp kernel, const Reduction &reduction, int64_t regions)
      : kernel(kernel), reduction(reduction),
        share(int64_t(llvm::PowerOf2Ceil(regions))),
        start(kernel.getLoc(), &kernel.front().front()),
        finish(kernel.getLoc(), kernel.front().getTerminator()),
        target(BufferOp::create(start, reduction.getRegions()[0])),
        identity(reduction.emitIdentity(start)[0]),
        thread(emitPlaceInBlock(start, kernel)) {}

  void replace(memref::AtomicRMWOp update);

private:
  Value getRegister(ValueRange indices);
  void startSlots();
  void flushSlots();
  std::pair<Value, Value> findSlot(Emitter &emit, Value key);
  void addToSlot(Emitter &emit, Value slot, Value value, ValueRange indices);
  void handIn(Value total, Value condition, function_ref<Values()> getIndices);
  /// The mask changes nothing, but lets the bounds be proved.
  static Value within(Emitter &emit, Value buffer, Value index) {
    return emit.both(index,
                     cast<MemRefType>(buffer.getType()).getDimSize(0) - 1);
  }

  KernelOp kernel;
  Reduction reduction;
  int64_t share;
  Emitter start, finish;
  Value target, identity, thread;
  std::map<SmallVector<void *>, Value> registers;
  /// If all keys fit, each has `copies` slots. If not, each of the first slots
  /// goes to the first key that asks for it, and its tag names that key.
  Value slots, tags, keys, allFit, copies;
  /// Whether slots of 32 bits count for sums of 64, whose atomics are slow.
  bool isShort = false;
};

} // namespace

/// A total that is still the identity may belong to no update, and no key.
void Gatherer::handIn(Value total, Value condition,
                      function_ref<Values()> getIndices) {
  Value isIdle = finish.eq(toBits(finish, total), toBits(finish, identity));
  finish.ifThen(finish.both(condition, finish.negate(isIdle)), [&] {
    reduction.emitAtomic(finish, total, target, getIndices());
  });
}

/// An element that every thread updates gets a register in each.
Value Gatherer::getRegister(ValueRange indices) {
  Value &own = registers[llvm::map_to_vector(indices, [](Value index) {
    return getAsOpFoldResult(index).getOpaqueValue();
  })];
  if (own)
    return own;
  own =
      memref::AllocaOp::create(start, MemRefType::get({}, identity.getType()));
  start.store(identity, own);
  Value total = foldSubgroup(finish, reduction, {finish.load(own)},
                             hasWholeSubgroups(kernel))[0];
  handIn(total, finish.eq(finish.rem(thread, shuffleLanes), 0), [&] {
    return llvm::map_to_vector(
        indices, [&](Value index) { return copyInvariant(finish, index); });
  });
  return own;
}

void Gatherer::startSlots() {
  Emitter &emit = start;
  isShort = reduction.getKind() == arith::AtomicRMWKind::addi &&
            getLaneWidth(identity.getType()) == 64;
  Value empty = isShort ? emit.constant(emit.getI32Type(), bias) : identity;
  int64_t room = std::max<int64_t>(
      slotBytes / share /
          std::max<int64_t>(getElementBytes(empty.getType()), 4),
      1);
  keys = countKeys(emit, target);
  if (std::optional<int64_t> known = getConstantIntValue(keys);
      known && *known < room)
    room = std::min(room,
                    int64_t(llvm::bit_ceil(uint64_t(*known) * shuffleLanes)));
  slots = addWorkgroupBuffer(kernel, room, empty.getType(), "totals");
  allFit = emit.le(keys, room);
  copies = emit.index(1);
  for (int64_t count = 2; count <= shuffleLanes; count *= 2)
    copies =
        emit.select(emit.le(keys, room / count), emit.index(count), copies);

  Value cached = emit.index(std::clamp<int64_t>(tagBytes / share / 4, 1, room));
  auto fill = [&](Value buffer, Value count, Value value) {
    emitStrided(emit, kernel, emit.min(count, emit.dim(buffer, 0)),
                [&](Value slot) { emit.store(value, buffer, slot); });
  };
  fill(slots, emit.select(allFit, emit.mul(keys, copies), cached), empty);
  if (!isTrue(allFit)) {
    tags = addWorkgroupBuffer(kernel, *getConstantIntValue(cached),
                              emit.getI32Type(), "tags");
    fill(tags, emit.select(allFit, emit.index(0), cached),
         emit.constant(emit.getI32Type(), -1));
  }
  gpu::BarrierOp::create(emit);
  flushSlots();
}

void Gatherer::flushSlots() {
  Emitter &emit = finish;
  gpu::BarrierOp::create(emit);
  Value count = tags ? emit.select(allFit, keys, emit.dim(tags, 0)) : keys;
  emitStrided(emit, kernel, count, [&](Value place) {
    auto loop = scf::ForOp::create(
        emit, emit.index(0), copies, emit.index(1), identity,
        [&](OpBuilder &builder, Location loc, Value copy, ValueRange held) {
          Emitter inner(loc, builder);
          // Each thread starts in a bank of its own.
          Value slot = inner.add(
              inner.mul(place, copies),
              inner.both(inner.add(copy, thread), inner.sub(copies, 1)));
          Value part = inner.load(slots, within(inner, slots, slot));
          if (isShort)
            part =
                inner.sub(inner.convert(part, identity.getType(), false), bias);
          scf::YieldOp::create(inner, reduction.emitCombine(inner, held, part));
        });
    handIn(loop.getResult(0), emit.boolean(true), [&] {
      Values key = emitIf(
          emit, emit.negate(allFit),
          [&]() -> Values {
            return {emit.toIndex(emit.load(tags, within(emit, tags, place)))};
          },
          place);
      return fromKey(emit, key[0], emit.dims(target));
    });
  });
}

/// The key's slot, and whether it has one.
std::pair<Value, Value> Gatherer::findSlot(Emitter &emit, Value key) {
  Value direct =
      emit.add(emit.mul(key, copies), emit.both(thread, emit.sub(copies, 1)));
  auto claim = [&]() -> Values {
    Value slot =
        within(emit, tags, emit.add(key, emit.div(key, emit.dim(tags, 0))));
    // A key that no tag can name takes no slot.
    Value own = emit.convert(emit.select(emit.le(key, INT32_MAX), key, -1),
                             emit.getI32Type());
    Value seen = AtomicLoadOp::create(emit, tags, slot);
    auto take = [&](Value tag) {
      return emit.select(emit.lt(tag, 0), own, tag);
    };
    Values holder = emitIf(
        emit, emit.lt(seen, 0),
        [&]() -> Values {
          auto swap = memref::GenericAtomicRMWOp::create(emit, tags, slot);
          {
            OpBuilder::InsertionGuard guard(emit);
            emit.setInsertionPointToEnd(swap.getBody());
            memref::AtomicYieldOp::create(emit, take(swap.getCurrentValue()));
          }
          return {take(swap)};
        },
        seen);
    return {slot, emit.eq(emit.toIndex(holder[0]), key)};
  };
  Values found =
      emitIf(emit, emit.negate(allFit), claim, {direct, emit.boolean(true)});
  return {within(emit, slots, found[0]), found[1]};
}

void Gatherer::addToSlot(Emitter &emit, Value slot, Value value,
                         ValueRange indices) {
  if (!isShort)
    return reduction.emitAtomic(emit, value, slots, slot);
  Value old = memref::AtomicRMWOp::create(
      emit, arith::AtomicRMWKind::addi, emit.convert(value, emit.getI32Type()),
      slots, slot);
  Value lost =
      emit.both(emit.add(emit.convert(old, value.getType(), false), value),
                ~int64_t(UINT32_MAX));
  emit.ifThen(emit.negate(emit.eq(lost, 0)),
              [&] { reduction.emitAtomic(emit, lost, target, indices); });
}

void Gatherer::replace(memref::AtomicRMWOp update) {
  Emitter emit(update);
  Value value = update.getValue();
  Values indices =
      emitWholeIndices(emit, update.getMemref(), update.getIndices());
  if (llvm::all_of(indices, isInvariant)) {
    Value own = getRegister(indices);
    emit.store(reduction.emitCombine(emit, emit.load(own), value)[0], own);
  } else {
    if (!slots)
      startSlots();
    auto [slot, hasSlot] =
        findSlot(emit, toKey(emit, indices, emit.dims(target)));
    emit.ifElse(
        hasSlot, [&, at = slot] { addToSlot(emit, at, value, indices); },
        [&] { reduction.emitAtomic(emit, value, target, indices); });
  }
  update.erase();
}

static LogicalResult privatize(KernelOp kernel, PrivatizeAttr step) {
  if (failed(requireBlind(kernel, step)))
    return failure();
  if (Mapping::get(kernel).startsEarly)
    return refuse(kernel, step, "put this step before #offload.early_start");
  const Target *target = getTarget(kernel);
  if (!target || target->getHardware().runsBlocks)
    distributeByDefault(kernel);
  for (unsigned index : step.getRegions()) {
    SmallVector<memref::AtomicRMWOp> updates;
    if (index < kernel.getParameters().size())
      updates = findBlindUpdates(kernel.getArgument(index));
    if (updates.empty())
      return refuse(
          kernel, step,
          "parameter " + Twine(index) +
              " is not a region that is only updated, by atomics of one "
              "kind whose results are unused");
    Value region = kernel.getArgument(index);
    if (hasBlocks(kernel)) {
      Gatherer gatherer(kernel, Reduction::of(region, updates[0].getKind()),
                        int64_t(step.getRegions().size()));
      for (memref::AtomicRMWOp update : updates)
        gatherer.replace(update);
      continue;
    }
    for (memref::AtomicRMWOp update : updates) {
      Emitter emit(update);
      AccumulateOp::create(
          emit, update.getValue(), region,
          emitWholeIndices(emit, update.getMemref(), update.getIndices()),
          update.getKindAttr());
      update.erase();
    }
  }
  return success();
}

namespace {
struct PrivatizeStep : offload::impl::PrivatizePassBase<PrivatizeStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), privatize)))
      signalPassFailure();
  }
};
} // namespace
