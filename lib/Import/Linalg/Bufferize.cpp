//===- Bufferize.cpp - From tensors to linalg on memrefs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Bufferize.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Marks.h"

#include "Import/Linalg/ArgExtremes.h"
#include "Import/Linalg/Contractions.h"
#include "Import/Linalg/Deallocate.h"
#include "Import/Linalg/Destinations.h"
#include "Import/Linalg/Elementwise.h"
#include "Import/Linalg/Rows.h"
#include "Import/Linalg/Sizes.h"
#include "Import/Linalg/Softmax.h"
#include "Import/Linalg/Twins.h"
#include "Import/Reached.h"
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
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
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
}

/// A loop that was tiled on tensors passes one buffer from round to round.
static void dropSameBuffers(ModuleOp module) {
  SmallVector<Operation *> loops;
  module.walk([&](scf::ForOp loop) {
    if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<MemRefType>))
      loops.push_back(loop);
  });
  RewritePatternSet patterns(module.getContext());
  scf::ForOp::getCanonicalizationPatterns(patterns, module.getContext());
  (void)applyOpPatternsGreedily(
      loops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

void offload::getBufferizeDialects(DialectRegistry &registry) {
  OpPassManager pm(ModuleOp::getOperationName());
  addTosaPasses(pm);
  pm.addPass(createConvertShapeToStandardPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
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

/// A device fills a buffer sooner than it gets a copy, and a fill can be fused.
static void fillSplat(Operation *op) {
  constexpr int64_t fewElements = 64;
  auto type = op->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(op->getResult(0).getType())
                  : nullptr;
  auto splat = dyn_cast<tensor::SplatOp>(op);
  SplatElementsAttr constant;
  if (!type || type.getEncoding() ||
      !type.getElementType().isSignlessIntOrIndexOrFloat() ||
      (type.hasStaticShape() && type.getNumElements() <= fewElements) ||
      !(splat || matchPattern(op, m_Constant(&constant))))
    return;
  Emitter emit(op);
  Value element = splat ? splat.getInput()
                        : Value(arith::ConstantOp::create(
                              emit, constant.getSplatValue<TypedAttr>()));
  Value empty = tensor::EmptyOp::create(
      emit, type, splat ? splat.getDynamicSizes() : ValueRange());
  IRRewriter(op).replaceOp(op, linalg::FillOp::create(emit, element, empty));
}

/// Whether the tensor's buffer is written or freed before an op to which fusion
/// could move a read.
static bool changesEarly(bufferization::ToTensorOp op) {
  Value buffer = getUnderlyingBuffer(op.getBuffer());
  DenseSet<Operation *> users;
  forEachUseOfViews(buffer,
                    [&](OpOperand &use) { users.insert(use.getOwner()); });
  // A global has other names, and a callee may know it.
  auto global = buffer.getDefiningOp<memref::GetGlobalOp>();
  bool isGlobal =
      global && !SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
                     global, global.getNameAttr())
                     .getConstant();
  auto mayChange = [&](Operation *later) {
    if (isa<bufferization::ToTensorOp>(later) || isMemoryEffectFree(later) ||
        hasSingleEffect<MemoryEffects::Read>(later))
      return false;
    return users.contains(later) ||
           (isGlobal && (isa<CallOpInterface>(later) ||
                         llvm::any_of(later->getOperands(), [](Value operand) {
                           return isa<MemRefType>(operand.getType()) &&
                                  getUnderlyingBuffer(operand)
                                      .getDefiningOp<memref::GetGlobalOp>();
                         })));
  };
  bool hasChanged = false, isEarly = false;
  for (Operation *next = op->getNextNode(); next && !isEarly;
       next = next->getNextNode()) {
    next->walk([&](Operation *later) { hasChanged |= mayChange(later); });
    next->walk([&](linalg::LinalgOp later) {
      isEarly |= hasChanged && later.hasPureTensorSemantics();
    });
  }
  return isEarly;
}

static bool mayRegroup(ModuleOp module) {
  auto isEncoded = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.getEncoding();
  };
  return !module
              .walk([&](Operation *op) -> WalkResult {
                auto tensor = dyn_cast<bufferization::ToTensorOp>(op);
                // Upstream takes such a copy for dead, until it is bufferized.
                bool isUnused =
                    isa<bufferization::MaterializeInDestinationOp>(op) &&
                    op->getNumResults() && op->use_empty();
                return failure(isUnused || (tensor && changesEarly(tensor)) ||
                               llvm::any_of(op->getOperandTypes(), isEncoded));
              })
              .wasInterrupted();
}

static void flattenOnBuffers(ModuleOp module) {
  // The test that buffers lie apart is for the host alone.
  SymbolTable symbols(module);
  SetVector<Operation *> inThreads = findReached(
      module, symbols, llvm::IsaPred<scf::ForallOp, scf::ParallelOp, KernelOp>);
  SmallVector<linalg::LinalgOp> onBuffers;
  module.walk([&](linalg::LinalgOp op) {
    if (op.hasPureBufferSemantics() &&
        !inThreads.contains(op->getParentOfType<func::FuncOp>()))
      onBuffers.push_back(op);
  });
  llvm::for_each(onBuffers, flattenContraction);
}

/// Gathers the ops on tensors that should be one kernel.
static void regroup(ModuleOp module, bool flattens) {
  module.walk([](linalg::LinalgOp op) {
    if (op.hasPureTensorSemantics())
      checkSizes(op);
  });
  module.walk(fillSplat);
  dropUnreadOutputs(module);
  module.walk(splitArgExtreme);
  module.walk([&](linalg::LinalgOp op) {
    if (flattens && op.hasPureTensorSemantics())
      flattenContraction(op);
  });
  resolveSizes(module);
  fuseElementwise(module);
  fuseRows(module);
  module.walk([](linalg::LinalgOp op) {
    if (op.hasPureTensorSemantics() && op.hasDynamicShape())
      addRole(op, Role::SizesChecked);
  });
  resolveSizes(module);
}

LogicalResult
offload::bufferize(ModuleOp module, LinalgOptions options,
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
  module.walk([](linalg::SoftmaxOp op) {
    if (op.hasPureBufferSemantics())
      expandSoftmax(op);
  });
  if (options.flattens)
    flattenOnBuffers(module);
  if (!dense && !dialects.contains("bufferization"))
    return success();

  OpPassManager early(ModuleOp::getOperationName()), middle = early,
                                                     late = early, last = early;
  if (dialects.contains("tosa"))
    addTosaPasses(early);
  if (dialects.contains("shape"))
    early.addPass(createConvertShapeToStandardPass());
  if (contains<linalg::PackOp, linalg::UnPackOp>(module))
    early.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  if (failed(run(early)))
    return failure();
  if (!sparse)
    module.walk(checkShape);
  module.walk(decompose);
  middle.addPass(createConvertElementwiseToLinalgPass());
  module.walk([&](memref::AllocOp alloc) { addRole(alloc, Role::Original); });
  if (failed(run(middle)))
    return failure();
  bool regroups = options.fusion && !sparse && mayRegroup(module);
  if (regroups)
    regroup(module, options.flattens);

  markWritable(module);
  // It also folds, and so clears away what fusion has left behind.
  if (regroups || contains<vector::MaskOp>(module))
    late.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
  addBufferizePasses(late, sparse);
  if (!sparse && ((options.fusion && failed(writeToDestinations(module))) ||
                  failed(copyTwins(module))))
    return failure();
  if (failed(run(late)))
    return failure();

  dropSameBuffers(module);
  // This shows the copies of a slice onto itself.
  last.addNestedPass<func::FuncOp>(createCSEPass());
  if (failed(run(last)))
    return failure();
  module.walk([](memref::CopyOp copy) {
    if (copy.getSource() == copy.getTarget())
      copy.erase();
  });
  if (!sparse)
    freeTemporaries(module);
  module.walk([](memref::AllocOp alloc) { removeRole(alloc, Role::Original); });
  return success();
}
