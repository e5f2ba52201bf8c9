//===- offload-compile.cpp - Compiles a module ahead of time --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver.h"
#include "Target/Toolchain.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::offload;
namespace cl = llvm::cl;

static Output guessOutput(StringRef path) {
  StringRef extension = llvm::sys::path::extension(path);
  if (extension == ".ll" || path == "-")
    return Output::LLVM;
  if (extension == ".o" || extension == ".h")
    return extension == ".o" ? Output::Object : Output::Header;
  bool isShared =
      extension == ".so" || llvm::sys::path::filename(path).contains(".so.");
  return isShared ? Output::Shared : Output::Executable;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::cat in(getToolCategory());
  cl::opt<std::string> path("o", cl::Required, cl::value_desc("file"),
                            cl::desc("The output"), in);
  cl::opt<Output> output(
      "emit", cl::desc("What to write (default: by the output's extension)"),
      in,
      cl::values(
          clEnumValN(Output::Object, "obj", "An object file (.o)"),
          clEnumValN(Output::Shared, "shared", "A shared library (.so)"),
          clEnumValN(Output::Executable, "exe", "A program that calls @main"),
          clEnumValN(Output::LLVM, "llvm", "LLVM IR (.ll)"),
          clEnumValN(Output::Header, "header",
                     "A C header of the public functions (.h)")));
  cl::list<std::string> linked(
      "link", cl::value_desc("file"),
      cl::desc("An object, a library or a flag for the linker"), in);
  return runTool(
      argc, argv, "Compiles a module in the offload dialect\n",
      /*defaultTarget=*/"cpu",
      [&](ModuleOp module, const PipelineOptions &options) {
        Output kind = output.getNumOccurrences() ? output : guessOutput(path);
        FailureOr<std::string> bytes = compile(module, options, kind, linked);
        if (failed(bytes))
          return failure();
        llvm::Error error = writeFile(
            path, *bytes, kind == Output::Executable || kind == Output::Shared);
        return failure(error && fail(toString(std::move(error))));
      });
}
