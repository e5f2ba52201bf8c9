//===- Flow.h - Branches and loops that give values -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_FLOW_H
#define OFFLOAD_DIALECT_FLOW_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

using Values = SmallVector<Value>;

/// An `scf.if` that gives what one of the two functions does.
inline Values emitChoice(Emitter &emit, Value condition,
                         function_ref<Values()> yes,
                         function_ref<Values()> no) {
  OperationState state(emit.getLoc(), scf::IfOp::getOperationName());
  state.addOperands(condition);
  for (function_ref<Values()> arm : {yes, no}) {
    OpBuilder::InsertionGuard guard(emit);
    emit.createBlock(state.addRegion());
    state.types =
        llvm::to_vector<4>(scf::YieldOp::create(emit, arm()).getOperandTypes());
  }
  return emit.OpBuilder::create(state)->getResults();
}

inline Values emitChoice(Emitter &emit, Value condition,
                         function_ref<Values()> yes, ValueRange otherwise) {
  return emitChoice(emit, condition, yes, [&] { return Values(otherwise); });
}

/// Runs `body`, which says whether to run it again, and gives the next values.
inline Values
emitRepeated(Emitter &emit, ValueRange first,
             function_ref<std::pair<Value, Values>(ValueRange)> body) {
  auto loop =
      scf::WhileOp::create(emit, first.getTypes(), first, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getAfterBody());
  scf::YieldOp::create(emit, loop.getAfterArguments());
  emit.setInsertionPointToEnd(loop.getBeforeBody());
  auto [goesOn, next] = body(loop.getBeforeArguments());
  scf::ConditionOp::create(emit, goesOn, next);
  return loop.getResults();
}

} // namespace mlir::offload

#endif // OFFLOAD_DIALECT_FLOW_H
