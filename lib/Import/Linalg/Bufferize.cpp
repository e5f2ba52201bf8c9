//===- Bufferize.cpp - From tensors to linalg on memrefs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Bufferize.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Marks.h"

#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ShapeToStandard/ShapeToStandard.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/SparseTensor/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::offload;

static void addTosaPasses(OpPassManager &pm) {
  tosa::addTosaToLinalgPasses(pm, {}, {}, /*validationOptions=*/std::nullopt);
  pm.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
  pm.addPass(createTosaToSCFPass());
  pm.addPass(createTosaToTensorPass());
}

static void addBufferizePasses(OpPassManager &pm, bool sparse) {
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
  if (sparse) {
    pm.addPass(createLinalgGeneralizeNamedOpsPass());
    pm.addPass(createSparsificationAndBufferizationPass());
    pm.addPass(createStorageSpecifierToLLVMPass());
  } else {
    bufferization::OneShotBufferizePassOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.functionBoundaryTypeConversion =
        bufferization::LayoutMapOption::IdentityLayoutMap;
    pm.addPass(bufferization::createOneShotBufferizePass(options));
  }
  pm.addPass(createConvertBufferizationToMemRefPass());
  // This removes the copies of a slice onto itself.
  pm.addNestedPass<func::FuncOp>(createCSEPass());
}

void offload::getBufferizeDialects(DialectRegistry &registry) {
  OpPassManager pm(ModuleOp::getOperationName());
  addTosaPasses(pm);
  pm.addPass(createConvertShapeToStandardPass());
  addBufferizePasses(pm, /*sparse=*/false);
  addBufferizePasses(pm, /*sparse=*/true);
  pm.getDependentDialects(registry);
}

/// Expands the ops that have no loops of their own.
static void decompose(Operation *op) {
  IRRewriter rewriter(op);
  if (isa<linalg::PackOp, linalg::UnPackOp>(op)) {
    // Upstream lowers only tiles that the packed type shows.
    if (auto pack = dyn_cast<linalg::PackOp>(op))
      (void)linalg::lowerPack(rewriter, pack);
    else
      (void)linalg::lowerUnPack(rewriter, cast<linalg::UnPackOp>(op));
  } else if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
             softmax && softmax.hasPureTensorSemantics()) {
    if (auto results = softmax.decomposeOperation(rewriter); succeeded(results))
      rewriter.replaceOp(op, *results);
  }
}

namespace {

/// Frees the buffers that bufferization made, where nothing can outlive their
/// block. Upstream's pass would refuse a program that frees any by itself.
class Deallocator {
public:
  explicit Deallocator(ModuleOp module) : symbols(module) {}

  void visit(Operation *op) {
    for (Value result : op->getResults()) {
      if (!isFresh(result) || countEscapes(result))
        continue;
      Emitter emit(op->getLoc(), op->getBlock()->getTerminator());
      memref::DeallocOp::create(emit, result);
    }
  }

private:
  /// Whether the use may free the buffer, or keep its address.
  bool takesOver(OpOperand &use) {
    Operation *user = use.getOwner();
    auto call = dyn_cast<CallOpInterface>(user);
    if (!call)
      return isa<memref::DeallocOp, memref::ReallocOp,
                 memref::ExtractAlignedPointerAsIndexOp,
                 UnrealizedConversionCastOp>(user) ||
             (isa<memref::StoreOp>(user) && use.getOperandNumber() == 0);
    auto callee =
        isa<func::CallOp>(user)
            ? symbols.lookup<func::FuncOp>(cast<func::CallOp>(user).getCallee())
            : nullptr;
    // By upstream's convention, an external function only borrows.
    if (!callee || callee.isExternal())
      return !callee;
    Value parameter = callee.getArgument(use.getOperandNumber());
    auto [known, isNew] = takenOver.try_emplace(parameter, true);
    if (!isNew)
      return known->second;
    bool takes = false;
    forEachUseOfViews(parameter,
                      [&](OpOperand &inner) { takes |= takesOver(inner); });
    return takenOver[parameter] = takes;
  }

  /// Counts the uses through which the buffer may be freed, or leave its block.
  unsigned countEscapes(Value buffer) {
    unsigned count = 0;
    forEachUseOfViews(buffer, [&](OpOperand &use) {
      Operation *local =
          buffer.getParentBlock()->findAncestorOpInBlock(*use.getOwner());
      count += !local || local->hasTrait<OpTrait::IsTerminator>() ||
               local->getName().getDialectNamespace() == "async" ||
               takesOver(use);
    });
    return count;
  }

  /// Whether it is a new buffer that nothing else owns.
  bool isFresh(Value value) {
    Operation *op = value.getDefiningOp();
    if (isa_and_nonnull<memref::AllocOp>(op))
      return !hasRole(op, Role::Original);
    auto call = dyn_cast_or_null<func::CallOp>(op);
    auto callee =
        call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
    if (!callee || !callee.getBody().hasOneBlock() ||
        !isa<MemRefType>(value.getType()) || !active.insert(callee).second)
      return false;
    Value returned = stripCasts(callee.front().getTerminator()->getOperand(
        cast<OpResult>(value).getResultNumber()));
    bool fresh = isFresh(returned) && countEscapes(returned) == 1;
    active.erase(callee);
    return fresh;
  }

  SymbolTable symbols;
  DenseSet<Operation *> active;
  DenseMap<Value, bool> takenOver;
};

} // namespace

LogicalResult
offload::bufferize(ModuleOp module,
                   function_ref<LogicalResult(OpPassManager &)> run) {
  llvm::StringSet<> dialects;
  bool dense = false, sparse = false;
  auto note = [&](TypeRange types) {
    for (Type type : types) {
      dense |= isa<TensorType>(type);
      sparse |= bool(sparse_tensor::getSparseTensorEncoding(type));
    }
  };
  module.walk([&](Operation *op) {
    dialects.insert(op->getName().getDialectNamespace());
    note(op->getResultTypes());
    if (auto function = dyn_cast<func::FuncOp>(op))
      note(function.getArgumentTypes());
  });
  if (!dense && !dialects.contains("bufferization"))
    return success();

  OpPassManager early(ModuleOp::getOperationName()), late = early;
  if (dialects.contains("tosa"))
    addTosaPasses(early);
  if (dialects.contains("shape"))
    early.addPass(createConvertShapeToStandardPass());
  if (contains<linalg::PackOp, linalg::UnPackOp>(module))
    early.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  if (failed(run(early)))
    return failure();
  module.walk(decompose);

  Builder builder(module);
  module.walk([&](memref::AllocOp alloc) { addRole(alloc, Role::Original); });
  // A tensor is a value, so a caller that we cannot see must find it unchanged.
  StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
  for (auto function : module.getOps<func::FuncOp>())
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (function.isPublic() && isa<TensorType>(type) &&
          !function.getArgAttr(index, writable))
        function.setArgAttr(index, writable, builder.getBoolAttr(false));
  addBufferizePasses(late, sparse);
  if (failed(run(late)))
    return failure();

  module.walk([](memref::CopyOp copy) {
    if (copy.getSource() == copy.getTarget())
      copy.erase();
  });
  Deallocator deallocator(module);
  if (!sparse)
    module.walk([&](Operation *op) { deallocator.visit(op); });
  module.walk([](memref::AllocOp alloc) { removeRole(alloc, Role::Original); });
  return success();
}
