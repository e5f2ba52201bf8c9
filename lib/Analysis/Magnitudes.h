//===- Magnitudes.h - How large an integer can be ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_MAGNITUDES_H
#define OFFLOAD_LIB_ANALYSIS_MAGNITUDES_H

#include "Analysis/Linear.h"

namespace mlir::offload {

/// No buffer is this large, and no launch: the runtime refuses both.
constexpr double maxExtent = 0x1p56;

/// Whether the value is a size of a launch or of a whole buffer, and so lies
/// in [0, maxExtent]. A view made in a kernel may claim any size.
bool isExtent(Value value);

/// Bounds absolute values, in order to show that a sum has not wrapped.
class Magnitudes {
public:
  /// `assume` may give a bound of its own for an atom.
  using Assumption = std::function<std::optional<double>(Value)>;
  explicit Magnitudes(Assumption assume = {}) : assume(std::move(assume)) {}

  /// Of the sum itself, which may be too large for its values' type.
  double of(const Linear &sum);

  /// Whether a value of this width that is the sum, modulo that width, is it.
  bool fits(const Linear &sum, unsigned width);

private:
  double ofAtom(Value atom);

  Assumption assume;
  DenseMap<Value, double> known;
};

/// Bounds on values from outside a loop nest, which the host tests before it
/// relies on a proof about the nest.
class SmallValues {
public:
  explicit SmallValues(std::function<bool(Value)> isOutside)
      : isOutside(std::move(isOutside)) {}

  /// Finds the loosest bounds under which `holds`, and adds them. Returns
  /// false if they would exclude ordinary sizes.
  bool ensure(function_ref<bool(Magnitudes &)> holds);

  /// The greatest absolute value of each.
  llvm::MapVector<Value, int64_t> limits;

private:
  std::function<bool(Value)> isOutside;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_MAGNITUDES_H
