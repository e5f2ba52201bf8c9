//===- Codegen.cpp - LLVM's optimiser and code generators -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Codegen.h"

#include "Target/LargeFunctions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace mlir;
using namespace mlir::offload;

void offload::initializeTargets() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
offload::createTargetMachine(llvm::Module &module, StringRef triple,
                             StringRef cpu, StringRef features,
                             unsigned optLevel) {
  initializeTargets();
  module.setTargetTriple(llvm::Triple(triple));
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (!target)
    return makeError("this LLVM cannot generate code for " + triple + ": " +
                     problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.UseInitArray = true;
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), cpu, features, options, llvm::Reloc::PIC_,
      std::nullopt, llvm::CodeGenOptLevel(std::min(optLevel, 3u))));
  module.setDataLayout(machine->createDataLayout());
  module.setPICLevel(llvm::PICLevel::BigPIC);
  return machine;
}

static void freeze(llvm::Instruction &value) {
  auto *frozen =
      new llvm::FreezeInst(&value, "", std::next(value.getIterator()));
  value.replaceUsesWithIf(
      frozen, [&](llvm::Use &use) { return use.getUser() != frozen; });
}

/// LLVM 22 folds a select into a masked load by making a new load where the
/// select was, which may be after a store. A freeze between them prevents it.
static void pinMaskedLoads(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call && call->getIntrinsicID() == llvm::Intrinsic::masked_load)
      freeze(*call);
  }
}

/// A float that is out of range converts to poison, for which LLVM could drop a
/// bounds check, or keep bits that the type does not have. With fast math, a
/// float can be poison itself.
static void freezeConversions(llvm::Function &function) {
  bool isFast = llvm::any_of(llvm::instructions(function),
                             [](llvm::Instruction &instruction) {
                               return isa<llvm::FPMathOperator>(instruction) &&
                                      instruction.hasPoisonGeneratingFlags();
                             });
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) ||
        (isFast && isa<llvm::BitCastInst>(instruction) &&
         instruction.getType()->isIntOrIntVectorTy()))
      freeze(instruction);
}

/// LLVM takes the byte of an i1 for 0 or 1, but other code stores any truth.
static void widenBooleans(llvm::Function &function) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::getLoadStorePointerOperand(&instruction) ||
        !llvm::getLoadStoreType(&instruction)->isIntegerTy(1))
      continue;
    llvm::IRBuilder<> builder(&instruction);
    if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->replaceAllUsesWith(builder.CreateIsNotNull(builder.CreateLoad(
          builder.getInt8Ty(), load->getPointerOperand(), load->isVolatile())));
      load->eraseFromParent();
    } else {
      instruction.setOperand(0, builder.CreateZExt(instruction.getOperand(0),
                                                   builder.getInt8Ty()));
    }
  }
}

static void
runPasses(llvm::Module &module, llvm::TargetMachine &machine, unsigned optLevel,
          function_ref<llvm::ModulePassManager(llvm::PassBuilder &)> build) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = optLevel > 1;
  // No extension point lies between the vectoriser and that fold.
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerAfterPassCallback(
      [](StringRef pass, llvm::Any unit, const llvm::PreservedAnalyses &) {
        if (pass == "LoopVectorizePass")
          pinMaskedLoads(*const_cast<llvm::Function *>(
              llvm::any_cast<const llvm::Function *>(unit)));
      });
  LargeFunctions large(module, callbacks);
  llvm::for_each(module, pinMaskedLoads);
  llvm::for_each(module, widenBooleans);
  llvm::for_each(module, freezeConversions);
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  build(builder).run(module, modules);
}

void offload::optimize(llvm::Module &module, llvm::TargetMachine &machine,
                       unsigned optLevel, OwnPasses own) {
  runPasses(module, machine, optLevel, [&](llvm::PassBuilder &builder) {
    using Level = llvm::OptimizationLevel;
    const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
    if (optLevel > 1)
      builder.registerVectorizerStartEPCallback(
          [&](llvm::FunctionPassManager &passes, Level) {
            passes.addPass(std::move(own.beforeVectorizer));
          });
    llvm::ModulePassManager passes =
        builder.buildPerModuleDefaultPipeline(levels[std::min(optLevel, 3u)]);
    if (optLevel > 1)
      passes.addPass(
          llvm::createModuleToFunctionPassAdaptor(std::move(own.last)));
    return passes;
  });
}

