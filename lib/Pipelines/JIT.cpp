//===- JIT.cpp - Compiling a module into this process ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pipelines/JIT.h"

#include "Pipelines/Compiler.h"
#include "Target/Codegen.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Constants.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::offload;
namespace orc = llvm::orc;

JIT::JIT(std::unique_ptr<orc::LLJIT> engine) : engine(std::move(engine)) {}

JIT::~JIT() {
  llvm::consumeError(engine->deinitialize(engine->getMainJITDylib()));
}

void *JIT::lookup(StringRef name) {
  auto address = llvm::expectedToOptional(engine->lookup(name));
  return address ? address->toPtr<void *>() : nullptr;
}

/// Adds the CPU code, which the host module refers to by name.
static llvm::Error addCpuImage(orc::LLJIT &engine, llvm::Module &host,
                               bool isLinked) {
  for (llvm::GlobalVariable &global : host.globals()) {
    if (global.getSection() != ".llvm.offloading")
      continue;
    global.setSection("");
    auto bytes = llvm::MemoryBuffer::getMemBufferCopy(
        llvm::cast<llvm::ConstantDataArray>(global.getInitializer())
            ->getRawDataValues());
    auto binary = llvm::object::OffloadBinary::create(*bytes);
    if (!binary)
      return binary.takeError();
    if (isLinked || (*binary)->getTriple() != llvm::sys::getProcessTriple())
      continue;
    if (llvm::Error error = engine.addObjectFile(
            llvm::MemoryBuffer::getMemBufferCopy((*binary)->getImage())))
      return error;
  }
  return llvm::Error::success();
}

static llvm::Expected<std::unique_ptr<orc::LLJIT>>
load(std::unique_ptr<llvm::Module> host,
     std::unique_ptr<llvm::LLVMContext> context, const PipelineOptions &options,
     std::vector<std::string> libraries) {
  orc::ThreadSafeModule owner(std::move(host), std::move(context));
  llvm::Module &module = *owner.getModuleUnlocked();
  auto machine = createTargetMachine(module, llvm::sys::getProcessTriple(),
                                     getHostLevel(), "", options.optLevel);
  if (!machine)
    return machine.takeError();
  optimize(module, **machine, std::min(options.optLevel, 2u));

  orc::JITTargetMachineBuilder target(module.getTargetTriple());
  target.setCPU(getHostLevel())
      .setOptions((*machine)->Options)
      .setCodeGenOptLevel((*machine)->getOptLevel());
  auto engine = orc::LLJITBuilder().setJITTargetMachineBuilder(target).create();
  if (!engine)
    return engine.takeError();
  orc::JITDylib &main = (*engine)->getMainJITDylib();
  bool onOmpTarget = options.runtime == "omptarget";
  for (StringRef name :
       {onOmpTarget ? "libomptarget.so" : "liboffload_runtime.so", "libomp.so",
        "libmlir_c_runner_utils.so", "libmlir_runner_utils.so"})
    if (std::string path = findLibrary(name); !path.empty())
      libraries.push_back(path);
  for (const std::string &library : libraries) {
    // The JIT's own version runs the handlers before it frees their code.
    auto symbols = orc::DynamicLibrarySearchGenerator::Load(
        library.c_str(), '\0', [](const orc::SymbolStringPtr &name) {
          return *name != "__cxa_atexit";
        });
    if (!symbols)
      return symbols.takeError();
    main.addGenerator(std::move(*symbols));
  }

  // The error of a failed lookup does not name the missing symbol. This does.
  auto causes = std::make_shared<std::string>();
  (*engine)->getExecutionSession().setErrorReporter(
      [causes](llvm::Error error) { *causes += toString(std::move(error)); });
  SmallVector<std::string> defined;
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && function.hasExternalLinkage())
      defined.push_back(function.getName().str());
  llvm::Error error = addCpuImage(**engine, module, onOmpTarget);
  if (!error)
    error = (*engine)->addIRModule(std::move(owner));
  if (!error && !defined.empty())
    error = (*engine)->lookup(defined.front()).takeError();
  if (!error)
    error = (*engine)->initialize(main);
  if (!error)
    return engine;
  std::string message = toString(std::move(error));
  return makeError(causes->empty() ? message : *causes);
}

std::unique_ptr<JIT> JIT::create(ModuleOp module, PipelineOptions options,
                                 ArrayRef<std::string> libraries) {
  options.linkCPU = false;
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> host = compileToLLVM(module, options, *context);
  if (!host)
    return nullptr;
  auto engine = load(std::move(host), std::move(context), options, libraries);
  if (!engine) {
    emitError(module.getLoc())
        << "cannot load the program: " << toString(engine.takeError());
    return nullptr;
  }
  return std::unique_ptr<JIT>(new JIT(std::move(*engine)));
}
