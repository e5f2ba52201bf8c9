//===- Elements.cpp - Computing one element of an op's operands and results
//-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Elements.h"

#include "Analysis/Combiners.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::offload;

bool offload::isPointwise(linalg::LinalgOp op) {
  return op && op.hasPureTensorSemantics() && op->getNumResults() == 1 &&
         !op.getNumReductionLoops();
}

bool offload::isInParallelLoop(Operation *op) {
  do
    op = op->getParentOp();
  while (isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp>(op));
  return !isa<func::FuncOp>(op);
}

Value offload::findDestination(Value tensor) {
  while (auto op = tensor.getDefiningOp<linalg::LinalgOp>())
    tensor = op.getDpsInits()[cast<OpResult>(tensor).getResultNumber()];
  return isa<BlockArgument>(tensor) ||
                 isa<bufferization::ToTensorOp, tensor::ExtractSliceOp>(
                     tensor.getDefiningOp())
             ? tensor
             : nullptr;
}

Values offload::emitLoopSizes(Emitter &emit, linalg::LinalgOp op) {
  return llvm::map_to_vector(
      op.createLoopRanges(emit, op.getLoc()), [&](Range range) {
        return getValueOrCreateConstantIndexOp(emit, op.getLoc(), range.size);
      });
}

/// The input that the op yields, as it is or with more bits.
static OpOperand *findPassedInput(linalg::LinalgOp op) {
  if (!isPointwise(op) || !isMemoryEffectFree(op) ||
      !op.getIndexingMapsArray().back().isPermutation())
    return nullptr;
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  if (auto extension = yielded.getDefiningOp<arith::ExtFOp>())
    yielded = extension.getIn();
  auto argument = dyn_cast<BlockArgument>(yielded);
  return argument && argument.getOwner() == op.getBlock() &&
                 argument.getArgNumber() < op.getNumDpsInputs()
             ? op.getMatchingOpOperand(argument)
             : nullptr;
}

/// If the value joins the first dimensions of a copy, as attention does with
/// its batch and heads, gives that copy and the indices into it.
static void passBatches(Value &value, AffineMap &map) {
  auto collapse = value.getDefiningOp<tensor::CollapseShapeOp>();
  if (!collapse || collapse.getType().getRank() < 3 ||
      !findPassedInput(collapse.getSrc().getDefiningOp<linalg::LinalgOp>()))
    return;
  ArrayRef<int64_t> inner =
      collapse.getSrcType().getShape().drop_front().drop_back(
          map.getNumResults() - 1);
  if (collapse.getReassociationIndices()[0].size() != inner.size() + 1 ||
      llvm::any_of(inner, [](int64_t size) { return size < 1; }))
    return;
  SmallVector<AffineExpr> indices(map.getResults());
  for (int64_t size : llvm::reverse(inner)) {
    indices.insert(indices.begin() + 1, indices[0] % size);
    indices[0] = indices[0].floorDiv(size);
  }
  map = AffineMap::get(map.getNumDims(), 0, indices, map.getContext());
  value = collapse.getSrc();
}

ElementSource::ElementSource(OpOperand &operand)
    : value(operand.get()), map(cast<linalg::LinalgOp>(operand.getOwner())
                                    .getMatchingIndexingMap(&operand)),
      element(getElementTypeOrSelf(value)) {
  while (true) {
    passBatches(value, map);
    OpOperand *input = findPassedInput(value.getDefiningOp<linalg::LinalgOp>());
    if (!input)
      break;
    auto op = cast<linalg::LinalgOp>(input->getOwner());
    map = op.getMatchingIndexingMap(input)
              .compose(inversePermutation(op.getIndexingMapsArray().back()))
              .compose(map);
    value = input->get();
  }
  if (auto splat = value.getDefiningOp<tensor::SplatOp>()) {
    value = splat.getInput();
    map = map.getSubMap({});
  }
}

