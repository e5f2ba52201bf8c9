//===- Point.h - A sweep at one position ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_POINT_H
#define OFFLOAD_HOST_STENCILS_POINT_H

#include "Host/Stencils/ChainKernel.h"

namespace mlir::offload {

/// Gives a chain's kernel the values of the trace that it needs.
class Extras {
public:
  Extras(Trace &trace, ChainKernel &made) : trace(trace), made(made) {}

  /// A buffer gets `type`, if that is given.
  Value get(Value value, unsigned round = 0, Type type = {});
  /// The same for a steady position or size, in 32 bits.
  Value getNarrow(Value value);
  Value getSize(Value memref, int64_t dim, unsigned round = 0);

private:
  Emitter atStart();

  Trace &trace;
  ChainKernel &made;
  DenseMap<std::tuple<Value, unsigned, Type>, Value> parameters;
  DenseMap<Value, Value> narrow;
  DenseMap<std::pair<Value, int64_t>, Value> sizes;
};

/// How the fields look from a position.
struct Surroundings {
  /// A field's value before the sweep, at these offsets.
  function_ref<Value(unsigned, PerHeading<int64_t>)> read;
  /// The position at this offset along one heading.
  function_ref<Value(Heading, int64_t)> locate;
  /// If the position is in the `Core`, how the sweep's tests come out.
  const DenseMap<Operation *, bool> *inCore;
};

/// What a sweep makes of an element of one of its outputs.
struct Outcome {
  Value value, isWritten;
};

/// Whether `at` is one of the `count` numbers from `first` on.
Value emitIsAmong(Emitter &emit, Value at, Value first, Value count);

/// Copies a sweep's body for one position, with no branch round its arithmetic
/// and with values in place of its fields.
/// It leaves the outputs alone unless `isActive`. Without `read`, only
/// `isWritten` has a meaning.
DenseMap<unsigned, Outcome> emitPoint(Emitter &emit, Extras &extras,
                                      const Sweep &sweep, unsigned round,
                                      Value isActive, Surroundings around);

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_POINT_H