/// Whether it only hands its arguments on to the runtime, once.
static bool isGlue(const llvm::Function &function) {
  SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      backEdges;
  if (!function.isDeclaration())
    llvm::FindFunctionBackedges(function, backEdges);
  return backEdges.empty() && !function.isPresplitCoroutine() &&
         llvm::none_of(llvm::instructions(function),
                       [](const llvm::Instruction &instruction) {
                         return isa<llvm::BinaryOperator>(instruction) &&
                                !instruction.getType()->isIntegerTy();
                       });
}

void offload::optimizeHost(llvm::Module &module, llvm::TargetMachine &machine,
                           unsigned optLevel) {
  // In more code than this, the optimiser saves the code generator more time
  // than it takes.
  constexpr unsigned maxInstructions = 2000;
  if (!optLevel || module.getInstructionCount() > maxInstructions ||
      !llvm::all_of(module, isGlue))
    return optimize(module, machine, std::min(optLevel, 2u));
  // The whole pipeline would take a quarter of a small kernel's compile time.
  runPasses(module, machine, optLevel, [](llvm::PassBuilder &builder) {
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(
        passes, "function(sroa,early-cse,instcombine<no-verify-fixpoint>,"
                "simplifycfg),globaldce"));
    return passes;
  });
}

/// The x86 back end calls this even to move a bf16, and Debian 12's libgcc
/// lacks it. It leaves a value that is already a bf16 as it is, NaNs too.
static void defineBf16Rounding(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  constexpr StringLiteral name = "__truncsfbf2";
  auto isBf16 = [](llvm::Value *value) {
    return value->getType()->getScalarType()->isBFloatTy();
  };
  if (module.getFunction(name) ||
      llvm::none_of(module, [&](llvm::Function &function) {
        return llvm::any_of(
            llvm::instructions(function), [&](llvm::Instruction &instruction) {
              return isBf16(&instruction) ||
                     llvm::any_of(instruction.operands(), isBf16);
            });
      }))
    return;
  // The result is returned as a `half` is, which needs no helper itself.
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getHalfTy(), builder.getFloatTy(), false),
      llvm::GlobalValue::InternalLinkage, name, module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value *value = function->getArg(0),
              *bits = builder.CreateBitCast(value, builder.getInt32Ty());
  llvm::Value *bias =
      builder.CreateAdd(builder.CreateAnd(builder.CreateLShr(bits, 16), 1),
                        builder.getInt32(0x7FFF));
  llvm::Value *quiet = builder.CreateSelect(
      builder.CreateIsNull(builder.CreateAnd(bits, 0xFFFF)), bits,
      builder.CreateOr(bits, 0x400000));
  bits = builder.CreateSelect(builder.CreateFCmpUNO(value, value), quiet,
                              builder.CreateAdd(bits, bias));
  builder.CreateRet(builder.CreateBitCast(
      builder.CreateTrunc(builder.CreateLShr(bits, 16), builder.getInt16Ty()),
      builder.getHalfTy()));

  // Rounding to odd first keeps the second rounding right.
  auto *wide = llvm::Function::Create(
      llvm::FunctionType::get(builder.getHalfTy(), builder.getDoubleTy(),
                              false),
      llvm::GlobalValue::InternalLinkage, "__truncdfbf2", module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", wide));
  bits = builder.CreateBitCast(wide->getArg(0), builder.getInt64Ty());
  constexpr uint64_t dropped = (1 << 29) - 1;
  llvm::Value *sticky = builder.CreateAdd(builder.CreateAnd(bits, dropped),
                                          builder.getInt64(dropped));
  bits = builder.CreateAnd(builder.CreateOr(bits, sticky), ~dropped);
  value = builder.CreateFPTrunc(
      builder.CreateBitCast(bits, builder.getDoubleTy()), builder.getFloatTy());
  builder.CreateRet(builder.CreateCall(function, value));
}

llvm::Expected<std::string> offload::generateCode(llvm::Module &module,
                                                  llvm::TargetMachine &machine,
                                                  llvm::CodeGenFileType type) {
  if (machine.getTargetTriple().isX86())
    defineBf16Rounding(module);
  // By default LLVM prints an error and exits.
  std::string problems;
  module.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *text) {
        llvm::raw_string_ostream stream(*static_cast<std::string *>(text));
        llvm::DiagnosticPrinterRawOStream printer(stream);
        if (info->getSeverity() == llvm::DS_Error && stream.str().empty())
          info->print(printer);
      },
      &problems);
  SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    problems = "LLVM cannot emit this kind of file";
  else
    passes.run(module);
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (!problems.empty())
    return makeError(problems);
  return std::string(code);
}

std::string offload::printModule(const llvm::Module &module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

void offload::setDataLayout(Operation *module, StringRef triple) {
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(module->getContext(),
                                  llvm::Triple(triple).computeDataLayout()));
}