Value ElementSource::emitAt(Emitter &emit, ValueRange point) const {
  Value result = value;
  SplatElementsAttr splat;
  if (isa<TensorType>(value.getType()) &&
      matchPattern(value, m_Constant(&splat)) &&
      splat.getElementType().isIntOrFloat()) {
    result = arith::ConstantOp::create(emit, splat.getSplatValue<TypedAttr>());
  } else if (isa<TensorType, MemRefType>(value.getType())) {
    Values indices = *affine::expandAffineMap(emit, emit.getLoc(), map, point);
    result = isa<MemRefType>(value.getType())
                 ? emit.load(value, indices)
                 : tensor::ExtractOp::create(emit, value, indices);
  }
  return getElementTypeOrSelf(result) == element
             ? result
             : arith::ExtFOp::create(emit, element, result);
}

/// The ops of the body that a yielded value follows from.
static DenseSet<Operation *> findNeeded(linalg::LinalgOp op, unsigned result) {
  Block *body = op.getBlock();
  DenseSet<Operation *> needed;
  auto need = [&](Value value) { needed.insert(value.getDefiningOp()); };
  need(body->getTerminator()->getOperand(result));
  for (Operation &each : llvm::reverse(body->without_terminator()))
    if (needed.contains(&each))
      each.walk([&](Operation *inner) {
        llvm::for_each(inner->getOperands(), need);
      });
  return needed;
}

static bool isUsed(BlockArgument argument, unsigned result,
                   const DenseSet<Operation *> &needed) {
  Block *body = argument.getOwner();
  return body->getTerminator()->getOperand(result) == argument ||
         llvm::any_of(argument.getUsers(), [&](Operation *user) {
           return needed.contains(body->findAncestorOpInBlock(*user));
         });
}

Value offload::emitYielded(Emitter &emit, linalg::LinalgOp op, unsigned result,
                           ValueRange point,
                           function_ref<Value(OpOperand &)> getArgument) {
  DenseSet<Operation *> needed = findNeeded(op, result);
  IRMapping mapping;
  for (BlockArgument argument : op.getBlock()->getArguments())
    if (isUsed(argument, result, needed))
      mapping.map(Value(argument),
                  getArgument(*op.getMatchingOpOperand(argument)));
  for (Operation &each : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(each))
      mapping.map(index.getResult(), point[index.getDim()]);
    else if (needed.contains(&each))
      emit.clone(each, mapping);
  }
  return mapping.lookupOrDefault(
      op.getBlock()->getTerminator()->getOperand(result));
}

bool offload::isPlainReduction(linalg::LinalgOp op, unsigned result) {
  Operation *combiner =
      op.getBlock()->getTerminator()->getOperand(result).getDefiningOp();
  BlockArgument total = op.getRegionOutputArgs()[result];
  DenseSet<Operation *> needed = findNeeded(op, result);
  return getKind(combiner) &&
         llvm::is_contained(combiner->getOperands(), total) &&
         llvm::count_if(
             total.getUsers(),
             [&](Operation *user) { return needed.contains(user); }) == 1 &&
         llvm::none_of(op.getRegionOutputArgs(), [&](BlockArgument other) {
           return other != total && isUsed(other, result, needed);
         });
}

Value offload::emitReduction(
    Emitter &emit, linalg::LinalgOp op, unsigned result, Values point,
    ValueRange sizes, Value first,
    function_ref<Value(OpOperand &, ValueRange)> getInput) {
  Value *open = llvm::find(point, Value());
  if (open == point.end()) {
    Value next = emitYielded(emit, op, result, point, [&](OpOperand &operand) {
      return op.isDpsInit(&operand) ? first : getInput(operand, point);
    });
    allowReordering(next.getDefiningOp());
    return next;
  }
  auto loop = scf::ForOp::create(
      emit, emit.index(0), sizes[open - point.begin()], emit.index(1), first);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  *open = loop.getInductionVar();
  scf::YieldOp::create(emit, emitReduction(emit, op, result, point, sizes,
                                           loop.getRegionIterArg(0), getInput));
  return loop.getResult(0);
}
