//===- Gpu.cpp - What the GPUs' targets share -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Gpu.h"

#include "Target/Codegen.h"
#include "Target/Narrowing.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::offload;

/// The steps that upstream's conversion for CPUs takes first by itself.
static void expandVectorsForGpu(Operation *module) {
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isa_and_nonnull<vector::VectorDialect>(op->getDialect()))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  RewritePatternSet patterns(module->getContext());
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

LogicalResult GpuTarget::prepareConversion(Operation *module) const {
  expandVectorsForGpu(module);
  return success();
}

/// Upstream sends even these to the library, though the hardware has them.
static void useInstructions(llvm::Module &module, StringRef prefix) {
  namespace intrinsic = llvm::Intrinsic;
  const std::pair<StringRef, intrinsic::ID> exact[] = {
      {"fabs", intrinsic::fabs},        {"sqrt", intrinsic::sqrt},
      {"fma", intrinsic::fma},          {"floor", intrinsic::floor},
      {"ceil", intrinsic::ceil},        {"trunc", intrinsic::trunc},
      {"round", intrinsic::round},      {"rint", intrinsic::roundeven},
      {"fmax", intrinsic::maxnum},      {"fmin", intrinsic::minnum},
      {"copysign", intrinsic::copysign}};
  for (auto [name, id] : exact) {
    for (StringRef type : {"", "f", "_f16", "_f32", "_f64"}) {
      llvm::Function *function =
          module.getFunction((prefix + name + type).str());
      if (!function)
        continue;
      function->replaceAllUsesWith(intrinsic::getOrInsertDeclaration(
          &module, id, function->getReturnType()));
      function->eraseFromParent();
    }
  }
}

static LLVM::CallOp findCall(Operation *source, llvm::Module &module,
                             StringRef prefix) {
  LLVM::CallOp found;
  source->walk([&](LLVM::CallOp call) {
    if (!found && call.getCallee().value_or("").starts_with(prefix) &&
        module.getFunction(*call.getCallee()))
      found = call;
  });
  return found;
}

static LogicalResult link(llvm::Module &module, StringRef file, Location loc) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(file, problem, module.getContext());
  if (!library)
    return emitError(loc) << "cannot read " << file << ": "
                          << problem.getMessage();
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  auto internalize = [](llvm::Module &merged, const llvm::StringSet<> &added) {
    llvm::internalizeModule(merged, [&](const llvm::GlobalValue &value) {
      return !added.contains(value.getName());
    });
  };
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded, internalize))
    return emitError(loc) << "cannot link " << file;
  return success();
}

/// From sm_100, LLVM cannot select a truncation of two words to two bits.
static llvm::Value *testLowBits(llvm::Instruction &truncation) {
  llvm::IRBuilder<> builder(&truncation);
  return builder.CreateIsNotNull(
      builder.CreateAnd(truncation.getOperand(0), 1));
}

/// LLVM never finishes with a choice between f80s, but can choose their bits.
static llvm::Value *chooseBits(llvm::Instruction &choice) {
  llvm::IRBuilder<> builder(&choice);
  llvm::Type *type = choice.getType(),
             *bits = type->getWithNewType(builder.getIntNTy(80));
  auto *phi = dyn_cast<llvm::PHINode>(&choice);
  llvm::Instruction *copy = builder.Insert(choice.clone());
  copy->setFastMathFlags({});
  copy->mutateType(bits);
  for (llvm::Use &use : llvm::drop_begin(copy->operands(), phi ? 0 : 1)) {
    builder.SetInsertPoint(
        phi ? phi->getIncomingBlock(use.getOperandNo())->getTerminator()
            : copy);
    use = builder.CreateBitCast(use, bits);
  }
  builder.SetInsertPoint(*copy->getInsertionPointAfterDef());
  return builder.CreateBitCast(copy, type);
}

/// Rewrites what the optimiser makes, and a back end cannot take.
static void legalizeOptimized(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction &old :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      llvm::Type *type = old.getType();
      if (isa<llvm::TruncInst>(old) && type->isVectorTy() &&
          type->isIntOrIntVectorTy(1))
        old.replaceAllUsesWith(testLowBits(old));
      else if (isa<llvm::SelectInst, llvm::PHINode>(old) &&
               type->getScalarType()->isX86_FP80Ty())
        old.replaceAllUsesWith(chooseBits(old));
      else
        continue;
      old.eraseFromParent();
    }
  }
}

LogicalResult GpuTarget::optimize(Operation *source, llvm::Module &module,
                                  llvm::TargetMachine &machine,
                                  unsigned optLevel) const {
  MathLibrary library = getMathLibrary();
  useInstructions(module, library.prefix);
  if (LLVM::CallOp call = findCall(source, module, library.prefix)) {
    if (library.file.empty())
      return emitError(call.getLoc())
             << "on " << getArch() << " this needs " << *call.getCallee()
             << " from " << library.missing;
    if (failed(link(module, library.file, call.getLoc())))
      return failure();
    configureLibrary(module);
  }
  // The libraries count on the optimiser to drop what does not apply.
  OwnPasses own;
  own.last.addPass(NarrowArithmetic());
  offload::optimize(module, machine, std::max(optLevel, 1u), std::move(own));
  legalizeOptimized(module);
  return success();
}
