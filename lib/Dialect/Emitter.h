//===- Emitter.h - A builder with short names for arithmetic ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_EMITTER_H
#define OFFLOAD_LIB_DIALECT_EMITTER_H

#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::offload {

/// The bits of an integer or an `index`, or of each lane of a vector of them.
inline unsigned getLaneWidth(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

/// Builds signed integer arithmetic, folding as it goes, so that a caller can
/// tell whether a condition is already decided.
class Emitter : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  /// Inserts before `op`, with its location.
  explicit Emitter(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  /// A vector gets the number in each lane.
  Value constant(Type type, const APInt &value) {
    TypedAttr number = getIntegerAttr(getElementTypeOrSelf(type), value);
    if (auto vector = dyn_cast<VectorType>(type))
      number = DenseElementsAttr::get(vector, number);
    return arith::ConstantOp::create(*this, number);
  }
  Value constant(Type type, int64_t value) {
    return constant(type, APInt(getLaneWidth(type), value, /*isSigned=*/true,
                                /*implicitTrunc=*/true));
  }
  Value index(int64_t value) { return constant(getIndexType(), value); }
  Value boolean(bool value) {
    return arith::ConstantOp::create(*this, getBoolAttr(value));
  }

  /// An operand that is a value, or a number of the other operand's type.
  struct Operand {
    Operand(Value value) : value(value) {}
    Operand(BlockArgument value) : value(value) {}
    Operand(ThreadCountOp op) : value(op) {}
    Operand(int64_t number) : number(number) {}
    Operand(int number) : number(number) {}
    Value value;
    int64_t number = 0;
  };

  Value add(Value a, Operand b) { return binary<arith::AddIOp>(a, b); }
  Value sub(Value a, Operand b) { return binary<arith::SubIOp>(a, b); }
  Value mul(Value a, Operand b) { return binary<arith::MulIOp>(a, b); }
  Value min(Value a, Operand b) { return binary<arith::MinSIOp>(a, b); }
  Value max(Value a, Operand b) { return binary<arith::MaxSIOp>(a, b); }
  /// For a positive divisor.
  Value floorDiv(Value a, Operand b) {
    Value quotient = binary<arith::DivSIOp>(a, b);
    return select(lt(binary<arith::RemSIOp>(a, b), 0), sub(quotient, 1),
                  quotient);
  }
  /// These three are for operands that are not negative.
  Value div(Value a, Operand b) { return binary<arith::DivUIOp>(a, b); }
  Value rem(Value a, Operand b) { return binary<arith::RemUIOp>(a, b); }
  Value ceilDiv(Value a, Operand b) {
    return div(add(a, sub(get(a, b), 1)), b);
  }

  /// The iterations of a loop with a step above 0, as an unsigned number.
  Value countTrips(Value first, Value end, Value step,
                   bool isUnsigned = false) {
    Value runs =
        compare(isUnsigned ? Predicate::ult : Predicate::slt, first, end);
    Value by = select(eq(step, 0), constant(step.getType(), 1), step);
    return select(runs, add(div(sub(sub(end, first), 1), by), 1), 0);
  }

  Value both(Value a, Operand b) { return binary<arith::AndIOp>(a, b); }
  Value either(Value a, Operand b) { return binary<arith::OrIOp>(a, b); }
  Value negate(Value a) { return binary<arith::XOrIOp>(a, boolean(true)); }
  Value lt(Value a, Operand b) { return compare(Predicate::slt, a, b); }
  Value le(Value a, Operand b) { return compare(Predicate::sle, a, b); }
  Value gt(Value a, Operand b) { return compare(Predicate::sgt, a, b); }
  Value ge(Value a, Operand b) { return compare(Predicate::sge, a, b); }
  Value eq(Value a, Operand b) { return compare(Predicate::eq, a, b); }
  Value select(Value condition, Value a, Operand b) {
    return createOrFold<arith::SelectOp>(condition, a, get(a, b));
  }

  /// Converts between `index` and signless integers of any width.
  Value convert(Value value, Type to, bool isSigned = true) {
    Type from = value.getType();
    if (from == to)
      return value;
    if (from.isIndex() || to.isIndex())
      return isSigned ? createOrFold<arith::IndexCastOp>(to, value)
                      : createOrFold<arith::IndexCastUIOp>(to, value);
    if (from.getIntOrFloatBitWidth() > to.getIntOrFloatBitWidth())
      return createOrFold<arith::TruncIOp>(to, value);
    return isSigned ? createOrFold<arith::ExtSIOp>(to, value)
                    : createOrFold<arith::ExtUIOp>(to, value);
  }
  Value toIndex(Value value) { return convert(value, getIndexType()); }

  Value dim(Value memref, int64_t dimension) {
    // Upstream does not see through this one.
    if (auto transpose = memref.getDefiningOp<memref::TransposeOp>())
      return dim(transpose.getIn(),
                 transpose.getPermutation().getDimPosition(dimension));
    return createOrFold<memref::DimOp>(memref, index(dimension));
  }
  SmallVector<Value> dims(Value memref) {
    SmallVector<Value> sizes;
    for (int64_t d = 0; d < cast<MemRefType>(memref.getType()).getRank(); ++d)
      sizes.push_back(dim(memref, d));
    return sizes;
  }
  Value stride(Value memref, int64_t dimension) {
    int64_t known = cast<MemRefType>(memref.getType())
                        .getStridesAndOffset()
                        .first[dimension];
    if (ShapedType::isStatic(known))
      return index(known);
    return memref::ExtractStridedMetadataOp::create(*this, memref)
        .getStrides()[dimension];
  }

  template <typename IdOp>
  Value id(unsigned axis) {
    return IdOp::create(*this, gpu::Dimension(axis));
  }

  void ifThen(Value condition, function_ref<void()> body) {
    auto op = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
    InsertionGuard guard(*this);
    setInsertionPoint(op.thenYield());
    body();
  }
  scf::IfOp ifElse(Value condition, function_ref<void()> yes,
                   function_ref<void()> no) {
    auto op = scf::IfOp::create(*this, condition, /*withElseRegion=*/true);
    InsertionGuard guard(*this);
    setInsertionPoint(op.thenYield());
    yes();
    setInsertionPoint(op.elseYield());
    no();
    return op;
  }
  scf::ForOp loop(Value from, Operand to, Operand step,
                  function_ref<void(Value)> body) {
    auto op = scf::ForOp::create(*this, from, get(from, to), get(from, step));
    InsertionGuard guard(*this);
    setInsertionPoint(op.getBody()->getTerminator());
    body(op.getInductionVar());
    return op;
  }
  /// Visits every index of a shape, in row-major order.
  void loopNest(ValueRange sizes, function_ref<void(ValueRange)> body,
                SmallVector<Value> outer = {}) {
    if (sizes.empty())
      return body(outer);
    loop(index(0), sizes.front(), 1, [&](Value i) {
      outer.push_back(i);
      loopNest(sizes.drop_front(), body, outer);
    });
  }

  Value load(Value memref, ValueRange indices = {}) {
    return memref::LoadOp::create(*this, memref, indices);
  }
  void store(Value value, Value memref, ValueRange indices = {}) {
    memref::StoreOp::create(*this, value, memref, indices);
  }

private:
  using Predicate = arith::CmpIPredicate;

  Value get(Value like, Operand operand) {
    return operand.value ? operand.value
                         : constant(like.getType(), operand.number);
  }
  template <typename Op>
  Value binary(Value a, Operand b) {
    return createOrFold<Op>(a, get(a, b));
  }
  Value compare(Predicate predicate, Value a, Operand b) {
    return createOrFold<arith::CmpIOp>(predicate, a, get(a, b));
  }
};

inline bool isTrue(Value condition) { return matchPattern(condition, m_One()); }
inline bool isFalse(Value condition) {
  return matchPattern(condition, m_Zero());
}

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_EMITTER_H
