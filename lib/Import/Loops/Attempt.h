//===- Attempt.h - One loop on its way to launches --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_IMPORT_LOOPS_ATTEMPT_H
#define OFFLOAD_LIB_IMPORT_LOOPS_ATTEMPT_H

#include "Import/Loops/NestLaunch.h"
#include "Safety/Inliner.h"

namespace mlir::offload {

/// A copy of a loop that is on its way to becoming launches. Until `commit`,
/// erasing it leaves the program as it was.
class Attempt {
public:
  explicit Attempt(Operation *source);
  Attempt(const Attempt &) = delete;
  ~Attempt() {
    if (outer)
      outer.erase();
  }

  /// Returns why the loop cannot be offloaded; empty if it can.
  std::string plan(Inliner &inliner, SymbolTable &symbols, uint64_t threshold);
  void commit(func::FuncOp function, SymbolTable &symbols);

  Operation *source;
  /// Whether the work pays for a launch, and whether it has enough threads.
  Value isLarge, isWide;
  /// Whether it launches however small it is, since others need its output. It
  /// may be null.
  Value feeds;
  /// Its iterations in all, and its widest launch's threads.
  Value work, threads;
  /// Where its launches run, if that is not the selected device.
  Value device;
  /// The buffers that exist before the loop.
  SetVector<Value> written, read;

private:
  LogicalResult checkKernel(scf::ForOp root, SymbolTable &symbols);
  void distribute(scf::ForOp root);
  void emitFallback(Emitter &emit, LocateOp locate);

  /// The first holds what the host computes in any case, and then the second.
  scf::ExecuteRegionOp outer, scratch;
  std::vector<std::unique_ptr<NestLaunch>> launches;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_IMPORT_LOOPS_ATTEMPT_H
