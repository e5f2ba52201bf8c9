//===- LaunchSize.h - The threads that reach every view ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_LAUNCHSIZE_H
#define OFFLOAD_LIB_ANALYSIS_LAUNCHSIZE_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Emits the threads that each axis needs, in blocks of `block`, so that every
/// view of a region of these sizes has its thread. Fails if no launch is large
/// enough, or if the answer is too costly to find.
FailureOr<SmallVector<Value, 3>> emitThreadsNeeded(Emitter &emit,
                                                   const Partition &partition,
                                                   ArrayRef<int64_t> block,
                                                   ValueRange sizes);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_LAUNCHSIZE_H
