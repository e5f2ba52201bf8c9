//===- FastPath.cpp - The branch that steps specialise --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/FastPath.h"

#include "Safety/Simplify.h"

using namespace mlir;
using namespace mlir::offload;

scf::IfOp offload::findFastPath(KernelOp kernel) {
  scf::IfOp found;
  for (Operation &op : kernel.front().without_terminator()) {
    if (!found && hasRole(&op, Role::FastPath))
      found = cast<scf::IfOp>(op);
    // A client's step may have put something beside it.
    else if (found || !isPure(&op))
      return nullptr;
  }
  return found;
}

scf::IfOp offload::getFastPath(KernelOp kernel) {
  scf::IfOp branch = findFastPath(kernel);
  if (!branch) {
    OldBody old(kernel);
    Emitter &emit = old.getEmitter();
    auto copy = [&] { old.emitCopy(old.bind()); };
    branch = emit.ifElse(emit.boolean(true), copy, copy);
    addRole(branch, Role::FastPath);
  }
  gatherInvariants(kernel);
  return branch;
}

void offload::addCondition(scf::IfOp fastPath, Value condition) {
  fastPath.getConditionMutable().assign(
      Emitter(fastPath).both(fastPath.getCondition(), condition));
}

void offload::refineWithin(scf::IfOp fastPath, Value value,
                           function_ref<Value(Emitter &)> refine) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : value.getUses())
    if (fastPath.getThenRegion().isAncestor(use.getOwner()->getParentRegion()))
      uses.push_back(&use);
  if (uses.empty())
    return;
  Emitter emit(&fastPath.thenBlock()->front());
  emit.setLoc(fastPath.getLoc());
  Value refined = refine(emit);
  for (OpOperand *use : uses)
    use->set(refined);
}

void offload::assumeLayout(scf::IfOp fastPath, BlockArgument parameter,
                           BufferLayout layout) {
  Value buffer = parameter;
  if (isa<RegionType>(parameter.getType())) {
    Emitter start(&parameter.getOwner()->front());
    buffer = BufferOp::create(start, parameter);
    for (Operation *user : llvm::make_early_inc_range(parameter.getUsers()))
      if (isa<BufferOp>(user) && user != buffer.getDefiningOp())
        IRRewriter(user).replaceOp(user, buffer);
  }
  Emitter emit(fastPath);
  addCondition(fastPath, HasLayoutOp::create(emit, layout, buffer));
  refineWithin(fastPath, buffer, [&](Emitter &inside) -> Value {
    return AssumeLayoutOp::create(inside, layout, buffer);
  });
}

void offload::removeFastPaths(Region &root) {
  root.walk([](scf::IfOp branch) {
    if (hasRole(branch, Role::FastPath))
      keepElse(branch);
  });
}
