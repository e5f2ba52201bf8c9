//===- Reached.cpp - What some ops call -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Reached.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

SetVector<Operation *>
offload::findReached(ModuleOp module, SymbolTable &symbols,
                     function_ref<bool(Operation *)> isRoot) {
  SetVector<Operation *> reached;
  module.walk([&](Operation *op) {
    if (isRoot(op))
      reached.insert(op);
  });
  for (size_t i = 0; i < reached.size(); ++i)
    reached[i]->walk([&](func::CallOp call) {
      if (Operation *callee = symbols.lookup(call.getCallee()))
        reached.insert(callee);
    });
  return reached;
}
