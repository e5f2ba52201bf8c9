//===- Point.cpp - A sweep at one position --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Point.h"

#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::offload;

Emitter Extras::atStart() {
  Emitter emit(made.kernel->getLoc(), made.kernel->getContext());
  emit.setInsertionPointToStart(&made.kernel->front());
  return emit;
}

Value Extras::get(Value value, unsigned round, Type type) {
  round = trace.isSteady(value) ? 0 : round;
  type = type ? type : value.getType();
  Value &known = parameters[{value, round, type}];
  if (known)
    return known;
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    return known = atStart().clone(*constant)->getResult(0);
  // The workgroup buffers stay last.
  known = made.kernel->front().insertArgument(
      made.kernel->getArgumentTypes().size(), type, made.kernel->getLoc());
  SmallVector<Type> types(made.kernel->getArgumentTypes());
  types.push_back(type);
  made.kernel->setType(FunctionType::get(type.getContext(), types, {}));
  made.extras.emplace_back(value, round);
  return known;
}

Value Extras::getNarrow(Value value) {
  if (Value known = narrow.lookup(value))
    return known;
  Value wide = get(value);
  Emitter emit = atStart();
  emit.setInsertionPointAfterValue(wide);
  return narrow[value] = emit.convert(wide, emit.getI32Type());
}

Value Extras::getSize(Value memref, int64_t dim, unsigned round) {
  Value &size = sizes[{memref, dim}];
  if (!size)
    size = trace.getEmitter().dim(memref, dim);
  return get(size, round);
}

Value offload::emitIsAmong(Emitter &emit, Value at, Value first, Value count) {
  return emit.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                          emit.sub(at, first), count);
}

namespace {

/// What the ops so far have stored.
struct Stored {
  llvm::MapVector<unsigned, Outcome> outputs;
  llvm::MapVector<Value, Value> variables;
};

class PointEmitter {
public:
  PointEmitter(Emitter &emit, Extras &extras, const Sweep &sweep,
               unsigned round, Surroundings around)
      : emit(emit), extras(extras), sweep(sweep), launch(sweep.launch),
        round(round), around(around), yes(emit.boolean(true)),
        no(emit.boolean(false)) {}

  DenseMap<unsigned, Outcome> run(Value isActive);

private:
  Value lookup(Value value);
  Value emitPoison(Type type) { return ub::PoisonOp::create(emit, type); }
  Value read(const Reach &reach, PerHeading<int64_t> offsets, unsigned heading);
  Value emitLoad(memref::LoadOp load, Value path, Stored &stored);
  void emitBranch(scf::IfOp branch, Value path, Stored &stored);
  void emitBlock(Block &block, Value path, Stored &stored);
  void merge(Value condition, const Stored &taken, Stored &other);

  Emitter &emit;
  Extras &extras;
  const Sweep &sweep;
  LaunchOp launch;
  unsigned round;
  Surroundings around;
  Value yes, no;
  IRMapping mapping;
  SmallVector<Value, 3> ids;
};

} // namespace

Value PointEmitter::lookup(Value value) {
  if (BlockArgument parameter = StencilBody::findParameter(value))
    return extras.get(launch.getArgs()[parameter.getArgNumber()], round,
                      value.getType());
  return mapping.lookup(value);
}

Value PointEmitter::read(const Reach &reach, PerHeading<int64_t> offsets,
                         unsigned heading) {
  if (heading == offsets.size())
    return around.read(reach.field, offsets);
  const Reach::Offsets &own = reach.along[heading];
  Value value;
  for (int64_t offset : own.choices) {
    offsets[heading] = offset;
    Value choice = read(reach, offsets, heading + 1);
    if (value) {
      Value at = emit.add(emit.convert(lookup(own.index), emit.getI32Type()),
                          extras.getNarrow(own.shift));
      choice = emit.select(emit.eq(at, around.locate(Heading(heading), offset)),
                           choice, value);
    }
    value = choice;
  }
  return value;
}

Value PointEmitter::emitLoad(memref::LoadOp load, Value path, Stored &stored) {
  if (!around.read)
    return emitPoison(load.getType());
  if (Value variable = stored.variables.lookup(load.getMemref()))
    return variable;
  if (auto reach = sweep.reaches.find(load); reach != sweep.reaches.end()) {
    auto *output = stored.outputs.find(reach->second.field);
    return output != stored.outputs.end() && reach->second.isOwn()
               ? output->second.value
               : read(reach->second, {}, 0);
  }
  auto operands = llvm::map_to_vector(
      load->getOperands(), [&](Value operand) { return lookup(operand); });
  // At a tile's edge the fields hold junk, and checks may be off.
  for (auto [dim, index] : llvm::enumerate(load.getIndices()))
    if (sweep.body->findSources(index).readsMemory)
      path = emit.both(path,
                       Value(arith::CmpIOp::create(
                           emit, arith::CmpIPredicate::ult, operands[dim + 1],
                           emit.dim(operands[0], int64_t(dim)))));
  return emitChoice(
             emit, path,
             [&]() -> Values {
               return {emit.load(operands[0], ArrayRef(operands).drop_front())};
             },
             emitPoison(load.getType()))
      .front();
}

