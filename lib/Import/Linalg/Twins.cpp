//===- Twins.cpp - Tensors that leave a region twice ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Twins.h"

#include "Import/Linalg/InPlace.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::bufferization;

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

static void copyAliases(Operation *exit, const OneShotAnalysisState &state) {
  OpBuilder builder(exit);
  SmallVector<Value> kept;
  for (OpOperand &operand : exit->getOpOperands()) {
    Value tensor = operand.get();
    if (!isTensor(tensor))
      continue;
    if (llvm::none_of(kept, [&](Value other) {
          return state.areAliasingBufferizedValues(tensor, other);
        }))
      kept.push_back(tensor);
    else
      operand.set(AllocTensorOp::create(
          builder, exit->getLoc(), cast<RankedTensorType>(tensor.getType()),
          ValueRange(), tensor));
  }
}

LogicalResult offload::copyTwins(ModuleOp module) {
  SmallVector<Operation *> exits;
  module.walk([&](Operation *op) {
    if (op->hasTrait<OpTrait::IsTerminator>() &&
        isa<FunctionOpInterface, LoopLikeOpInterface>(op->getParentOp()) &&
        llvm::count_if(op->getOperands(), isTensor) > 1)
      exits.push_back(op);
  });
  if (exits.empty())
    return success();

  return analyzeInPlace(module, [&](OneShotAnalysisState &state) {
    for (Operation *exit : exits)
      copyAliases(exit, state);
    return success();
  });
}
