//===- JIT.cpp - Loading a program into this process ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/JIT.h"

#include "Target/Codegen.h"
#include "Target/Host/Host.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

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

/// Whether a user's library loads with only those that it names.
static bool standsAlone(const std::string &library) {
  return dlopen(library.c_str(), RTLD_NOW);
}

static llvm::Error addLibraries(orc::LLJIT &engine, const Program &program,
                                ArrayRef<std::string> given) {
  // LLVM's libraries bring in libLLVM. In the global scope, that would capture
  // the symbols of any other LLVM that the process loads later, as Triton's.
  // They go there only for a user's library that may call them unlinked.
  int llvmScope = llvm::all_of(given, standsAlone) ? RTLD_LOCAL : RTLD_GLOBAL;
  std::vector<std::pair<std::string, int>> libraries;
  for (const std::string &path : given)
    libraries.emplace_back(path, RTLD_GLOBAL);
  auto add = [&](StringRef name, int scope) {
    std::string path = findLibrary(name);
    if (!path.empty())
      libraries.emplace_back(path, scope);
    return !path.empty();
  };
  if (program.runtime != "omptarget")
    add("liboffload_runtime.so", RTLD_GLOBAL);
  else if (!add("libomptarget.so", llvmScope))
    return makeError("LLVM's libomptarget was not found");
  add("libmlir_c_runner_utils.so", llvmScope);
  add("libmlir_runner_utils.so", llvmScope);
  add("liboffload_runner_utils.so", RTLD_GLOBAL);
  // A process may have room for only one OpenMP runtime.
  for (StringRef object : {StringRef(program.host), StringRef(program.kernels)})
    if (object.contains("__kmpc_") || object.contains("omp_get_") ||
        object.contains("omp_set_"))
      add("libomp.so", RTLD_GLOBAL);
  if (StringRef(program.host).contains("mlirAsyncRuntime"))
    add("libmlir_async_runtime.so", llvmScope);

  orc::JITDylib &main = engine.getMainJITDylib();
  for (const auto &[path, scope] : libraries) {
    void *handle = dlopen(path.c_str(), RTLD_LAZY | scope);
    if (!handle)
      return makeError(dlerror());
    // The JIT's own version runs the handlers before it frees their code.
    main.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
        llvm::sys::DynamicLibrary(handle), '\0',
        [](const orc::SymbolStringPtr &name) {
          return *name != "__cxa_atexit";
        }));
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
JIT::load(const Program &program, ArrayRef<std::string> libraries) {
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
  llvm::Error error = addLibraries(**engine, program, libraries);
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
