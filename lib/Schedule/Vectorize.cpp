//===- Vectorize.cpp - Buffers that allow wide accesses -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Simplify.h"
#include "Schedule/FastPath.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::offload {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

static LogicalResult vectorize(KernelOp kernel, VectorizeAttr step) {
  if (failed(requireNoBlocks(kernel, step)) ||
      failed(requireRoom(kernel, step, 2)))
    return failure();
  ArrayRef<BlockArgument> parameters = kernel.getParameters();
  for (unsigned index : step.getBuffers())
    if (index >= parameters.size() ||
        !getBufferType(parameters[index].getType()))
      return refuse(kernel, step,
                    "parameter " + Twine(index) + " is not a buffer");
  // Items whose loads overlap are worth having even if they are not aligned.
  constexpr int64_t maxCopiedOps = 400;
  scf::IfOp fastPath = findFastPath(kernel);
  if (fastPath &&
      Mapping::get(kernel).threads.getResult(0) !=
          getAffineDimExpr(0, kernel.getContext()) &&
      countOps(kernel) <= maxCopiedOps) {
    gatherInvariants(kernel);
    Block *items = fastPath.thenBlock();
    SmallVector<Operation *> ops(
        llvm::make_pointer_range(items->without_terminator()));
    Emitter emit(items->getTerminator());
    IRMapping mapping;
    fastPath = emit.ifElse(
        emit.boolean(true), [] {},
        [&] {
          // LLVM would merge the two copies, and forget the alignment.
          auto keepApart = [&] {
            LLVM::CallIntrinsicOp::create(
                emit, emit.getStringAttr("llvm.sideeffect"), ValueRange());
          };
          keepApart();
          for (Operation *op : ops)
            emit.clone(*op, mapping);
          keepApart();
        });
    for (Operation *op : ops)
      op->moveBefore(fastPath.thenYield());
  } else {
    fastPath = getFastPath(kernel);
  }
  for (unsigned index : step.getBuffers())
    assumeLayout(fastPath, kernel.getArgument(index), BufferLayout::Aligned);
  return success();
}

namespace {
struct VectorizeStep : offload::impl::VectorizePassBase<VectorizeStep> {
  void runOnOperation() override {
    if (failed(applyNextStep(getOperation(), vectorize)))
      signalPassFailure();
  }
};
} // namespace
