//===- DeviceModule.h - What CPU and GPU code have in common ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H
#define OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"
#include "Target/Target.h"

namespace mlir::offload {

/// Reports an error unless `name` is a runtime's.
LogicalResult checkRuntime(ModuleOp host, StringRef name);

/// The parameters of a device function end with the kernel's, then these.
struct DeviceArguments {
  DeviceArguments(KernelOp kernel, ValueRange all);
  static SmallVector<Type> getTypes(KernelOp kernel);

  ValueRange all, parameters, threads, grid, block;
  Value sharedBytes, state;
};

/// Carries the rules about aliases over to the function's parameters, of which
/// the kernel's start at `first`.
void describeParameters(KernelOp kernel, FunctionOpInterface function,
                        unsigned first);

/// Replaces the module of the kernels that are scheduled for `target`, if there
/// is one, with `module`. `convert` adds each kernel's functions to that.
void replaceKernels(ModuleOp host, const Target &target,
                    OwningOpRef<Operation *> module,
                    function_ref<void(KernelOp)> convert);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H
