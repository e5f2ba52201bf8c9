//===- offload-run.cpp - Compiles a module and calls its @main ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver.h"
#include "Driver/JIT.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using namespace mlir::offload;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::list<std::string> libraries(
      "shared-libs", cl::CommaSeparated, cl::value_desc("file,..."),
      cl::desc("Libraries that the program calls"), cl::cat(getToolCategory()));
  std::unique_ptr<JIT> program;
  int status = runTool(
      argc, argv, "Compiles a module for this machine and calls its @main\n",
      /*defaultTarget=*/"native",
      [&](ModuleOp module, const PipelineOptions &options) {
        FailureOr<Program> compiled = failure();
        if (succeeded(prepareMain(module)))
          compiled = compileProgram(module, options);
        if (failed(compiled))
          return failure();
        if (llvm::Error error =
                JIT::load(*compiled, libraries).moveInto(program))
          return LogicalResult(emitError(module.getLoc())
                               << "cannot load the program: "
                               << toString(std::move(error)));
        return success();
      });
  if (!program)
    return status;
  // A crash from here on is the program's, not a fault to report to LLVM.
  llvm::sys::unregisterHandlers();
  program->start();
  status = reinterpret_cast<int (*)()>(program->lookup("main"))();
  program->stop();
  return status;
}
