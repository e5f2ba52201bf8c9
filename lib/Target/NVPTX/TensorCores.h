//===- TensorCores.h - NVIDIA's matrix instructions -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_NVPTX_TENSORCORES_H
#define OFFLOAD_TARGET_NVPTX_TENSORCORES_H

#include "Target/MatrixUnits.h"

namespace mlir::offload {

/// For a compute capability of 80 or more.
std::unique_ptr<MatrixUnits> createTensorCores(int capability);

} // namespace mlir::offload

#endif // OFFLOAD_TARGET_NVPTX_TENSORCORES_H
