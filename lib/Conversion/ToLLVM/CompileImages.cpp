//===- CompileImages.cpp - Device modules as packaged images --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/Common/DeviceModule.h"
#include "Conversion/ToLLVM/Upstream.h"
#include "Target/Codegen.h"
#include "Target/Legalize.h"
#include "Target/MathLibraries.h"
#include "offload/Target/Passes.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::offload {
#define GEN_PASS_DEF_COMPILEIMAGESPASS
#include "offload/Target/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;
using llvm::CodeGenFileType;
using llvm::object::ImageKind;

namespace {

struct Code {
  ImageKind kind;
  StringRef suffix;
  std::string bytes;
};
using Codes = llvm::Expected<SmallVector<Code, 2>>;

struct CompileImages : offload::impl::CompileImagesPassBase<CompileImages> {
  using CompileImagesPassBase::CompileImagesPassBase;

  void runOnOperation() override {
    for (Operation *module : getDeviceModules(getOperation())) {
      if (failed(compile(module)))
        return signalPassFailure();
      module->erase();
    }
  }

  LogicalResult compile(Operation *source);
  Codes generateForNvidia(llvm::Module &module, llvm::TargetMachine &machine,
                          bool needsCubin);
  Codes generateElf(llvm::Module &module, llvm::TargetMachine &machine,
                    bool link);
  llvm::Error save(StringRef arch, StringRef suffix, StringRef bytes) {
    if (saveTemps.empty())
      return llvm::Error::success();
    return writeFile((saveTemps + "." + arch + suffix).str(), bytes);
  }
};

} // namespace

static std::string getTriple(Vendor vendor) {
  return vendor == Vendor::Nvidia ? "nvptx64-nvidia-cuda"
         : vendor == Vendor::Amd  ? "amdgcn-amd-amdhsa"
                                  : llvm::sys::getProcessTriple();
}

/// The oldest PTX that has what we use, so that older drivers accept it.
static StringRef getPtxVersion(StringRef arch) {
  return StringSwitch<StringRef>(arch)
      .Cases({"sm_100", "sm_100a"}, "+ptx86")
      .Cases({"sm_120", "sm_120a"}, "+ptx87")
      .Cases({"sm_103", "sm_121"}, "+ptx88")
      .Case("sm_110", "+ptx90")
      .Default("+ptx80");
}

Codes CompileImages::generateForNvidia(llvm::Module &module,
                                       llvm::TargetMachine &machine,
                                       bool needsCubin) {
  llvm::Expected<std::string> ptx =
      generateCode(module, machine, CodeGenFileType::AssemblyFile);
  if (!ptx)
    return ptx.takeError();
  *ptx = legalizePtx(*ptx);
  SmallVector<Code, 2> codes;
  // libomptarget cannot load PTX.
  if (!needsCubin)
    codes.push_back({ImageKind::IMG_PTX, ".ptx", *ptx});
  std::string ptxas = findPtxas();
  if (ptxas.empty() && needsCubin)
    return makeError("the omptarget runtime needs ptxas, which was not found; "
                     "install the CUDA "
                     "toolkit, or set CUDA_PATH");
  if (ptxas.empty())
    return codes;
  std::vector<std::string> command = {
      ptxas, "-arch", machine.getTargetCPU().str(), "{in}", "-o", "{out}"};
  if (debug)
    command.emplace_back("-lineinfo");
  llvm::Expected<std::string> cubin = runOnBytes(command, *ptx, ".ptx");
  if (!cubin) {
    // If it refuses the header alone, the target or the version is to blame.
    StringRef text = *ptx;
    size_t end = text.find('\n', text.find(".address_size"));
    llvm::Error unfit =
        runOnBytes(command, text.substr(0, end + 1), ".ptx").takeError();
    if (!unfit || needsCubin) {
      consumeError(std::move(unfit));
      return cubin.takeError();
    }
    consumeError(cubin.takeError());
    remarkMissed(getOperation().getLoc(), "ptxas",
                 "the code for " + machine.getTargetCPU() +
                     " is PTX alone, which the driver will assemble: " +
                     toString(std::move(unfit)));
    return codes;
  }
  codes.push_back({ImageKind::IMG_Cubin, ".cubin", *cubin});
  return codes;
}

Codes CompileImages::generateElf(llvm::Module &module,
                                 llvm::TargetMachine &machine, bool link) {
  llvm::Expected<std::string> code =
      generateCode(module, machine, CodeGenFileType::ObjectFile);
  if (!code)
    return code.takeError();
  if (!link)
    return SmallVector<Code, 2>{{ImageKind::IMG_Object, ".o", *code}};
  std::vector<std::string> command;
  if (machine.getTargetTriple().isAMDGPU()) {
    llvm::Expected<std::string> lld = findLld();
    if (!lld)
      return lld.takeError();
    command = {*lld, "-shared", "--no-undefined", "{in}", "-o", "{out}"};
  } else {
    if (llvm::Error error = getLinkCommand().moveInto(command))
      return error;
    command.insert(command.end(), {"-shared", "-nostartfiles",
                                   "-Wl,--no-undefined", "-Wl,-Bsymbolic"});
    addLibrary(command, "libomp.so");
  }
  llvm::Expected<std::string> library = runOnBytes(command, *code, ".o");
  if (!library)
    return library.takeError();
  return SmallVector<Code, 2>{{ImageKind::IMG_Object, ".so", *library}};
}

