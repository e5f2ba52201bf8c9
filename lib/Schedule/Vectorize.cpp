//===- Vectorize.cpp - Buffers that allow wide accesses -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Loops.h"
#include "Safety/Simplify.h"
#include "Schedule/FastPath.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::offload {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Items that slide one window share wide loads only if a round of the loop
/// moves it by a whole vector.
static void unrollWindows(Block &items) {
  items.walk([](memref::LoadOp load) {
    auto loop = dyn_cast<scf::ForOp>(load->getParentOp());
    if (!loop || load.getIndices().empty() || loop.getStaticTripCount() ||
        loop->hasAttr("loop_annotation") || countOps(loop) > 100 ||
        !loop.getOps<scf::ForOp>().empty())
      return;
    auto [factor, rest] = splitIndex(loop, load.getIndices().back());
    if (factor == 1 &&
        !llvm::all_of(llvm::make_first_range(rest.terms), isInvariant))
      setUnrolling(loop, 4);
  });
}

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
  // Items that share their loads are worth having even if they are not aligned,
  // but beside a staged input that copy would spill.
  constexpr int64_t maxCopiedOps = 400;
  scf::IfOp fastPath = findFastPath(kernel);
  if (fastPath && !Mapping::get(kernel).threads.isIdentity() &&
      llvm::none_of(getSteps(kernel), llvm::IsaPred<StageAttr>) &&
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
  if (Mapping::get(kernel).threads.getResult(0) !=
      getAffineDimExpr(0, kernel.getContext()))
    unrollWindows(*fastPath.thenBlock());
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
