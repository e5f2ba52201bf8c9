//===- Kernels.h - Facts about kernels and their launches -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_KERNELS_H
#define OFFLOAD_LIB_ANALYSIS_KERNELS_H

#include "Dialect/Marks.h"

namespace mlir::offload {

/// A module's kernels in order, each with its launches.
using KernelMap = llvm::MapVector<KernelOp, SmallVector<LaunchOp, 1>>;
KernelMap collectKernels(ModuleOp module);

/// Whether the kernel's behaviour depends on how threads form blocks.
bool seesBlock(KernelOp kernel);

/// Whether it does, or a step of its schedule has given it blocks.
bool hasBlocks(KernelOp kernel);

/// The threads in each block of such a kernel, or 0 if the launch decides.
int64_t getBlockThreads(KernelOp kernel);
int64_t getMaxBlockThreads(KernelOp kernel);

/// What the kernel's workgroup buffers take on a GPU.
int64_t countWorkgroupBytes(KernelOp kernel);

/// Whether each subgroup of such a kernel has all its 32 threads.
bool hasWholeSubgroups(KernelOp kernel);

/// Whether the op passes values among the threads of a subgroup.
bool isSubgroupOp(Operation *op);

int64_t countOps(Operation *root);

/// The block that the kernel states, with three extents; empty if none.
SmallVector<int64_t> getStatedBlock(KernelOp kernel);

/// How many axes the launches of a planned kernel use, from x on.
unsigned getNumAxes(KernelOp kernel);

/// The type of a memref, or of a region's buffer; null for a scalar.
MemRefType getBufferType(Type parameter);

/// "file:line:column" of the innermost place that `loc` names.
std::string describeLocation(Location loc);

/// Names a buffer in a message: "'x'", or "a buffer".
std::string describeBuffer(Value buffer);

/// The message of a failed check, with a `{}` for the index and the size.
std::string describeFailure(InBoundsOp check);

/// The message of a failed check that was proved never to fail.
std::string blameCompiler(const Twine &problem, StringRef rule);

StringRef getSourceName(KernelOp kernel);
void setSourceName(KernelOp kernel, const Twine &name);

/// A name for the kernel's device code that PTX, ELF and C all accept.
std::string getSymbolName(KernelOp kernel);

Value stripCasts(Value value);
/// Looks through subviews, casts and the like.
Value getUnderlyingBuffer(Value memref);

template <typename... Ops>
bool contains(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return isa<Ops...>(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Says what an optimisation did, or why it did not, if remarks are on.
void remarkDone(Location loc, StringRef name, const Twine &text);
void remarkMissed(Location loc, StringRef name, const Twine &text);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_KERNELS_H
