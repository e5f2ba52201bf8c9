//===- Host.cpp - The CPU that the program runs on ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Host/Host.h"

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Target/Codegen.h"
#include "Target/Host/Link.h"
#include "Target/Host/Vectors.h"
#include "Target/Narrowing.h"

#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CALLLIBMPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {
struct CallLibm : offload::impl::CallLibmPassBase<CallLibm> {
  void runOnOperation() override {
    if (!contains<math::ExpM1Op>(getOperation()))
      return;
    RewritePatternSet patterns(&getContext());
    populateMathToLibmConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *op) {
      auto expm1 = dyn_cast<math::ExpM1Op>(op);
      return !expm1 || !isa<Float32Type, Float64Type>(
                           getElementTypeOrSelf(expm1.getType()));
    });
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void offload::buildCpuToLLVMPipeline(OpPassManager &pm) {
  ConvertVectorToLLVMPassOptions vectors;
  vectors.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectors));
  pm.addPass(createCallLibmPass());
  pm.addPass(createConvertMathToLLVMPass({/*approximateLog1p=*/false}));
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
}

std::string offload::getHostLevel() {
  if (!llvm::Triple(llvm::sys::getProcessTriple()).isX86())
    return "generic";
  llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  auto has = [&](std::initializer_list<StringRef> names) {
    return llvm::all_of(names,
                        [&](StringRef name) { return features.lookup(name); });
  };
  return !has({"sse4.2", "popcnt"})                   ? "x86-64"
         : !has({"avx2", "fma", "bmi2"})              ? "x86-64-v2"
         : !has({"avx512vl", "avx512bw", "avx512dq"}) ? "x86-64-v3"
                                                      : "x86-64-v4";
}

StringRef offload::getHostOf(StringRef arch) {
  if (arch.starts_with("x86-64"))
    return "x86-64";
  return arch == "aarch64" ||
                 llvm::Triple(llvm::sys::getProcessTriple()).isAArch64()
             ? "aarch64"
             : "x86-64";
}

std::string offload::getHostTriple(StringRef host) {
  return host == getHostOf("cpu") ? llvm::sys::getProcessTriple()
         : host == "aarch64"      ? "aarch64-unknown-linux-gnu"
                                  : "x86_64-unknown-linux-gnu";
}

HostTarget::HostTarget(StringRef arch) : Target(arch) {
  hardware.hasLongFloats = true;
}

void HostTarget::buildConversion(OpPassManager &pm) const {
  buildCpuToLLVMPipeline(pm);
}

std::string HostTarget::getTriple() const {
  return getHostTriple(getHostOf(getArch()));
}

std::string HostTarget::getProcessor() const {
  if (getArch() == "aarch64")
    return "generic";
  return getArch().starts_with("x86-64") ? getArch().str() : getHostLevel();
}

StringRef HostTarget::getFeatures() const {
  // Gathers and scatters are slower than scalar code on most processors.
  return llvm::Triple(getTriple()).isX86()
             ? "+prefer-no-gather,+prefer-no-scatter"
             : "";
}

void HostTarget::scopeAtomic(llvm::Instruction &atomic, bool) const {
  llvm::setAtomicSyncScopeID(&atomic, llvm::SyncScope::System);
}

LogicalResult HostTarget::optimize(Operation *, llvm::Module &module,
                                   llvm::TargetMachine &machine,
                                   unsigned optLevel) const {
  lowerYields(module);
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    // Intel's tuning keeps to half of AVX-512, which suits mixed code, not
    // kernels.
    function.addFnAttr("prefer-vector-width", "512");
    // A large frame must not step over the end of the stack.
    function.addFnAttr("probe-stack", "inline-asm");
    if (getArch() == "cpu")
      function.addFnAttr("tune-cpu", llvm::sys::getHostCPUName());
  }
  OwnPasses own;
  own.beforeVectorizer.addPass(KeepGathersScalar());
  own.last.addPass(SkipIdleArms());
  // Blocks that a CPU emulates are slow anyway, and so test what a GPU gets.
  if (llvm::any_of(module, std::mem_fn(&llvm::Function::isPresplitCoroutine)))
    own.last.addPass(NarrowArithmetic());
  offload::optimize(module, machine, optLevel, std::move(own));
  return success();
}

Codes HostTarget::generate(llvm::Module &module, llvm::TargetMachine &machine,
                           const CodeOptions &options) const {
  llvm::Expected<std::string> code =
      generateCode(module, machine, llvm::CodeGenFileType::ObjectFile);
  if (!code)
    return code.takeError();
  if (!options.linkCPU && !options.forOmpTarget)
    return SmallVector<Code, 2>{
        {llvm::object::IMG_Object, ".o", *code, /*isRelocatable=*/true}};
  code = linkForHost(*code, getTriple(), Linked::Image, {"libomp.so"});
  if (!code)
    return code.takeError();
  return SmallVector<Code, 2>{{llvm::object::IMG_Object, ".so", *code}};
}

TargetFamily offload::getHostFamily() {
  TargetFamily family{
      "cpu", [](StringRef arch) -> std::unique_ptr<Target> {
        if (!llvm::is_contained({"cpu", "x86-64", "x86-64-v2", "x86-64-v3",
                                 "x86-64-v4", "aarch64"},
                                arch))
          return nullptr;
        return std::make_unique<HostTarget>(arch);
      }};
  family.deviceKinds = {"cpu", "discrete"};
  return family;
}
