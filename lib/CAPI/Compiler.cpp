//===- Compiler.cpp - Passes, and compiling a module, in C ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload-c/Compiler.h"

#include "Driver/Compiler.h"
#include "Driver/Program.h"
#include "Driver/Source.h"
#include "Driver/Stages.h"
#include "Target/Target.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllPasses.h"

#include <mutex>

using namespace mlir;
using namespace mlir::offload;

void mlirOffloadRegisterDialects(MlirDialectRegistry registry) {
  registerOffloadDialects(*unwrap(registry));
}

void mlirOffloadRegisterPasses() {
  static std::once_flag registered;
  std::call_once(registered, registerAllPasses);
  registerOffloadPasses();
}

void mlirOffloadEnableRemarks(MlirContext context) {
  enableRemarks(*unwrap(context),
                [](Location loc, StringRef text) { emitRemark(loc, text); });
}

MlirModule mlirOffloadParse(MlirContext context, MlirStringRef source,
                            MlirStringRef name) {
  ModuleOp module;
  runOnLargeStack([&] {
    llvm::SourceMgr sources;
    module = parseSource(llvm::MemoryBuffer::getMemBufferCopy(unwrap(source),
                                                              unwrap(name)),
                         sources, *unwrap(context))
                 .release();
  });
  return wrap(module);
}

void mlirOffloadBuildPipeline(MlirOpPassManager pm, MlirStringRef options) {
  buildPipelineFromText(*unwrap(pm), unwrap(options));
}

static FailureOr<std::string> compileCopy(ModuleOp module, StringRef text,
                                          MlirOffloadOutput output) {
  llvm::Expected<PipelineOptions> options = parseOptions(text);
  if (!options)
    return emitError(module.getLoc(), toString(options.takeError()));
  if (failed(verify(module)))
    return failure();
  DialectRegistry registry;
  registerOffloadDialects(registry);
  module.getContext()->appendDialectRegistry(registry);
  OwningOpRef<ModuleOp> copy = module.clone();
  switch (output) {
  case MlirOffloadOutputProgram:
    break;
  case MlirOffloadOutputObject:
    return compile(*copy, *options, Output::Object);
  case MlirOffloadOutputShared:
    return compile(*copy, *options, Output::Shared);
  case MlirOffloadOutputExecutable:
    return compile(*copy, *options, Output::Executable);
  case MlirOffloadOutputLLVM:
    return compile(*copy, *options, Output::LLVM);
  case MlirOffloadOutputHeader:
    return compile(*copy, *options, Output::Header);
  }
  if (options->runtime == "omptarget")
    return emitError(module.getLoc(),
                     "a program to load needs the stream runtime, "
                     "since omptarget cannot return errors");
  FailureOr<Program> program = compileProgram(*copy, *options);
  if (failed(program))
    return failure();
  return program->write();
}

MlirLogicalResult mlirOffloadCompile(MlirModule module, MlirStringRef options,
                                     MlirOffloadOutput output,
                                     MlirStringCallback callback,
                                     void *userData) {
  FailureOr<std::string> bytes;
  runOnLargeStack(
      [&] { bytes = compileCopy(unwrap(module), unwrap(options), output); });
  if (failed(bytes))
    return mlirLogicalResultFailure();
  callback(wrap(*bytes), userData);
  return mlirLogicalResultSuccess();
}

void mlirOffloadDescribeToolchain(MlirStringCallback callback, void *userData) {
  callback(wrap(describeToolchain({"native"})), userData);
}

void mlirOffloadDescribeToolchainFor(MlirStringRef options,
                                     MlirStringCallback callback,
                                     void *userData) {
  std::optional<PipelineOptions> parsed =
      llvm::expectedToOptional(parseOptions(unwrap(options)));
  ArrayRef<std::string> targets;
  if (parsed && !parsed->sanitize)
    targets = parsed->targets;
  callback(wrap(describeToolchain(targets)), userData);
}
