//===- SubgroupMatrices.cpp - The matrix ops of the gpu dialect -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A lane's vector has the fragments of `offload.multiply` one after the other,
// by rows. Those of the second factor go by columns.

#include "Safety/SubgroupMatrices.h"

#include "Dialect/Flow.h"
#include "Dialect/Threads.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// A matrix as rows of terms, which for the second factor is its transpose.
struct Layout {
  explicit Layout(gpu::MMAMatrixType type)
      : element(type.getElementType()), isFirst(type.getOperand() == "AOp"),
        isSecond(type.getOperand() == "BOp"), rows(type.getShape()[isSecond]),
        columns(type.getShape()[!isSecond]),
        size(element.isF16() || !(isFirst || isSecond) ? 8 : 4) {}

  bool isValid() const {
    return isa<FloatType>(element) && rows % 16 == 0 &&
           columns % (2 * size) == 0;
  }
  VectorType getType() const {
    return VectorType::get(rows * columns / shuffleLanes, element);
  }
  int64_t countAcross() const { return columns / (2 * size); }
  /// The row and the column, in the source's matrix, of the lane's element.
  std::pair<Value, Value> locate(Emitter &emit, Value lane,
                                 int64_t index) const;

  Type element;
  bool isFirst, isSecond;
  int64_t rows, columns;
  /// The lane's elements of one fragment.
  int64_t size;
};

} // namespace

std::pair<Value, Value> Layout::locate(Emitter &emit, Value lane,
                                       int64_t index) const {
  int64_t packed = size / 4, word = index % size / packed,
          fragment = index / size;
  int64_t lower = isSecond ? word / 2 : word % 2,
          later = isSecond ? word % 2 : word / 2;
  Value row = emit.add(emit.div(lane, 4),
                       fragment / countAcross() * 16 + 8 * lower),
        column = emit.add(emit.mul(emit.rem(lane, 4), packed),
                          (fragment % countAcross() * 2 + later) * size +
                              index % packed);
  return isSecond ? std::pair(column, row) : std::pair(row, column);
}

/// Calls `visit(indices)` for each of the lane's elements of a matrix in
/// memory.
template <typename Op>
static LogicalResult forEachPlace(Op op, Value memref, const Layout &layout,
                                  function_ref<void(ValueRange)> visit) {
  Emitter emit(op);
  auto type = cast<MemRefType>(memref.getType());
  int64_t pitch = op.getLeadDimension().getSExtValue();
  if (!type.getRank() || type.getElementType() != layout.element ||
      !type.isStrided())
    return emitError(op.getLoc())
           << "a matrix must lie in a strided buffer of its own elements";
  bool hasRows = type.getRank() > 1 && pitch;
  if (Value agree =
          hasRows ? emit.eq(emit.stride(memref, type.getRank() - 2), pitch)
                  : Value();
      agree && !isTrue(agree))
    return emitError(op.getLoc())
           << "'leadDimension' must be the static stride of the buffer's rows; "
              "otherwise pass a buffer of rank 1";
  Value lane = gpu::LaneIdOp::create(emit, IntegerAttr());
  for (int64_t index = 0; index < layout.getType().getNumElements(); ++index) {
    auto [row, column] = layout.locate(emit, lane, index);
    if (op.getTranspose())
      std::swap(row, column);
    Values at = op.getIndices();
    at.back() = emit.add(at.back(), column);
    Value &major = at[at.size() - 1 - hasRows];
    major = emit.add(major, emit.mul(row, hasRows ? 1 : pitch));
    visit(at);
  }
  return success();
}

static Value convertFloat(Emitter &emit, Value value, Type to) {
  unsigned from = getLaneWidth(value.getType());
  return from == getLaneWidth(to) ? value
         : from < getLaneWidth(to)
             ? Value(arith::ExtFOp::create(emit, to, value))
             : arith::TruncFOp::create(emit, to, value);
}

static Value emitProduct(Emitter &emit, const Layout (&layouts)[3],
                         ValueRange operands) {
  RequireOp::create(
      emit, emit.eq(emit.rem(emitBlockSize(emit), shuffleLanes), 0),
      "matrix ops need whole subgroups, but the block has {} threads",
      emitBlockSize(emit));
  Type sum =
      layouts[0].element.isF64() ? emit.getF64Type() : Type(emit.getF32Type());
  Values sums = llvm::map_to_vector(
      vector::ToElementsOp::create(emit, operands[2]).getResults(),
      [&](Value value) { return convertFloat(emit, value, sum); });
  for (int64_t step = 0; step < layouts[0].countAcross(); ++step) {
    Values fragments[2];
    for (auto [layout, all, own] : llvm::zip(layouts, operands, fragments))
      for (int64_t row = 0; row < layout.rows / 16; ++row) {
        int64_t first = (row * layout.countAcross() + step) * layout.size;
        own.push_back(vector::ShuffleOp::create(
            emit, all, all,
            llvm::to_vector(llvm::seq(first, first + layout.size))));
      }
    sums = MultiplyOp::create(emit, ValueRange(sums).getTypes(), fragments[0],
                              fragments[1], sums)
               .getResults();
  }
  for (Value &value : sums)
    value = convertFloat(emit, value, layouts[2].element);
  return vector::FromElementsOp::create(emit, layouts[2].getType(), sums);
}

