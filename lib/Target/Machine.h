//===- Machine.h - What this machine can run and build ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_MACHINE_H
#define OFFLOAD_LIB_TARGET_MACHINE_H

#include <string>

namespace mlir::offload {

/// The architecture of the GPU that programs would run on here; else "cpu".
std::string getNativeTarget();

/// Text that changes with anything outside a module that affects its code.
std::string describeToolchain();

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_MACHINE_H
