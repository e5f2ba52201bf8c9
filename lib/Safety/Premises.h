//===- Premises.h - What a proof leaves for the launch to test --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_PREMISES_H
#define OFFLOAD_LIB_SAFETY_PREMISES_H

#include "Analysis/Polynomials.h"
#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Host code about a kernel's uniform values, which is built once and copied to
/// each launch. Its numbers are *wide*: no product of two indices wraps.
class Premises {
public:
  Premises(KernelOp kernel, Polynomials &algebra);

  Value getWide(int64_t number) { return emit.constant(wide, number); }
  Value getPowerOfTwo(unsigned exponent);
  /// Of a uniform value, read as signed.
  Value getWide(Value value) { return emit.convert(toHost(value), wide); }
  /// Of a uniform polynomial: the one that is nearest to 0 modulo 2^bits.
  Value getWide(const ModularSum &x);
  Value getSize(Value number) {
    return emit.max(number, emit.sub(getWide(0), number));
  }

  /// A number that an atom lies below where `op` runs, if it is never negative.
  /// Otherwise null.
  Value findLimit(Value atom, Operation *op);
  /// A value that is an id divided by a uniform number, where `isExact` holds.
  struct Share {
    Value id;
    ModularSum divisor;
    Value wideDivisor, limit, isExact;
  };
  std::optional<Share> findShare(Value value, Operation *op);
  /// A condition under which no thread reaches `op`.
  Value findIdle(Operation *op);

  void require(Location loc, Value condition, const Twine &message,
               ValueRange numbers = {});
  /// Puts the checks before a launch that has its final size.
  void instantiate(LaunchOp launch);

  Emitter emit;

private:
  Value toHost(Value value);
  Value findLeast(Value value, Operation *op);
  Value countTrips(scf::ForOp loop);
  Value findIdLimit(Value atom, unsigned id, Operation *op);
  Value getExtent(unsigned id);

  KernelOp kernel;
  Polynomials &algebra;
  Type wide;
  /// Its arguments are the kernel's parameters, its block, and its threads.
  Block ops;
  IRMapping onHost;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_PREMISES_H