void PointEmitter::merge(Value condition, const Stored &taken, Stored &other) {
  for (auto &[field, outcome] : other.outputs) {
    Outcome own = taken.outputs.lookup(field);
    outcome.isWritten =
        emit.select(condition, own.isWritten, outcome.isWritten);
    if (around.read)
      outcome.value = emit.select(condition, own.value, outcome.value);
  }
  for (auto &[variable, value] : other.variables)
    if (Value own = taken.variables.lookup(variable))
      value = emit.select(condition, own, value);
}

void PointEmitter::emitBranch(scf::IfOp branch, Value path, Stored &stored) {
  // Off the path, the condition may be poison.
  Value condition = lookup(branch.getCondition());
  Stored taken = stored;
  emitBlock(*branch.thenBlock(), emit.select(path, condition, no), taken);
  if (Block *other = branch.elseBlock())
    emitBlock(*other, emit.select(path, emit.negate(condition), no), stored);
  merge(condition, taken, stored);
  for (OpResult result : branch.getResults()) {
    unsigned index = result.getResultNumber();
    mapping.map(result,
                emit.select(condition,
                            lookup(branch.thenYield().getOperand(index)),
                            lookup(branch.elseYield().getOperand(index))));
  }
}

void PointEmitter::emitBlock(Block &block, Value path, Stored &stored) {
  for (Operation &op : block.without_terminator()) {
    auto define = [&](Value value) { mapping.map(op.getResult(0), value); };
    if (around.inCore && around.inCore->contains(&op)) {
      define(around.inCore->at(&op) ? yes : no);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      emitBranch(branch, path, stored);
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      define(emitLoad(load, path, stored));
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      Value value = lookup(store.getValue());
      if (auto reach = sweep.reaches.find(&op); reach != sweep.reaches.end())
        stored.outputs[reach->second.field] = {value, yes};
      else
        stored.variables[store.getMemref()] = value;
    } else if (auto variable = dyn_cast<memref::AllocaOp>(op)) {
      stored.variables[variable] = emitPoison(getElementTypeOrSelf(variable));
    } else if (auto id = dyn_cast<gpu::GlobalIdOp>(op)) {
      define(ids[unsigned(id.getDimension())]);
    } else if (auto count = dyn_cast<ThreadCountOp>(op)) {
      define(extras.get(launch.getThreads()[count.getAxis()]));
    } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
      unsigned index =
          StencilBody::findParameter(dim.getSource()).getArgNumber();
      define(extras.getSize(launch.getArgs()[index], *dim.getConstantIndex(),
                            round));
    } else if (!isa<BufferOp>(op)) {
      for (Value operand : op.getOperands())
        mapping.map(operand, lookup(operand));
      emit.clone(op, mapping);
    }
  }
}

DenseMap<unsigned, Outcome> PointEmitter::run(Value isActive) {
  ids.assign(3, emit.index(0));
  Value isInside = around.inCore ? emit.boolean(!sweep.isEdge) : isActive;
  for (Heading heading : {Walk, Row, Column}) {
    if (!sweep.origin[heading])
      continue;
    Value at = around.locate(heading, 0),
          first = extras.getNarrow(sweep.origin[heading]);
    if (!around.inCore)
      isInside = emit.both(
          isInside, emitIsAmong(emit, at, first,
                                extras.getNarrow(sweep.counts[heading])));
    if (sweep.axes[heading] >= 0)
      ids[sweep.axes[heading]] = emit.toIndex(emit.sub(at, first));
  }
  Stored before;
  for (unsigned field : sweep.outputs)
    before.outputs[field] = {around.read ? around.read(field, {}) : nullptr,
                             no};
  Stored after = before;
  if (!isFalse(isInside))
    emitBlock(sweep.body->get().front(), isInside, after);
  merge(isInside, after, before);
  return {before.outputs.begin(), before.outputs.end()};
}

DenseMap<unsigned, Outcome> offload::emitPoint(Emitter &emit, Extras &extras,
                                               const Sweep &sweep,
                                               unsigned round, Value isActive,
                                               Surroundings around) {
  return PointEmitter(emit, extras, sweep, round, around).run(isActive);
}
