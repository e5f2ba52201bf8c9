//===- arraylang.cpp - Compiles and runs an array program -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Parser.h"

#include "offload-c/Compiler.h"
#include "offload-c/Program.h"
#include "offload/Pipelines/Pipelines.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

#include <deque>

using namespace mlir;
namespace cl = llvm::cl;

namespace {
enum class Action : uint8_t { Run, ShowOffload, ShowLLVM };

/// The elements of one `print`, and MLIR's descriptor of them. That of rank 0
/// is a prefix of that of rank 1.
struct Output {
  explicit Output(int64_t size)
      : elements(size), memref{elements.data(), elements.data(), 0, size, 1} {}
  std::vector<int64_t> elements;
  struct {
    int64_t *allocated, *aligned;
    int64_t offset, size, stride;
  } memref;
};
} // namespace

static cl::OptionCategory category("arraylang");
static cl::opt<std::string> input(cl::Positional, cl::Required,
                                  cl::desc("<file>"));
static cl::list<std::string> targets("target", cl::CommaSeparated,
                                     cl::list_init<std::string>({"native"}),
                                     cl::desc("Architectures, such as sm_90"),
                                     cl::cat(category));
static cl::opt<Action> action(
    "show", cl::desc("Print the module, and do not run it"), cl::cat(category),
    cl::values(clEnumValN(Action::ShowOffload, "offload", "As it is emitted"),
               clEnumValN(Action::ShowLLVM, "llvm", "After the pipeline")));

/// A compiler with a back end of its own needs only this.
static LogicalResult lower(ModuleOp module) {
  offload::PipelineOptions options;
  options.targets = targets;
  PassManager pm(module.getContext());
  offload::buildOffloadPipeline(pm, options);
  return pm.run(module);
}

static void append(MlirStringRef bytes, void *string) {
  static_cast<std::string *>(string)->append(bytes.data, bytes.length);
}

static void report(OffloadErrorKind, const char *location, const char *message,
                   void *) {
  llvm::errs() << location << ": error: " << message << '\n';
}

static LogicalResult run(ModuleOp module) {
  std::string options = "target=" + llvm::join(targets, ","), bytes;
  if (failed(
          unwrap(mlirOffloadCompile(wrap(module), wrap(options),
                                    MlirOffloadOutputProgram, append, &bytes))))
    return failure();
  MlirOffloadProgram program =
      mlirOffloadProgramLoad(wrap(bytes), 0, nullptr, report, nullptr);
  if (mlirOffloadProgramIsNull(program))
    return failure();
  llvm::scope_exit unload([&] { mlirOffloadProgramDestroy(program); });
  const MlirOffloadFunction *function =
      mlirOffloadProgramLookup(program, wrap(StringRef("run")));

  std::deque<Output> outputs;
  SmallVector<void *> arguments;
  for (const MlirOffloadValue &parameter :
       ArrayRef(function->parameters, function->numParameters))
    arguments.push_back(
        &outputs.emplace_back(parameter.rank ? parameter.sizes[0] : 1).memref);
  if (failed(unwrap(mlirOffloadCall(function, arguments.data(), nullptr, report,
                                    nullptr))))
    return failure();
  for (const Output &output : outputs) {
    llvm::interleave(output.elements, llvm::outs(), " ");
    llvm::outs() << '\n';
  }
  return success();
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "A small array language\n");
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(input, &problem);
  if (!file) {
    llvm::errs() << "error: " << problem << '\n';
    return 1;
  }

  DialectRegistry registry;
  offload::registerOffloadDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);

  OwningOpRef<ModuleOp> module = arraylang::parse(sources, context);
  if (!module || (action == Action::ShowLLVM && failed(lower(*module))))
    return 1;
  if (action == Action::Run)
    return failed(run(*module));
  llvm::outs() << *module << '\n';
  return 0;
}
