//===- Driver.cpp - What offload-compile and offload-run share ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver.h"

#include "Analysis/Kernels.h"
#include "Driver/Source.h"
#include "Driver/Stages.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::offload;
namespace cl = llvm::cl;

static std::string toolName;

cl::OptionCategory &offload::getToolCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

int offload::fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), toolName) << message << '\n';
  return 1;
}

namespace {

struct Flags {
  cl::cat in{getToolCategory()};
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("<input>"),
                             in};
  cl::list<std::string> targets{
      "target", cl::CommaSeparated, cl::value_desc("arch,..."),
      cl::desc("Architectures, such as sm_90,gfx90a,cpu or native"), in};
  cl::opt<std::string> host{
      "host", cl::desc("x86-64 or aarch64 (default: this machine's)"), in};
  cl::opt<std::string> runtime{"runtime", cl::init("stream"),
                               cl::desc("stream (default) or omptarget"), in};
  cl::opt<unsigned> optLevel{"O", cl::Prefix, cl::init(3),
                             cl::desc("Optimisation level, 0 to 3 (default)"),
                             in};
  cl::list<std::string> disabled{"disable", cl::CommaSeparated,
                                 cl::value_desc("name,..."),
                                 cl::desc("Optimisations to leave out"), in};
  cl::opt<bool> automatic{
      "auto",
      cl::desc("Make kernels of parallel loops, linalg and gpu launches"), in};
  cl::opt<uint64_t> autoThreshold{
      "auto-threshold", cl::init(PipelineOptions().autoThreshold),
      cl::desc("The least work that --auto offloads, in iterations"), in};
  cl::opt<bool> debug{"g", cl::desc("Add host and device line tables"), in};
  cl::opt<bool> sanitize{"sanitize",
                         cl::desc("Find races and stale data, on the CPU"), in};
  cl::opt<bool> noBoundsChecks{"no-bounds-checks",
                               cl::desc("Drop the bounds checks"), in};
  cl::opt<bool> saveTemps{
      "save-temps",
      cl::desc("Save each stage's IR and each image in this folder"), in};
  cl::opt<bool> remarks{"remarks",
                        cl::desc("Say what was optimised, and why not"), in};
  cl::opt<bool> autotune{
      "autotune",
      cl::desc("Time several schedules of each kernel at its first launch"),
      in};
  cl::opt<std::string> tuning{
      "tuning", cl::value_desc("file"),
      cl::desc("Take the schedules that autotuning has recorded"), in};
  cl::opt<bool> contract{"contract",
                         cl::desc("Let kernels fuse a product and a sum"), in};
  cl::opt<bool> tf32{
      "tf32", cl::desc("Let matrix units round f32 factors to TF32"), in};
  cl::opt<bool> emulateGPU{"emulate-gpu", cl::ReallyHidden};
};

} // namespace

int offload::runTool(
    int argc, char **argv, StringRef overview, StringRef defaultTarget,
    function_ref<LogicalResult(ModuleOp, const PipelineOptions &)> action) {
  toolName = llvm::sys::path::filename(argv[0]);
  Flags flags;
  cl::HideUnrelatedOptions(getToolCategory());
  cl::AddExtraVersionPrinter([](llvm::raw_ostream &out) {
    out << "offload version " OFFLOAD_VERSION "\n";
  });
  cl::ParseCommandLineOptions(argc, argv, overview);

  PipelineOptions options;
  options.targets = flags.targets;
  if (options.targets.empty())
    options.targets = {defaultTarget.str()};
  options.host = flags.host;
  options.runtime = flags.runtime;
  options.optLevel = flags.optLevel;
  options.disabled = flags.disabled;
  options.automatic = flags.automatic;
  options.autoThreshold = flags.autoThreshold;
  options.debug = flags.debug;
  options.sanitize = flags.sanitize;
  options.boundsChecks = !flags.noBoundsChecks;
  options.emulateGPU = flags.emulateGPU;
  options.autotune = flags.autotune;
  options.tuning = flags.tuning;
  options.contract = flags.contract;
  options.tf32 = flags.tf32;
  if (flags.saveTemps)
    options.saveTemps =
        flags.input == "-" ? "stdin" : llvm::sys::path::stem(flags.input);
  if (std::string problem = findProblem(options); !problem.empty())
    return fail(problem);
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(flags.input);
  if (!buffer)
    return fail("cannot read '" + flags.input +
                "': " + buffer.getError().message());

  bool succeeded = false;
  runOnLargeStack([&] {
    DialectRegistry registry;
    registerOffloadDialects(registry);
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.printOpOnDiagnostic(false);
    llvm::SourceMgr sources;
    SourceMgrDiagnosticHandler handler(sources, &context);
    if (flags.remarks)
      enableRemarks(context, [](Location loc, StringRef text) {
        llvm::errs() << describeLocation(loc) << ": remark: " << text << '\n';
      });
    OwningOpRef<ModuleOp> module =
        parseSource(std::move(*buffer), sources, context);
    succeeded = module && action(*module, options).succeeded();
  });
  return succeeded ? 0 : 1;
}
