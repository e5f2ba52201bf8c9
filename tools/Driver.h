//===- Driver.h - What offload-compile and offload-run share ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_DRIVER_H
#define OFFLOAD_TOOLS_DRIVER_H

#include "Driver/Compiler.h"

#include "llvm/Support/CommandLine.h"

namespace mlir::offload {

llvm::cl::OptionCategory &getToolCategory();

/// Prints "TOOL: error: MESSAGE" and returns the exit status for it.
int fail(const Twine &message);

/// Parses the command line and the input, and calls `action` on the result.
/// Returns the exit status.
int runTool(
    int argc, char **argv, StringRef overview, StringRef defaultTarget,
    function_ref<LogicalResult(ModuleOp, const PipelineOptions &)> action);

} // namespace mlir::offload

#endif // OFFLOAD_TOOLS_DRIVER_H
