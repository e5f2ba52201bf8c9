//===- FastPath.h - The branch that steps specialise ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_FASTPATH_H
#define OFFLOAD_LIB_SCHEDULE_FASTPATH_H

#include "Schedule/Step.h"

namespace mlir::offload {

/// Steps that need something of a thread share one branch, and add to its
/// condition, so that the body is copied once for all of them. Nothing else in
/// the kernel's block has an effect, and the branch's `then` takes from there
/// only what `gatherInvariants` would put there.
scf::IfOp findFastPath(KernelOp kernel);

/// The kernel's fast path, which is added if it has none. Ids and buffers are
/// then defined outside it.
scf::IfOp getFastPath(KernelOp kernel);

void addCondition(scf::IfOp fastPath, Value condition);

/// Has the fast path use what `refine` makes of `value`.
void refineWithin(scf::IfOp fastPath, Value value,
                  function_ref<Value(Emitter &)> refine);

/// Takes the fast path only if the parameter's buffer has this layout, and
/// assumes it there.
void assumeLayout(scf::IfOp fastPath, BlockArgument parameter,
                  BufferLayout layout);

/// Leaves only the plain paths in `root`.
void removeFastPaths(Region &root);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_FASTPATH_H
