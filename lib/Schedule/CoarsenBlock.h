//===- CoarsenBlock.h - Fewer threads in a stated block ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_COARSENBLOCK_H
#define OFFLOAD_SCHEDULE_COARSENBLOCK_H

#include "Schedule/CostModel.h"

namespace mlir::offload {

/// The step for a kernel that sees its block. Its blocks get fewer threads, and
/// the source's ids and sizes keep their values.
LogicalResult coarsenBlock(KernelOp kernel, CoarsenAttr step);

/// The step that spares such a kernel many loads from workgroup memory, if any.
/// It is the same on every GPU, as the `omptarget` runtime needs.
Choice chooseBlockItems(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_COARSENBLOCK_H
