//===- Weigh.h - Where a function's nests run -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LOOPS_WEIGH_H
#define OFFLOAD_IMPORT_LOOPS_WEIGH_H

#include "Import/Loops/Attempt.h"

namespace mlir::offload {

using Attempts = ArrayRef<std::unique_ptr<Attempt>>;

/// Has the small nests that only make temporaries for other nests launch
/// whenever the function uses a device. On the host they would cost a copy in
/// each call.
void launchFeeders(func::FuncOp function, Attempts attempts);

/// Has the runtime choose between the GPU and the CPU's threads, for all of a
/// function's nests together, if their work is known when it starts.
void weigh(func::FuncOp function, Attempts attempts);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LOOPS_WEIGH_H
