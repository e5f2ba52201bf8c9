//===- Destinations.cpp - Results that name their buffers -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Destinations.h"

#include "Analysis/Kernels.h"
#include "Import/Linalg/InPlace.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::bufferization;

static bool isDestination(Value tensor) {
  return llvm::any_of(tensor.getUses(), [](OpOperand &use) {
    auto op = dyn_cast<MaterializeInDestinationOp>(use.getOwner());
    return op && &use == &op.getDestMutable();
  });
}

/// A dynamic size is checked only at the copy, and a destination that others
/// read would make the bufferizer copy what they read instead.
static Value extract(RewriterBase &rewriter, SubsetInsertionOpInterface op,
                     tensor::EmptyOp empty, Operation *user) {
  auto copy = dyn_cast<MaterializeInDestinationOp>(*op);
  if (!copy || !empty.getType().hasStaticShape() ||
      !cast<ShapedType>(copy.getDest().getType()).hasStaticShape() ||
      !copy.getDest().hasOneUse() || !isa<BlockArgument>(copy.getDest()) ||
      user->getBlock() != copy->getBlock())
    return nullptr;
  // A later op could update in place what has already been handed over.
  for (Value value = copy.getSource(); value != empty;) {
    auto producer = value.getDefiningOp<DestinationStyleOpInterface>();
    if (!producer || !value.hasOneUse())
      return nullptr;
    value = producer.getTiedOpOperand(cast<OpResult>(value))->get();
  }
  return buildSubsetExtraction(rewriter, op, empty, user);
}

void offload::markWritable(ModuleOp module) {
  Builder builder(module);
  // A tensor is a value, so a caller that we cannot see must find it unchanged.
  StringRef writable = BufferizationDialect::kWritableAttrName;
  for (auto function : module.getOps<func::FuncOp>())
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (function.isPublic() && isa<TensorType>(type) &&
          !function.getArgAttr(index, writable))
        function.setArgAttr(
            index, writable,
            builder.getBoolAttr(!function.isExternal() &&
                                isDestination(function.getArgument(index))));
}

LogicalResult offload::writeToDestinations(ModuleOp module) {
  if (!contains<MaterializeInDestinationOp>(module))
    return success();
  IRRewriter rewriter(module);
  return analyzeInPlace(module, [&](OneShotAnalysisState &state) {
    return eliminateEmptyTensors(rewriter, module, state, extract);
  });
}
