//===- Rows.cpp - Ops that work on the same rows --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Rows.h"

#include "Analysis/Kernels.h"
#include "Import/Linalg/Elements.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <set>

using namespace mlir;
using namespace mlir::offload;

/// Each pass over a row computes its elements again.
constexpr int64_t maxOps = 240, maxReductions = 4;
/// Separate launches would share a few such rows among more blocks.
constexpr int64_t fewRows = 64, longRow = 1 << 15;

namespace {

/// An elementwise op, and the ops before it that serve it alone, row by row.
class RowGroup {
public:
  explicit RowGroup(linalg::LinalgOp root);
  bool isWorthwhile() const;
  void fuse();

  /// From the root backwards.
  SetVector<Operation *> members;

private:
  bool isByRows(linalg::LinalgOp op, OpOperand &operand) const;
  bool mayJoin(Operation *op) const;
  /// Whether the op has a result for each element of a row, and not just one.
  bool isWide(Operation *op) const;
  Value getOperand(OpOperand &operand, ValueRange point);
  Value getElement(Value tensor, Value column);
  void emitNarrow(Operation *op);

  linalg::LinalgOp root;
  Emitter emit;
  /// How many dimensions number the rows.
  unsigned rank;
  int64_t reductions = 0;
  Values row;
  /// By tensor and column, which is null for a row's one value.
  DenseMap<std::pair<Value, Value>, Value> known;
  DenseMap<Operation *, Values> sizes;
};

} // namespace

static bool isSimple(linalg::LinalgOp op) {
  return op.hasPureTensorSemantics() &&
         llvm::all_of(*op.getBlock(), [](Operation &each) {
           return isMemoryEffectFree(&each) && !each.getNumRegions();
         });
}

bool RowGroup::isByRows(linalg::LinalgOp op, OpOperand &operand) const {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  ArrayRef<int64_t> shape = op.getShape(&operand);
  // An index of 0 may also repeat one row for all of them.
  SmallVector<int64_t> loops = op.getStaticLoopRanges();
  return shape.size() - rank <= 1 &&
         llvm::all_of(llvm::seq(shape.size()), [&](unsigned dim) {
           return map.getResult(dim) ==
                      getAffineDimExpr(dim, op.getContext()) ||
                  (shape[dim] == 1 && map.getResult(dim) == 0 &&
                   (dim == rank || loops[dim] == 1));
         });
}

bool RowGroup::isWide(Operation *op) const {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return isPointwise(structured) && structured.getNumLoops() > rank &&
         structured.getStaticLoopRanges().back() != 1;
}

bool RowGroup::mayJoin(Operation *op) const {
  for (OpOperand &use : op->getUses()) {
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    if (!members.contains(use.getOwner()) ||
        (user ? !isByRows(user, use) : isWide(op)))
      return false;
  }
  auto getShape = [](Value value) {
    return cast<ShapedType>(value.getType()).getShape();
  };
  if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op)) {
    // It only adds or drops a last dimension of size 1.
    ArrayRef<int64_t> less = getShape(op->getOperand(0)),
                      more = getShape(op->getResult(0));
    if (less.size() > more.size())
      std::swap(less, more);
    return less.size() == rank && more.drop_back() == less && more.back() == 1;
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !isSimple(structured) ||
      structured.getNumLoops() - rank > 1 ||
      !llvm::all_of(structured.getDpsInitsMutable(), [&](OpOperand &init) {
        return isByRows(structured, init);
      }))
    return false;
  if (isPointwise(structured))
    return structured.getRank(structured.getDpsInitOperand(0)) ==
           structured.getNumLoops();
  return structured.getNumParallelLoops() == rank &&
         structured.getIteratorTypesArray().back() ==
             utils::IteratorType::reduction &&
         llvm::all_of(op->getResults(), [&](OpResult result) {
           return result.use_empty() ||
                  (isPlainReduction(structured, result.getResultNumber()) &&
                   !structured.getIndexingMapMatchingResult(result)
                        .isFunctionOfDim(rank));
         });
}

RowGroup::RowGroup(linalg::LinalgOp root)
    : root(root), emit(root), rank(root.getNumLoops() - 1) {
  members.insert(root);
  // Latest first, so that an op's users have had their turn.
  auto isLater = [](Operation *a, Operation *b) {
    return b->isBeforeInBlock(a);
  };
  std::set<Operation *, decltype(isLater)> next(isLater);
  auto visit = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && source->getBlock() == root->getBlock() &&
          isa<TensorType>(operand.getType()))
        next.insert(source);
  };
  visit(root);
  for (int64_t ops = countOps(root); !next.empty();) {
    Operation *op = next.extract(next.begin()).value();
    bool reduces = isa<linalg::LinalgOp>(op) &&
                   cast<linalg::LinalgOp>(op).getNumReductionLoops();
    if (ops + countOps(op) > maxOps || reductions + reduces > maxReductions ||
        !mayJoin(op))
      continue;
    ops += countOps(op);
    reductions += reduces;
    members.insert(op);
    visit(op);
  }
}