/// Those of `names` that the code itself defines.
static SmallVector<StringRef> findDefined(const Code &code,
                                          ArrayRef<StringRef> names) {
  llvm::StringSet<> defined;
  if (code.kind == ImageKind::IMG_PTX) {
    for (StringRef rest : llvm::drop_begin(llvm::split(code.bytes, ".entry ")))
      defined.insert(rest.split('(').first);
  } else if (auto file = llvm::expectedToOptional(
                 llvm::object::ObjectFile::createObjectFile(
                     {code.bytes, "image"}))) {
    for (const llvm::object::SymbolRef &symbol : (*file)->symbols())
      if (!(llvm::expectedToOptional(symbol.getFlags()).value_or(-1) &
            llvm::object::SymbolRef::SF_Undefined))
        defined.insert(llvm::expectedToOptional(symbol.getName()).value_or(""));
  }
  return llvm::filter_to_vector(
      names, [&](StringRef name) { return defined.contains(name); });
}

static std::string package(const Code &code, StringRef triple, StringRef arch) {
  llvm::object::OffloadBinary::OffloadingImage image;
  image.TheImageKind = code.kind;
  // The code belongs to none of the languages that LLVM lists.
  image.TheOffloadKind = llvm::object::OFK_None;
  image.Flags = 0;
  image.StringData["triple"] = triple;
  image.StringData["arch"] = arch;
  image.Image = llvm::MemoryBuffer::getMemBuffer(code.bytes, "", false);
  return std::string(llvm::object::OffloadBinary::write(image));
}

LogicalResult CompileImages::compile(Operation *source) {
  auto fail = [&](llvm::Error error) -> LogicalResult {
    return emitError(source->getLoc())
           << "cannot compile for " << getArch(source) << ": "
           << toString(std::move(error));
  };
  auto runtime = source->getAttrOfType<StringAttr>(mark::runtime);
  if (!runtime)
    return requireMark(source, "", "offload-pack-scalars");
  if (failed(checkLowered(source)))
    return failure();
  Vendor vendor = *getVendor(getArch(source));
  std::string arch =
      getArch(source) == "cpu" ? getHostLevel() : getArch(source).str();
  std::string triple = getTriple(vendor);
  SmallVector<StringRef> entries;
  for (auto function : source->getRegion(0).getOps<LLVM::LLVMFuncOp>()) {
    if (function->hasAttr(mark::entry))
      entries.push_back(function.getName());
    else if (!function.isExternal())
      function.setLinkage(LLVM::Linkage::Internal);
  }
  if (debug)
    addLineTables(source, vendor == Vendor::Nvidia);

  setDataLayout(source, triple);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, "offload");
  if (!module)
    return failure();
  StringRef features = vendor == Vendor::Nvidia ? getPtxVersion(arch) : "";
  // Gathers and scatters are slower than scalar code on most processors.
  if (llvm::Triple(triple).isX86())
    features = "+prefer-no-gather,+prefer-no-scatter";
  auto machine = createTargetMachine(*module, triple, arch, features, optLevel);
  if (!machine)
    return fail(machine.takeError());
  legalize(source, *module);
  if (vendor != Vendor::Cpu && failed(linkMathLibrary(source, *module)))
    return failure();
  lowerYields(*module);
  for (llvm::Function &function : *module) {
    if (vendor != Vendor::Cpu || function.isDeclaration())
      continue;
    // Intel's tuning keeps to half of AVX-512, which suits mixed code, not
    // kernels.
    function.addFnAttr("prefer-vector-width", "512");
    // A large frame must not step over the end of the stack.
    function.addFnAttr("probe-stack", "inline-asm");
    if (getArch(source) == "cpu")
      function.addFnAttr("tune-cpu", llvm::sys::getHostCPUName());
  }
  // A GPU's libraries count on the optimiser to drop what does not apply.
  optimize(*module, **machine,
           std::max<unsigned>(optLevel, vendor != Vendor::Cpu));
  if (vendor != Vendor::Cpu)
    legalizeOptimized(*module);
  if (llvm::Error error = save(getArch(source), ".ll",
                               saveTemps.empty() ? "" : printModule(*module)))
    return fail(std::move(error));

  bool link = vendor == Vendor::Amd || linkCPU || runtime == "omptarget";
  Codes codes =
      vendor == Vendor::Nvidia
          ? generateForNvidia(*module, **machine, runtime == "omptarget")
          : generateElf(*module, **machine, link);
  if (!codes)
    return fail(codes.takeError());
  OpBuilder builder(source);
  for (const Code &code : *codes) {
    if (llvm::Error error = save(getArch(source), code.suffix, code.bytes))
      return fail(std::move(error));
    ImageOp::create(builder, source->getLoc(), triple, getArch(source), runtime,
                    builder.getStrArrayAttr(findDefined(code, entries)),
                    package(code, triple, arch),
                    /*relocatable=*/vendor == Vendor::Cpu && !link);
  }
  return success();
}
