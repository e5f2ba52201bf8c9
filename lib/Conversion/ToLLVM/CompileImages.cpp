//===- CompileImages.cpp - Device modules as packaged images --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/ToLLVM/Upstream.h"
#include "Target/Codegen.h"
#include "Target/Legalize.h"
#include "Target/Target.h"
#include "offload/Target/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/OffloadBinary.h"

namespace mlir::offload {
#define GEN_PASS_DEF_COMPILEIMAGESPASS
#include "offload/Target/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;
namespace {

using Images = std::vector<OwningOpRef<ImageOp>>;

struct CompileImages : offload::impl::CompileImagesPassBase<CompileImages> {
  using CompileImagesPassBase::CompileImagesPassBase;

  void runOnOperation() override {
    SmallVector<Operation *> modules = getDeviceModules(getOperation());
    std::vector<Images> images(modules.size());
    if (failed(failableParallelForEachN(
            &getContext(), 0, modules.size(),
            [&](size_t i) { return compile(modules[i], images[i]); })))
      return signalPassFailure();
    for (auto [module, made] : llvm::zip(modules, images)) {
      for (OwningOpRef<ImageOp> &image : made)
        OpBuilder(module).insert(image.release());
      module->erase();
    }
  }

  LogicalResult compile(Operation *source, Images &images);
  llvm::Error save(StringRef arch, StringRef suffix, StringRef bytes) {
    if (saveTemps.empty())
      return llvm::Error::success();
    return writeFile((saveTemps + "." + arch + suffix).str(), bytes);
  }
};

} // namespace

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

LogicalResult CompileImages::compile(Operation *source, Images &images) {
  const Target &target = *getTarget(source);
  StringRef arch = target.getArch();
  auto fail = [&](llvm::Error error) -> LogicalResult {
    return emitError(source->getLoc()) << "cannot compile for " << arch << ": "
                                       << toString(std::move(error));
  };
  StringAttr runtime = getMark<DeviceAttr>(source).getRuntime();
  if (!runtime)
    return requirePass(source, "offload-pack-scalars");
  if (failed(checkLowered(source)))
    return failure();
  SmallVector<StringRef> entries;
  for (auto function : source->getRegion(0).getOps<LLVM::LLVMFuncOp>()) {
    if (hasRole(function, Role::Entry))
      entries.push_back(function.getName());
    else if (!function.isExternal())
      function.setLinkage(LLVM::Linkage::Internal);
  }
  if (debug)
    addLineTables(source, target.getHardware().hasLineDirectives);

  std::string triple = target.getTriple(), processor = target.getProcessor();
  setDataLayout(source, triple);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, "offload");
  if (!module)
    return failure();
  auto machine = createTargetMachine(*module, triple, processor,
                                     target.getFeatures(), optLevel);
  if (!machine)
    return fail(machine.takeError());
  legalize(source, *module);
  if (failed(target.optimize(source, *module, **machine, optLevel)))
    return failure();
  if (llvm::Error error =
          save(arch, ".ll", saveTemps.empty() ? "" : printModule(*module)))
    return fail(std::move(error));

  Codes codes = target.generate(
      *module, **machine,
      {source->getLoc(), debug, runtime == "omptarget", linkCPU});
  if (!codes)
    return fail(codes.takeError());
  for (const Code &code : *codes) {
    if (llvm::Error error = save(arch, code.suffix, code.bytes))
      return fail(std::move(error));
    for (auto function : source->getRegion(0).getOps<LLVM::LLVMFuncOp>())
      if (int64_t bytes = code.spills.lookup(function.getName()))
        remarkMissed(function.getLoc(), "spills",
                     "on " + arch + ", " + function.getName() + " spills " +
                         Twine(bytes) +
                         " bytes of registers to memory; smaller arrays of its "
                         "own, or a schedule with fewer items or a lower "
                         "occupancy, would spill less");
    llvm::StringSet<> defined = target.findDefined(code);
    OpBuilder builder(source->getContext());
    images.emplace_back(ImageOp::create(
        builder, source->getLoc(), triple, arch, runtime,
        builder.getStrArrayAttr(llvm::filter_to_vector(
            entries, [&](StringRef name) { return defined.contains(name); })),
        package(code, triple, processor), code.isRelocatable));
  }
  return success();
}
