//===- Softmax.h - Softmax on buffers, as loops -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_SOFTMAX_H
#define OFFLOAD_IMPORT_LINALG_SOFTMAX_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {

/// Upstream decomposes the op only on tensors. Each row here is one iteration
/// of a parallel loop, so the whole op is one kernel.
void expandSoftmax(linalg::SoftmaxOp op);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_SOFTMAX_H
