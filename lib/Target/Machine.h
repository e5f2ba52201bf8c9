//===- Machine.h - What this machine can run and build ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_MACHINE_H
#define OFFLOAD_LIB_TARGET_MACHINE_H

#include <string>
#include <vector>

namespace mlir::offload {

/// What the target `native` stands for.
struct NativeTargets {
  /// The architecture of each kind of GPU in this machine; else "cpu".
  std::vector<std::string> names;
  /// Why a GPU that is there cannot be used.
  std::string problem;
};
/// This starts CUDA, after which a forked child cannot use it.
NativeTargets findNativeTargets();

/// Text that changes with anything outside a module that affects its code.
std::string describeToolchain(bool withNative);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_MACHINE_H
