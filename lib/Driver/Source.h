//===- Source.h - Reading a program -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_SOURCE_H
#define OFFLOAD_LIB_DRIVER_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::offload {

/// Drops a byte-order mark, and refuses text whose nesting would exhaust the
/// parser's stack.
std::unique_ptr<llvm::MemoryBuffer>
screenSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
             function_ref<void(StringRef file, unsigned line, unsigned column,
                               const Twine &message)>
                 refuse);

/// Parses and verifies text or bytecode. Errors go to the context's handlers.
OwningOpRef<ModuleOp> parseSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                  llvm::SourceMgr &sources,
                                  MLIRContext &context);

/// Runs `action` with a stack large enough for long chains of ops.
void runOnLargeStack(function_ref<void()> action);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_SOURCE_H
