//===- offload-run.cpp - Compiles a module and calls its @main ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver.h"
#include "Pipelines/JIT.h"

#include "llvm/Support/InitLLVM.h"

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
      [] {
        std::string gpu = detectGpu();
        return std::vector<std::string>{gpu.empty() ? "cpu" : gpu};
      },
      [&](ModuleOp module, const PipelineOptions &options) {
        if (succeeded(prepareMain(module)))
          program = JIT::create(module, options, libraries);
        return success(program != nullptr);
      });
  return program ? reinterpret_cast<int (*)()>(program->lookup("main"))()
                 : status;
}
