//===- Trace.h - Host code as a straight line -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_TRACE_H
#define OFFLOAD_HOST_STENCILS_TRACE_H

#include "Dialect/Copier.h"
#include "Host/Stencils/Guess.h"

namespace mlir::offload {

/// The launches that some host code makes if it takes its fastest branches and
/// passes its checks, with the conditions under which it does. The trace's
/// values are in a block of its own, and none of their ops has an effect.
class Trace {
public:
  /// One *round* of an `scf.for` or `scf.while`: as many iterations as bring
  /// the buffers that it swaps back to their places. Null if the loop does more
  /// than launch. With `takesTurns`, also as many as bring back the remainders
  /// by 2 or 3 of its counter, which become constants; and null if there are
  /// none.
  static std::unique_ptr<Trace> ofLoop(Operation *loop, bool takesTurns);
  /// The same, for ops of one block.
  static std::unique_ptr<Trace> ofRun(ArrayRef<Operation *> ops);

  /// Adds values to the trace.
  Emitter &getEmitter() { return emit; }
  void require(Value condition);
  /// Whether the value is the same in every round.
  bool isSteady(Value value);
  bool holds(Operation *op) { return block.findAncestorOpInBlock(*op); }

  /// What a round starts from: the loop's counter, and the scalars it carries.
  ValueRange getState() { return block.getArguments(); }
  /// The loop's operands that give its first state.
  SmallVector<OpOperand *> firstState;
  SmallVector<Value> nextState;

  SmallVector<LaunchOp> launches;
  SetVector<Value> conditions;

private:
  Trace(Location loc, std::function<bool(Operation *)> isInside);
  void fixTurn(Operation *op);
  LogicalResult visit(Operation *op);
  LogicalResult visit(Block &from);
  LogicalResult visitBranch(scf::IfOp branch);
  LogicalResult visitIteration(Operation *loop, SmallVector<Value> &carried);
  LogicalResult copyAll(ValueRange values, SmallVector<Value> &copies);

  Block block;
  Emitter emit;
  Copier copier;
  DenseMap<Value, bool> steady;
  /// What gives the turns of a round, and after how many iterations they
  /// repeat.
  std::optional<Guess> turns;
  int64_t period = 1;
};

/// Computes the values of a trace in the program, each only if it is asked for.
class Replay {
public:
  /// Steady values go where `before` is at the time.
  Replay(Trace &trace, Emitter &before) : trace(trace), before(before) {}

  Value get(Value value);
  /// `round` maps the state to that of one round.
  Value get(Value value, Emitter &emit, IRMapping &round);

private:
  Trace &trace;
  Emitter &before;
  IRMapping steady;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_TRACE_H
