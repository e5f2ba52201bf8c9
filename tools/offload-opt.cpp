//===- offload-opt.cpp - mlir-opt with the offload dialect ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Source.h"
#include "Target/Toolchain.h"
#include "offload/Pipelines/Pipelines.h"

#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::offload;

static int fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "offload-opt") << message << '\n';
  return 1;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  registerAllPasses();
  registerOffloadPasses();
  DialectRegistry registry;
  registerOffloadDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "The offload dialect's optimiser\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));

  auto file = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!file)
    return fail("cannot read '" + input + "': " + file.getError().message());
  std::unique_ptr<llvm::MemoryBuffer> source =
      screenSource(std::move(*file), [](StringRef name, unsigned line,
                                        unsigned column, const Twine &message) {
        llvm::errs() << name << ':' << line << ':' << column
                     << ": error: " << message << '\n';
      });
  if (!source)
    return 1;
  // Unlike mlir-opt, keep an older output if this run fails.
  std::string result;
  llvm::raw_string_ostream stream(result);
  LogicalResult status = failure();
  runOnLargeStack([&] {
    status = MlirOptMain(stream, std::move(source), registry, config);
  });
  if (succeeded(status) || output == "-")
    if (llvm::Error error = writeFile(output, result))
      return fail(toString(std::move(error)));
  return asMainReturnCode(status);
}
