//===- Step.h - What the steps of a schedule share --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_STEP_H
#define OFFLOAD_LIB_SCHEDULE_STEP_H

#include "Analysis/Invariants.h"
#include "Analysis/Kernels.h"
#include "Dialect/Threads.h"
#include "offload/Transforms/Passes.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::offload {

/// LLVM takes minutes over a larger function.
constexpr int64_t maxScheduledOps = 20'000;

/// The steps that are left for `any` target.
ArrayRef<Attribute> getSteps(KernelOp kernel);
void setSteps(KernelOp kernel, ArrayRef<Attribute> steps);

/// If the kernel's next step is of this kind, applies it and crosses it off.
template <typename Step>
LogicalResult applyNextStep(KernelOp kernel,
                            LogicalResult (*apply)(KernelOp, Step)) {
  ArrayRef<Attribute> steps = getSteps(kernel);
  if (steps.empty() || !isa<Step>(steps.front()))
    return success();
  if (failed(requireStage(kernel, Stage::Lowered)) ||
      failed(apply(kernel, cast<Step>(steps.front()))))
    return failure();
  setSteps(kernel, steps.drop_front());
  return success();
}

/// Reports why the step does not fit the kernel.
LogicalResult refuse(KernelOp kernel, Attribute step, const Twine &why);

/// These refuse the step if the kernel's source sees its block; if it has
/// blocks for any reason; and if that many copies of its body are too much.
LogicalResult requireBlind(KernelOp kernel, Attribute step);
LogicalResult requireNoBlocks(KernelOp kernel, Attribute step);
LogicalResult requireRoom(KernelOp kernel, Attribute step, int64_t copies);

/// Whether the kernel's reductions decide its blocks, as they need tables or an
/// order.
bool needsFlatBlocks(KernelOp kernel);

/// Refuses a step that chooses blocks, unless the kernel leaves them open.
LogicalResult requireOpenBlocks(KernelOp kernel, Attribute step);

/// Whether a thread can end at a check.
inline bool hasChecks(KernelOp kernel) {
  return contains<InBoundsOp, RequireOp>(kernel);
}

/// Takes a kernel's body away, so that a step can build a new one of copies.
class OldBody {
public:
  explicit OldBody(KernelOp kernel);

  /// A kernel that holds the old body.
  KernelOp get() { return *old; }
  /// Builds before the new body's terminator.
  Emitter &getEmitter() { return emit; }

  /// Starts a copy for the thread with these global ids; with none, the ops
  /// that give ids are copied too.
  IRMapping bind(ValueRange ids = {});
  void emitCopy(IRMapping mapping);

private:
  KernelOp kernel;
  OwningOpRef<KernelOp> old;
  Emitter emit;
};

/// Copies the op, unless `mapping` already has its value.
void emitUnlessBound(Emitter &emit, Operation &op, IRMapping &mapping);

/// The kernel's three global ids.
SmallVector<Value> emitGlobalIds(Emitter &emit, KernelOp kernel);
/// How far they run, given the steps so far.
SmallVector<Value> emitThreadCounts(Emitter &emit, KernelOp kernel);
/// Records that the kernel now has `count(n)` threads where it had n.
void remapThreads(KernelOp kernel, unsigned axis,
                  function_ref<AffineExpr(AffineExpr)> count);

/// The thread's place in its block, in the form that the proofs follow best.
Value emitPlaceInBlock(Emitter &emit, KernelOp kernel);
/// Has the threads of a block share out the numbers below `count`.
void emitStrided(Emitter &emit, KernelOp kernel, Value count,
                 function_ref<void(Value)> body);

Value addWorkgroupBuffer(KernelOp kernel, ArrayRef<int64_t> shape, Type element,
                         const Twine &name);

/// Moves the kernel's body, from `first` on, to the emitter's position.
void moveBody(KernelOp kernel, Operation *first, Emitter &emit);

/// Asks LLVM to unroll a loop this many times, and no more. The op is an
/// `scf.for`, or the branch back to a loop's start.
void setUnrolling(Operation *loop, int32_t count);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_STEP_H
