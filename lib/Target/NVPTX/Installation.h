//===- Installation.h - This machine's CUDA toolkit and GPUs ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_NVPTX_INSTALLATION_H
#define OFFLOAD_LIB_TARGET_NVPTX_INSTALLATION_H

#include "Target/Target.h"

namespace mlir::offload {

/// These give an empty path if the file is not found.
std::string findPtxas();
std::string findLibdevice();

/// Asks the driver, if there is one.
NativeTargets findNvidiaGpus();

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_NVPTX_INSTALLATION_H
