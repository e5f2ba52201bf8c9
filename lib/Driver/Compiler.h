//===- Compiler.h - From a module to a file ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_COMPILER_H
#define OFFLOAD_LIB_DRIVER_COMPILER_H

#include "offload/Pipelines/Pipelines.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace mlir::offload {

enum class Output : uint8_t { Object, Shared, Executable, LLVM, Header };

/// Runs the pipeline and translates the result. Errors are diagnostics.
/// `onChecked` sees the module once its kernels are made and checked.
std::unique_ptr<llvm::Module>
compileToLLVM(ModuleOp module, const PipelineOptions &options,
              llvm::LLVMContext &context, function_ref<void()> onChecked = {});

/// Checks that the module has a `@main` that a program can start at, and gives
/// it C's signature.
LogicalResult prepareMain(ModuleOp module);

/// Returns the bytes of the output. `linkFlags` are for the linker's command.
FailureOr<std::string> compile(ModuleOp module, const PipelineOptions &options,
                               Output output,
                               ArrayRef<std::string> linkFlags = {});

/// Has `print` called with each remark of an optimisation.
void enableRemarks(MLIRContext &context, void (*print)(Location, StringRef));

/// Declares the module's public functions in C.
std::string writeHeader(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_COMPILER_H