bool RowGroup::isWorthwhile() const {
  auto type = cast<ShapedType>(root->getResult(0).getType());
  return reductions && isWide(root) &&
         !(type.hasStaticShape() && type.getShape().back() > longRow &&
           type.getNumElements() < fewRows * type.getShape().back());
}

Value RowGroup::getOperand(OpOperand &operand, ValueRange point) {
  if (!members.contains(operand.get().getDefiningOp()))
    return ElementSource(operand).emitAt(emit, point);
  return getElement(operand.get(),
                    point.size() > rank ? point.back() : Value());
}

Value RowGroup::getElement(Value tensor, Value column) {
  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  if (!isWide(tensor.getDefiningOp()))
    return known.at({tensor, Value()});
  if (Value element = known.lookup({tensor, column}))
    return element;
  Values point = row;
  point.push_back(column);
  Value element = emitYielded(emit, op, 0, point, [&](OpOperand &operand) {
    return getOperand(operand, point);
  });
  return known[{tensor, column}] = element;
}

void RowGroup::emitNarrow(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  for (OpResult result : op->getResults()) {
    if (result.use_empty())
      continue;
    Values point = row;
    Value value, source = op->getOperand(0);
    auto get = [&](OpOperand &operand, ValueRange at) {
      return getOperand(operand, at);
    };
    if ((structured ? structured.getNumLoops()
                    : cast<ShapedType>(source.getType()).getRank()) > rank)
      point.push_back(emit.index(0));
    if (!structured) {
      value = members.contains(source.getDefiningOp())
                  ? getElement(source, Value())
                  : tensor::ExtractOp::create(emit, source, point);
    } else if (isPointwise(structured)) {
      value = emitYielded(emit, structured, 0, point, [&](OpOperand &operand) {
        return get(operand, point);
      });
    } else {
      Value first =
          get(*structured.getDpsInitOperand(result.getResultNumber()), point);
      point.back() = nullptr;
      value = emitReduction(emit, structured, result.getResultNumber(), point,
                            sizes[op], first, get);
    }
    known[{result, Value()}] = value;
  }
}

void RowGroup::fuse() {
  for (Operation *op : members)
    if (auto structured = dyn_cast<linalg::LinalgOp>(op);
        structured && (op == root || !isPointwise(structured)))
      sizes[op] = emitLoopSizes(emit, structured);
  ArrayRef<Value> shape = sizes[root];
  auto type = cast<RankedTensorType>(root->getResult(0).getType());
  Values open;
  for (auto [dim, size] : llvm::enumerate(shape))
    if (type.isDynamicDim(dim))
      open.push_back(size);
  Value output = memref::AllocOp::create(
      emit, MemRefType::get(type.getShape(), type.getElementType()), open,
      emit.getI64IntegerAttr(64));
  auto rows =
      scf::ParallelOp::create(emit, Values(rank, emit.index(0)),
                              shape.drop_back(), Values(rank, emit.index(1)));
  Value result = bufferization::ToTensorOp::create(
      emit, type, output, /*restrict=*/true, /*writable=*/true);
  emit.setInsertionPointToStart(rows.getBody());
  row = rows.getInductionVars();
  for (Operation *op : llvm::reverse(members))
    if (!isWide(op))
      emitNarrow(op);
  emit.loop(emit.index(0), shape.back(), 1, [&](Value column) {
    Values point = row;
    point.push_back(column);
    emit.store(getElement(root->getResult(0), column), output, point);
  });
  // The members are left for the sake of their sizes, until those are resolved.
  root->replaceAllUsesWith(ValueRange(result));
}

void offload::fuseRows(ModuleOp module) {
  SmallVector<linalg::LinalgOp> roots;
  module.walk([&](linalg::LinalgOp op) {
    if (isPointwise(op) && op.getNumLoops() > 1 && isSimple(op) &&
        op.getIndexingMapsArray().back().isIdentity() && !isInParallelLoop(op))
      roots.push_back(op);
  });
  DenseSet<Operation *> fused;
  for (linalg::LinalgOp root : llvm::reverse(roots)) {
    if (fused.contains(root))
      continue;
    RowGroup group(root);
    if (!group.isWorthwhile())
      continue;
    group.fuse();
    fused.insert_range(group.members);
  }
}
