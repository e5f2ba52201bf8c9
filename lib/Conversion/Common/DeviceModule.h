//===- DeviceModule.h - What CPU and GPU code have in common ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H
#define OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H

#include "Conversion/Common/PassDetail.h"

namespace mlir::offload {

namespace mark {
/// On a nested module: it holds the kernels for this architecture.
constexpr StringLiteral arch = "offload.arch";
/// On such a module, and on the host's: the code is built for the sanitizer.
constexpr StringLiteral sanitized = "offload.sanitized";
/// On a device function: the runtime calls it.
constexpr StringLiteral entry = "offload.entry";
/// On a device function: its threads may use atomics to order other accesses,
/// as only `unsafe` allows.
constexpr StringLiteral mayRace = "offload.may_race";
/// On a device function: its parameters are not words yet.
constexpr StringLiteral unpacked = "offload.unpacked";
/// On a device module whose parameters are words: the runtime they are for.
constexpr StringLiteral runtime = "offload.runtime";
} // namespace mark

/// A device function calls this to let the block's other threads catch up. It
/// makes the function a coroutine, whose first two parameters point to where it
/// keeps its frame, and to a byte that it sets when it ends.
constexpr StringLiteral yieldFunction = "offload.yield";

enum class Vendor : uint8_t { Cpu, Nvidia, Amd };
/// Nothing if no device has this architecture.
std::optional<Vendor> getVendor(StringRef arch);

SmallVector<Operation *> getDeviceModules(ModuleOp host);
StringRef getArch(Operation *deviceModule);

/// Whether the module already has code for the architecture.
bool isConverted(ModuleOp host, StringRef arch);
/// Gives a module the sizes and alignments of this target's types. Translation
/// would otherwise bake LLVM's defaults into the IR.
void setDataLayout(Operation *module, StringRef triple);

/// Reports an error unless `name` is a runtime's.
LogicalResult checkRuntime(ModuleOp host, StringRef name);

/// A name for the kernel that PTX, ELF and C all accept.
std::string getSymbolName(KernelOp kernel);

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

/// Finishes a module of device functions: brings in the constants they name,
/// and moves each alloca out of any loop.
void finishDeviceModule(ModuleOp host, Operation *deviceModule);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_DEVICEMODULE_H