static Value emitElementwise(Emitter &emit, gpu::MMAElementwiseOp kind,
                             ValueRange operands, Type type) {
  using Kind = gpu::MMAElementwiseOp;
  StringRef name = kind == Kind::ADDF      ? "arith.addf"
                   : kind == Kind::SUBF    ? "arith.subf"
                   : kind == Kind::MULF    ? "arith.mulf"
                   : kind == Kind::DIVF    ? "arith.divf"
                   : kind == Kind::MAXF    ? "arith.maximumf"
                   : kind == Kind::MINF    ? "arith.minimumf"
                   : kind == Kind::NEGATEF ? "arith.negf"
                   : kind == Kind::EXTF    ? "arith.extf"
                                           : "";
  if (name.empty() ||
      operands.size() != (kind == Kind::NEGATEF || kind == Kind::EXTF ? 1 : 2))
    return {};
  return emit
      .OpBuilder::create(emit.getLoc(), emit.getStringAttr(name), operands,
                         type)
      ->getResult(0);
}

/// `types` are those that the op's operands and then its results had.
static LogicalResult expand(Operation *op, ArrayRef<Type> types) {
  Emitter emit(op);
  auto getLayout = [&](size_t index) {
    return Layout(cast<gpu::MMAMatrixType>(types[index]));
  };
  Values results;
  if (auto load = dyn_cast<gpu::SubgroupMmaLoadMatrixOp>(op)) {
    Values elements;
    if (failed(forEachPlace(load, op->getOperand(0),
                            getLayout(types.size() - 1), [&](ValueRange at) {
                              elements.push_back(
                                  emit.load(op->getOperand(0), at));
                            })))
      return failure();
    results = {vector::FromElementsOp::create(emit, op->getResult(0).getType(),
                                              elements)};
  } else if (auto store = dyn_cast<gpu::SubgroupMmaStoreMatrixOp>(op)) {
    int64_t next = 0;
    if (failed(forEachPlace(
            store, op->getOperand(1), getLayout(0), [&](ValueRange at) {
              emit.store(
                  vector::ExtractOp::create(emit, op->getOperand(0), next++),
                  op->getOperand(1), at);
            })))
      return failure();
  } else if (isa<gpu::SubgroupMmaConstantMatrixOp>(op)) {
    results = {vector::BroadcastOp::create(emit, op->getResult(0).getType(),
                                           op->getOperand(0))};
  } else if (isa<gpu::SubgroupMmaComputeOp>(op) &&
             getLayout(0).element == getLayout(1).element) {
    results = {emitProduct(emit, {getLayout(0), getLayout(1), getLayout(2)},
                           op->getOperands())};
  } else if (auto each = dyn_cast<gpu::SubgroupMmaElementwiseOp>(op);
             each && llvm::all_of(llvm::seq(types.size()), [&](size_t index) {
               return getLayout(index).size == getLayout(0).size &&
                      getLayout(index).isSecond == getLayout(0).isSecond;
             })) {
    results = {emitElementwise(emit, each.getOpType(), op->getOperands(),
                               op->getResult(0).getType())};
  }
  if (results.size() != op->getNumResults() ||
      llvm::is_contained(results, Value()))
    return emitError(op->getLoc())
           << "a kernel cannot have this form of '" << op->getName() << "'";
  IRRewriter(op).replaceOp(op, results);
  return success();
}

LogicalResult offload::expandSubgroupMatrices(Operation *root) {
  std::vector<std::pair<Operation *, SmallVector<Type>>> ops;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    if (!op->getName().getStringRef().starts_with("gpu.subgroup_mma"))
      return success();
    SmallVector<Type> types(op->getOperandTypes());
    llvm::append_range(types, op->getResultTypes());
    for (Type type : types)
      if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type);
          matrix && !Layout(matrix).isValid())
        return emitError(op->getLoc())
               << "a kernel cannot have a " << type
               << "; matrices hold floats, in tiles of 16 by 16, or of 16 by 8 "
                  "terms of f32 or f64";
    ops.emplace_back(op, types);
    return success();
  });
  if (result.wasInterrupted() || ops.empty())
    return failure(result.wasInterrupted());
  AttrTypeReplacer replacer;
  replacer.addReplacement([](gpu::MMAMatrixType type) -> Type {
    return Layout(type).isValid() ? Type(Layout(type).getType()) : type;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return failure(llvm::any_of(ops, [](const auto &entry) {
    return failed(expand(entry.first, entry.second));
  }));
}
