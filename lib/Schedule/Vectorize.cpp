//===- Vectorize.cpp - Buffers that allow wide accesses -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/FastPath.h"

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
  scf::IfOp fastPath = getFastPath(kernel);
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
