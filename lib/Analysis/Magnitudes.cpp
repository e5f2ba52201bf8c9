//===- Magnitudes.cpp - How large an integer can be -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Magnitudes.h"

#include "Analysis/Facts.h"
#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::offload;

bool offload::isExtent(Value value) {
  Operation *op = value.getDefiningOp();
  auto dim = dyn_cast_or_null<memref::DimOp>(op);
  if (!dim)
    return isa_and_nonnull<DimOp, ThreadCountOp, gpu::BlockDimOp,
                           gpu::GridDimOp>(op);
  Value buffer = stripCasts(dim.getSource());
  auto kernel = op->getParentOfType<KernelOp>();
  return !kernel ||
         isa_and_nonnull<BufferOp, gpu::DynamicSharedMemoryOp>(
             buffer.getDefiningOp()) ||
         llvm::is_contained(kernel.getArguments(), buffer);
}

double Magnitudes::of(const Linear &sum) {
  if (sum.overflowed)
    return HUGE_VAL;
  double total = std::abs(double(sum.constant));
  for (auto [atom, factor] : sum.terms) {
    if (!known.contains(atom)) {
      double ofType = std::ldexp(1, int(getIntegerWidth(atom)) - 1);
      double size = std::min(ofType, ofAtom(atom));
      known[atom] = size;
    }
    total += std::abs(double(factor)) * known[atom];
  }
  return total;
}

bool Magnitudes::fits(const Linear &sum, unsigned width) {
  if (sum.isConstant())
    return llvm::isIntN(width, sum.constant);
  // Stopping at 2^62 leaves room for the rounding of a double.
  return (sum.isAtom() && getIntegerWidth(sum.terms[0].first) <= width) ||
         of(sum) < std::ldexp(1, int(std::min(width - 1, 62u)));
}

/// A sum that has wrapped was larger than any value of its type, so a bound on
/// the sum is one on the value too.
double Magnitudes::ofAtom(Value atom) {
  Operation *op = atom.getDefiningOp();
  if (isa_and_nonnull<gpu::ThreadIdOp, gpu::LaneIdOp, gpu::BlockDimOp,
                      ThreadNumberOp>(op))
    return 0x1p10;
  if (isa_and_nonnull<gpu::BlockIdOp, gpu::GridDimOp>(op))
    return 0x1p31;
  if (isa_and_nonnull<gpu::GlobalIdOp>(op))
    return 0x1p48;
  if (std::optional<double> assumed = assume ? assume(atom) : std::nullopt)
    return *assumed;
  if (isExtent(atom))
    return maxExtent;
  auto operand = [&](unsigned i) { return of(Linear::of(op->getOperand(i))); };
  if (isa_and_nonnull<arith::MulIOp>(op))
    return operand(0) * operand(1);
  if (isa_and_nonnull<arith::AndIOp, arith::RemUIOp, arith::RemSIOp>(op))
    if (int64_t by = getSignedConstant(op->getOperand(1)).value_or(0); by > 0)
      return double(by);
  if (isa_and_nonnull<arith::IndexCastUIOp, arith::ExtUIOp>(op))
    return std::ldexp(1,
                      int(std::min(getIntegerWidth(op->getOperand(0)), 64u)));
  if (isa_and_nonnull<arith::IndexCastOp, arith::ExtSIOp, arith::FloorDivSIOp,
                      arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp>(op))
    return operand(0);
  SmallVector<Value, 2> within = describeAtom(atom).cases;
  if (scf::ForOp loop = getCountedLoop(atom); loop && !loop.getUnsignedCmp())
    within = {loop.getLowerBound(), loop.getUpperBound()};
  double most = within.empty() ? HUGE_VAL : 0;
  for (Value value : within)
    most = std::max(most, of(Linear::of(value)));
  return most;
}

bool SmallValues::ensure(function_ref<bool(Magnitudes &)> holds) {
  if (Magnitudes plain; holds(plain))
    return true;
  for (int bits : {52, 44, 36, 30}) {
    int64_t limit = int64_t(1) << bits;
    SetVector<Value> assumed;
    Magnitudes small([&](Value atom) -> std::optional<double> {
      if (!isOutside(atom) || getIntegerWidth(atom) != 64)
        return std::nullopt;
      assumed.insert(atom);
      return double(limit);
    });
    if (!holds(small))
      continue;
    for (Value value : assumed) {
      int64_t &least = limits.try_emplace(value, limit).first->second;
      least = std::min(least, limit);
    }
    return true;
  }
  return false;
}
