//===- Plan.cpp - Where the parts of a product lie ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For lanes, a stage has a row for each term. For matrix units it has swizzled
// lines of 128 bytes, in whichever direction lets wide copies fill them.

#include "Schedule/Products/Plan.h"

#include "Analysis/Accesses.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"
#include "Safety/Simplify.h"
#include "Schedule/Promote.h"

using namespace mlir;
using namespace mlir::offload;

std::optional<Product> offload::exposeProduct(KernelOp kernel) {
  carryUpdates(kernel);
  kernel.walk([](memref::LoadOp load) {
    Value whole = getWholeBuffer(load.getMemref());
    if (!isa<BlockArgument>(whole) || whole == load.getMemref())
      return;
    Emitter emit(load);
    IRRewriter(load).replaceOp(
        load, emit.load(whole, emitWholeIndices(emit, load.getMemref(),
                                                load.getIndices())));
  });
  gatherInvariants(kernel);
  simplify(kernel);
  return Product::find(kernel);
}

ProductPlan::ProductPlan(const Product &product, ProductAttr step)
    : product(product), step(step),
      element(isOnLanes() ? product.getSumType() : product.getFactorType()),
      width(16 / getElementBytes(element)),
      threads(step.getWarps() * shuffleLanes),
      spans{step.getColumns(), step.getRows()},
      subgroupSpans{spans[0], spans[1]} {
  depth = (isOnLanes() ? 4 : 8) * width;
  // Squares need the fewest factors. Lanes lie 8 across and 4 down.
  for (int64_t parts = 1; parts < step.getWarps(); parts *= 2)
    subgroupSpans[step.getUnit() == ProductUnit::Wgmma ||
                  (isOnLanes() ? subgroupSpans[0] == 32 ||
                                     2 * subgroupSpans[1] > subgroupSpans[0]
                               : subgroupSpans[1] > subgroupSpans[0])] /= 2;

  for (auto [axis, factor] : llvm::enumerate(factors)) {
    factor.value = product.factors[axis];
    if (factor.value.getType() != element)
      factor.value = factor.value.getDefiningOp()->getOperand(0);
    factor.load = factor.value.getDefiningOp<memref::LoadOp>();
    // A factor that is computed still reads best along its input.
    memref::LoadOp source = factor.load;
    if (Operation *op = factor.value.getDefiningOp(); !source)
      for (Value operand : op->getOperands())
        source = source ? source : operand.getDefiningOp<memref::LoadOp>();
    bool alongAxis = source && product.runsAlongAxis(source, axis),
         alongTerms = source && product.runsAlongTerms(source, width);
    factor.isTransposed = isOnLanes() || (!alongTerms && spans[axis] >= depth);
    factor.isContiguous =
        factor.load && (factor.isTransposed ? alongAxis : alongTerms);
    factor.turns = isOnLanes() && alongTerms && !alongAxis;
    factor.width = factor.isContiguous || element.getIntOrFloatBitWidth() == 16
                       ? width
                       : 1;
  }
}

SmallVector<int64_t> ProductPlan::getStageShape() const {
  // The padding moves each term to other banks.
  if (isOnLanes())
    return {depth, spans[0] + spans[1] + width};
  return {spans[0] + spans[1], depth};
}

Values ProductPlan::locate(Emitter &emit, unsigned axis, Value stage,
                           Value offset, Value term) const {
  if (isOnLanes())
    return {stage, term, emit.add(offset, getStart(axis))};
  Value line = offset, column = term;
  if (factors[axis].isTransposed) {
    line = emit.add(emit.mul(emit.div(offset, depth), depth), term);
    column = emit.rem(offset, depth);
  }
  line = emit.add(line, getStart(axis));
  return {
      stage, line,
      arith::XOrIOp::create(emit, column, emit.mul(emit.both(line, 7), width))};
}
