//===- Loops.cpp - A loop's counter ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Loops.h"
#include "Analysis/Kernels.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::offload;

std::pair<int64_t, Linear> offload::splitIndex(scf::ForOp loop, Value index) {
  Linear rest = Linear::of(index);
  int64_t factor = 0;
  Value counter = loop.getInductionVar();
  for (auto [atom, multiple] : Linear(rest).terms) {
    Operation *cast = atom.getDefiningOp();
    bool widens = !loop.getUnsignedCmp() &&
                  isa_and_nonnull<arith::IndexCastOp, arith::ExtSIOp>(cast) &&
                  cast->getOperand(0) == counter &&
                  getIntegerWidth(counter) <= 64;
    if (atom != counter && !widens)
      continue;
    factor += multiple;
    rest = rest - Linear::atom(atom) * multiple;
  }
  return {factor, rest};
}

bool offload::isKnownBefore(scf::ForOp loop, const Linear &sum) {
  return llvm::all_of(sum.terms, [&](auto term) {
    return loop.isDefinedOutsideOfLoop(term.first);
  });
}

Value offload::emitFirstIndex(Emitter &emit, scf::ForOp loop, Value index,
                              const IRMapping &mapping) {
  auto [factor, rest] = splitIndex(loop, index);
  Value sum = emit.index(rest.constant);
  rest.terms.emplace_back(loop.getLowerBound(), factor);
  for (auto [atom, multiple] : rest.terms)
    sum = emit.add(
        sum, emit.mul(emit.toIndex(mapping.lookupOrDefault(atom)), multiple));
  return sum;
}

double offload::estimateWork(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op);
      load &&
      getUnderlyingBuffer(load.getMemref()).getDefiningOp<memref::AllocaOp>())
    return 0;
  // Indices and tests are mostly folded, or moved out of loops.
  if (op->getNumResults() != 1 || op->getNumRegions() ||
      op->hasTrait<OpTrait::ConstantLike>() ||
      !(isa<memref::LoadOp>(op) ||
        isa<FloatType, IntegerType, ComplexType, VectorType>(
            op->getResult(0).getType())) ||
      op->getResult(0).getType().isInteger(1))
    return 0;
  double runs =
      isa<arith::DivFOp>(op) || isa<math::MathDialect>(op->getDialect()) ? 8
                                                                         : 1;
  while (auto loop = op->getParentOfType<LoopLikeOpInterface>()) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    runs *= trips ? trips->roundToDouble() : 16;
    op = loop;
  }
  return runs;
}
