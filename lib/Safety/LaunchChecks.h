//===- LaunchChecks.h - Checks of one launch's shape ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_LAUNCHCHECKS_H
#define OFFLOAD_LIB_SAFETY_LAUNCHCHECKS_H

#include "Analysis/Ownership.h"
#include "Dialect/Emitter.h"

#include <map>

namespace mlir::offload {

/// A launch's extents, three of each. `grid` and `block` are empty if the
/// kernel cannot see them.
struct Extents {
  SmallVector<Value, 3> threads, grid, block;
  /// Whether the regions alone gave the size.
  bool derived = false;
};

/// Conflicts by region type and launch shape, since proofs repeat.
using ConflictCache = std::map<std::pair<const void *, LaunchShape>,
                               FailureOr<std::vector<Conflict>>>;

/// Emits checks before a launch. One that is sure to fail is an error now.
class LaunchChecks {
public:
  LaunchChecks(LaunchOp launch, KernelOp kernel, Emitter &emit)
      : launch(launch), kernel(kernel), emit(emit), idle(emit.boolean(false)) {}

  /// Later checks pass where this holds, since the launch does nothing.
  void exemptWhen(Value condition) { idle = emit.either(idle, condition); }

  void require(Value condition, const Twine &message, ValueRange values = {});
  void checkLimits(ValueRange grid, ValueRange block);
  void checkAliases();
  void checkOneOwner(unsigned parameter, const Extents &extents,
                     ConflictCache &cache);
  /// Regions that are viewed together match, and static tiles are not clipped.
  void checkViews(const Extents &extents);

  InFlightDiagnostic refuse();
  bool hasFailed() const { return refused; }
  std::string name(unsigned parameter);

private:
  void checkOriginFits(unsigned parameter, AffineMap origin,
                       ValueRange extents);
  void checkStaticTile(const ViewOp::Binding &binding, const Extents &extents);
  void explain(unsigned parameter, const Partition &partition,
               const Conflict &conflict, ArrayRef<int64_t> shape);

  LaunchOp launch;
  KernelOp kernel;
  Emitter &emit;
  Value idle;
  bool refused = false;
};

/// The number of the kernel parameter that a view's operand is.
inline unsigned getParameterNumber(Value region) {
  return cast<BlockArgument>(region).getArgNumber();
}

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_LAUNCHCHECKS_H
