//===- MathLibraries.cpp - Linking a GPU vendor's math library ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/MathLibraries.h"

#include "Conversion/Common/DeviceModule.h"
#include "Target/Toolchain.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::offload;

/// Upstream sends even these to the library, though the hardware has them.
static void useInstructions(llvm::Module &module) {
  namespace intrinsic = llvm::Intrinsic;
  const std::pair<StringRef, intrinsic::ID> exact[] = {
      {"fabs", intrinsic::fabs},        {"sqrt", intrinsic::sqrt},
      {"fma", intrinsic::fma},          {"floor", intrinsic::floor},
      {"ceil", intrinsic::ceil},        {"trunc", intrinsic::trunc},
      {"round", intrinsic::round},      {"rint", intrinsic::roundeven},
      {"fmax", intrinsic::maxnum},      {"fmin", intrinsic::minnum},
      {"copysign", intrinsic::copysign}};
  for (auto [name, id] : exact) {
    for (const char *pattern : {"__nv_{0}", "__nv_{0}f", "__ocml_{0}_f16",
                                "__ocml_{0}_f32", "__ocml_{0}_f64"}) {
      llvm::Function *function =
          module.getFunction(llvm::formatv(pattern, name).str());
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

/// ROCm's library reads its options from constants that the program defines.
static void defineRocmOptions(llvm::Module &module, StringRef arch) {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(arch);
  const std::pair<StringRef, unsigned> options[] = {
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0},
      {"__oclc_daz_opt", 0},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_wavefrontsize64", isa.Major < 10},
      {"__oclc_ISA_version", 1000 * isa.Major + 100 * isa.Minor + isa.Stepping},
      {"__oclc_ABI_version", 600}};
  for (auto [name, value] : options) {
    llvm::GlobalVariable *option = module.getGlobalVariable(name);
    if (!option || !option->isDeclaration())
      continue;
    option->setInitializer(
        llvm::ConstantInt::get(option->getValueType(), value));
    option->setConstant(true);
    option->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

LogicalResult offload::linkMathLibrary(Operation *source,
                                       llvm::Module &module) {
  StringRef arch = getArch(source);
  bool nvidia = getVendor(arch) == Vendor::Nvidia;
  useInstructions(module);
  LLVM::CallOp call = findCall(source, module, nvidia ? "__nv_" : "__ocml_");
  if (!call)
    return success();
  std::string file = nvidia ? findLibdevice() : findRocmLibrary("ocml.bc");
  if (file.empty())
    return emitError(call.getLoc())
           << "on " << arch << " this needs " << *call.getCallee() << " from "
           << (nvidia ? "libdevice, which was not found; install the CUDA "
                        "toolkit, or set CUDA_PATH"
                      : "ROCm's device library, which was not found; install "
                        "it, or set ROCM_PATH");
  if (failed(link(module, file, call.getLoc())))
    return failure();
  if (!nvidia)
    defineRocmOptions(module, arch);
  return success();
}
