//===- Kernels.h - Facts about kernels and their launches -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_KERNELS_H
#define OFFLOAD_LIB_ANALYSIS_KERNELS_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// What one stage of the pipeline leaves on an op for later stages.
namespace mark {
/// On a kernel: it has no calls, and its control flow is structured.
constexpr StringLiteral prepared = "offload.prepared";
/// On a kernel: it keeps the rules that can be checked without a launch.
/// On a `linalg` op: its sizes are checked.
constexpr StringLiteral checked = "offload.checked";
/// On a kernel: how many axes its launches use. On a launch, a unit: it has
/// three `threads`, and three `block` extents if its kernel sees the block.
constexpr StringLiteral planned = "offload.planned";
/// On a kernel: its behaviour depends on how threads are grouped.
constexpr StringLiteral seesBlock = "offload.sees_block";
/// On a kernel: every launched thread owns a part of each region it views.
constexpr StringLiteral total = "offload.total";
/// On a kernel: its views have become conditions and slices.
constexpr StringLiteral lowered = "offload.lowered";
/// On a value's op: it is an entry of the list in this kernel parameter.
constexpr StringLiteral listEntry = "offload.list_entry";
/// On a kernel parameter: its innermost stride is 1.
constexpr StringLiteral unitStride = "offload.unit_stride";
/// On a kernel, or a loop: it runs only when a faster version's guard fails.
constexpr StringLiteral fallback = "offload.fallback";
/// On a kernel that the compiler made: the name to give it in messages.
constexpr StringLiteral sourceName = "offload.source_name";
/// On a kernel imported from the `gpu` dialect: its buffers may overlap.
constexpr StringLiteral mayAlias = "offload.may_alias";
/// On a kernel made of a loop nest: its `unsafe` regions were proved not to
/// race. Only the sanitizer's wording depends on it.
constexpr StringLiteral provedNest = "offload.proved_nest";
/// On a launch: it runs when a fused launch's guard fails.
constexpr StringLiteral unfused = "offload.unfused";
/// On an op of the host's: it does not run if its buffers are lent.
constexpr StringLiteral sparesLent = "offload.spares_lent";
/// On a launch: it fetches what it lacks, and leaves it on the device.
constexpr StringLiteral cached = "offload.cached";
/// On a launch: the arguments whose every element it writes without reading.
constexpr StringLiteral overwrites = "offload.overwrites";
/// On a transfer: a launch implies it, and gives its buffers these names.
constexpr StringLiteral implicit = "offload.implicit";
} // namespace mark

/// Removes the marks that say what has been checked or decided, so that input
/// cannot claim either.
void dropMarks(ModuleOp module);

/// Reports an error unless an earlier pass, named `pass`, has left `name`.
LogicalResult requireMark(Operation *op, StringRef name, StringRef pass);

/// A module's kernels in order, each with its launches.
using KernelMap = llvm::MapVector<KernelOp, SmallVector<LaunchOp, 1>>;
KernelMap collectKernels(ModuleOp module);

/// Whether the kernel's behaviour depends on how threads form blocks.
bool seesBlock(KernelOp kernel);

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

/// The identity of a `reduce` region's combiner, and the combiner itself.
Value emitIdentity(ImplicitLocOpBuilder &builder, RegionType region);
Value emitCombine(ImplicitLocOpBuilder &builder, RegionType region, Value a,
                  Value b);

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
