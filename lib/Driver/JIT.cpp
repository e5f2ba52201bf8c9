//===- JIT.cpp - Loading a program into this process ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/JIT.h"

#include "Target/Codegen.h"
#include "Target/Host/Host.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::offload;
namespace orc = llvm::orc;

JIT::JIT(std::unique_ptr<orc::LLJIT> engine) : engine(std::move(engine)) {}

JIT::~JIT() = default;

void *JIT::lookup(StringRef name) {
  auto address = llvm::expectedToOptional(engine->lookup(name));
  return address ? address->toPtr<void *>() : nullptr;
}

void JIT::start() { reinterpret_cast<void (*)()>(lookup(Program::start))(); }

void JIT::stop() {
  llvm::consumeError(engine->deinitialize(engine->getMainJITDylib()));
  reinterpret_cast<void (*)()>(lookup(Program::stop))();
}

static llvm::Error addLibraries(orc::LLJIT &engine, const Program &program,
                                std::vector<std::string> libraries) {
  orc::JITDylib &main = engine.getMainJITDylib();
  for (StringRef name :
       {program.runtime == "omptarget" ? "libomptarget.so"
                                       : "liboffload_runtime.so",
        "libmlir_c_runner_utils.so", "libmlir_runner_utils.so",
        "liboffload_runner_utils.so"})
    if (std::string path = findLibrary(name); !path.empty())
      libraries.push_back(path);
  if (program.runtime == "omptarget" && findLibrary("libomptarget.so").empty())
    return makeError("LLVM's libomptarget was not found");
  // A process may have room for only one OpenMP runtime.
  for (StringRef object : {StringRef(program.host), StringRef(program.kernels)})
    if (object.contains("__kmpc_") || object.contains("omp_get_") ||
        object.contains("omp_set_"))
      if (std::string path = findLibrary("libomp.so"); !path.empty())
        libraries.push_back(path);
  if (StringRef(program.host).contains("mlirAsyncRuntime"))
    if (std::string path = findLibrary("libmlir_async_runtime.so");
        !path.empty())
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
  if (std::string path = findShipped("libgcc.a"); !path.empty()) {
    auto builtins = orc::StaticLibraryDefinitionGenerator::Load(
        engine.getObjLinkingLayer(), path.c_str());
    if (!builtins)
      return builtins.takeError();
    main.addGenerator(std::move(*builtins));
  }
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<JIT>>
JIT::load(const Program &program, std::vector<std::string> libraries) {
  if (program.cpuLevel > getHostLevel())
    return makeError("it is for " + program.cpuLevel + ", but this CPU is " +
                     getHostLevel());
  initializeTargets();
  auto engine = orc::LLJITBuilder()
                    .setJITTargetMachineBuilder(orc::JITTargetMachineBuilder(
                        llvm::Triple(llvm::sys::getProcessTriple())))
                    .create();
  if (!engine)
    return engine.takeError();
  // The error of a failed lookup does not name the missing symbol. This does.
  auto causes = std::make_shared<std::string>();
  (*engine)->getExecutionSession().setErrorReporter(
      [causes](llvm::Error error) { *causes += toString(std::move(error)); });
  llvm::Error error = addLibraries(**engine, program, std::move(libraries));
  for (const std::string *object : {&program.host, &program.kernels})
    if (!error && !object->empty())
      error = (*engine)->addObjectFile(
          llvm::MemoryBuffer::getMemBufferCopy(*object));
  if (!error)
    error = (*engine)->lookup(Program::start).takeError();
  if (!error)
    return std::unique_ptr<JIT>(new JIT(std::move(*engine)));
  std::string message = toString(std::move(error));
  return makeError(causes->empty() ? message : *causes);
}
