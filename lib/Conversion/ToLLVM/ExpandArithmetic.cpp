//===- ExpandArithmetic.cpp - Arithmetic that a target lacks --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/ExpandArithmetic.h"

#include "Conversion/Common/Words.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

static bool needsScalars(Operation *op) {
  auto type = op->getNumResults()
                  ? dyn_cast<VectorType>(op->getResultTypes()[0])
                  : nullptr;
  return type && !type.isScalable() &&
         (isa<math::IPowIOp, math::FPowIOp>(op) ||
          (type.getRank() != 1 &&
           isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp, math::AbsIOp,
               math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op)));
}

static void scalarize(Operation *op) {
  Emitter emit(op);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return ValueRange(vector::ToElementsOp::create(emit, operand).getResults());
  });
  SmallVector<Operation *> lanes;
  for (size_t lane = 0; lane < operands[0].size(); ++lane) {
    Operation *copy = lanes.emplace_back(emit.clone(*op));
    for (auto [operand, elements] : llvm::zip(copy->getOpOperands(), operands))
      operand.set(elements[lane]);
    for (Value result : copy->getResults())
      result.setType(getElementTypeOrSelf(result));
  }
  for (OpResult result : op->getResults())
    result.replaceAllUsesWith(vector::FromElementsOp::create(
        emit, result.getType(),
        llvm::map_to_vector(lanes, [&](Operation *lane) -> Value {
          return lane->getResult(result.getResultNumber());
        })));
  op->erase();
}

/// Upstream's expansion makes its -1 from 64 bits, and so is wrong above them.
static Value expandWideDivision(Emitter &emit, Operation *op) {
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  if (element.isIndex() || element.getIntOrFloatBitWidth() <= 64)
    return {};
  Value x = op->getOperand(0), y = op->getOperand(1);
  Value zero = arith::ConstantOp::create(emit, emit.getZeroAttr(type));
  Value one = arith::ConstantOp::create(emit, emit.getOneAttr(type));
  Value quotient = arith::DivSIOp::create(emit, x, y),
        rest = arith::RemSIOp::create(emit, x, y);
  Value signs = arith::XOrIOp::create(emit, x, y);
  Value rounded =
      isa<arith::FloorDivSIOp>(op)
          ? emit.select(emit.lt(signs, zero), emit.sub(quotient, one), quotient)
          : emit.select(emit.ge(signs, zero), emit.add(quotient, one),
                        quotient);
  return emit.select(emit.eq(rest, zero), quotient, rounded);
}

/// `base` to the power of `count`, read as unsigned, by squaring.
template <typename Multiply>
static Value emitPower(Emitter &emit, Value one, Value base, Value count) {
  auto loop = scf::ForOp::create(emit, emit.index(0),
                                 emit.index(getLaneWidth(count.getType())),
                                 emit.index(1), ValueRange{one, base, count});
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  ValueRange now = loop.getRegionIterArgs();
  Value factor = emit.select(emit.eq(emit.both(now[2], 1), 0), one, now[1]);
  Value rest = count.getType().isInteger(1)
                   ? now[2]
                   : Value(arith::ShRUIOp::create(
                         emit, now[2], emit.constant(count.getType(), 1)));
  scf::YieldOp::create(emit, ValueRange{Multiply::create(emit, now[0], factor),
                                        Multiply::create(emit, now[1], now[1]),
                                        rest});
  return loop.getResult(0);
}

/// A negative power is 0, unless the base is 1 or -1.
static Value expandPower(Emitter &emit, math::IPowIOp op) {
  Value one = emit.constant(op.getType(), 1);
  Value isUnit =
      emit.either(emit.eq(op.getLhs(), one), emit.eq(op.getLhs(), -1));
  return emit.select(
      emit.either(isUnit, emit.ge(op.getRhs(), 0)),
      emitPower<arith::MulIOp>(emit, one, op.getLhs(), op.getRhs()), 0);
}

/// Libraries take only a power of 32 bits.
static Value expandFloatPower(Emitter &emit, math::FPowIOp op) {
  Value power = op.getRhs();
  if (power.getType().isInteger(32))
    return {};
  Value one =
      arith::ConstantOp::create(emit, emit.getFloatAttr(op.getType(), 1));
  Value isNegative = emit.lt(power, 0);
  Value count = emit.select(
      isNegative, emit.sub(emit.constant(power.getType(), 0), power), power);
  Value result = emitPower<arith::MulFOp>(emit, one, op.getLhs(), count);
  return emit.select(isNegative, arith::DivFOp::create(emit, one, result),
                     result);
}

/// `isnan`, `isinf`, `isfinite` and `isnormal`.
static Value expandClassTest(Emitter &emit, Operation *op) {
  using Predicate = arith::CmpFPredicate;
  Type type = op->getOperand(0).getType();
  const llvm::fltSemantics &format =
      cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics();
  Value size = math::AbsFOp::create(emit, op->getOperand(0));
  auto compare = [&](Predicate predicate, const APFloat &bound) -> Value {
    return arith::CmpFOp::create(
        emit, predicate, size,
        createScalarOrSplatConstant(emit, op->getLoc(), type, bound));
  };
  Value test = compare(isa<math::IsNaNOp>(op)   ? Predicate::UNO
                       : isa<math::IsInfOp>(op) ? Predicate::OGT
                                                : Predicate::OLE,
                       APFloat::getLargest(format));
  if (!isa<math::IsNormalOp>(op))
    return test;
  return emit.both(
      test, compare(Predicate::OGE, APFloat::getSmallestNormalized(format)));
}

/// LLVM has no constant of a struct of floats that it takes for integers.
static Value expandNarrowConstant(Emitter &emit, complex::ConstantOp op) {
  if (op.getType().getElementType().getIntOrFloatBitWidth() >= 16)
    return {};
  auto getPart = [&](unsigned index) -> Value {
    return arith::ConstantOp::create(emit,
                                     cast<TypedAttr>(op.getValue()[index]));
  };
  Value real = getPart(0);
  return complex::CreateOp::create(emit, op.getType(), real, getPart(1));
}

/// Upstream's expansion does not put -0 below +0.
template <typename Intrinsic, typename Join>
static Value expandExtremum(Emitter &emit, Operation *op) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  Type type = x.getType(), element = getElementTypeOrSelf(type);
  if (isa<Float32Type, Float64Type>(element) && LLVM::isCompatibleType(type))
    return Intrinsic::create(emit, x, y);
  Type bits = emit.getIntegerType(element.getIntOrFloatBitWidth());
  if (auto vector = dyn_cast<VectorType>(type))
    bits = vector.clone(bits);
  Value left = arith::BitcastOp::create(emit, bits, x);
  Value joined =
      Join::create(emit, left, arith::BitcastOp::create(emit, bits, y));
  Value ofEquals = arith::BitcastOp::create(emit, type, joined);
  Value ofOthers = emit.clone(*op)->getResult(0);
  return emit.select(
      arith::CmpFOp::create(emit, arith::CmpFPredicate::OEQ, x, y), ofEquals,
      ofOthers);
}

/// Upstream's choices hide a reduction from the vectoriser, and cost a GPU
/// three instructions for one. Where the order is open, either zero will do.
static void lowerOpenExtremum(arith::ArithFastMathInterface op) {
  if (!isa<Float32Type, Float64Type>(op->getResult(0).getType()) ||
      !bitEnumContainsAll(op.getFastMathFlagsAttr().getValue(),
                          arith::FastMathFlags::reassoc))
    return;
  IRRewriter rewriter(op);
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op->getResult(0).getType(),
      rewriter.getStringAttr(isa<arith::MinNumFOp>(op) ? "llvm.minimumnum"
                                                       : "llvm.maximumnum"),
      op->getOperands());
}

void offload::expandExtrema(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<arith::MinNumFOp, arith::MaxNumFOp>(op))
      return lowerOpenExtremum(cast<arith::ArithFastMathInterface>(op));
    if (!isa<arith::MaximumFOp, arith::MinimumFOp>(op))
      return;
    Emitter emit(op);
    IRRewriter(op).replaceOp(
        op, isa<arith::MaximumFOp>(op)
                ? expandExtremum<LLVM::MaximumOp, arith::AndIOp>(emit, op)
                : expandExtremum<LLVM::MinimumOp, arith::OrIOp>(emit, op));
  });
}

static SmallVector<Value, 2> expand(Operation *op) {
  Emitter emit(op);
  using Values = SmallVector<Value, 2>;
  return llvm::TypeSwitch<Operation *, Values>(op)
      .Case<arith::FloorDivSIOp, arith::CeilDivSIOp>(
          [&](auto) { return Values{expandWideDivision(emit, op)}; })
      .Case(
          [&](math::IPowIOp power) { return Values{expandPower(emit, power)}; })
      .Case([&](math::FPowIOp power) {
        return Values{expandFloatPower(emit, power)};
      })
      .Case<math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::IsNormalOp>(
          [&](auto) { return Values{expandClassTest(emit, op)}; })
      .Case([&](math::ClampFOp clamp) {
        return Values{arith::MaximumFOp::create(
            emit,
            arith::MinimumFOp::create(emit, clamp.getValue(), clamp.getMax()),
            clamp.getMin())};
      })
      .Case([&](math::SincosOp both) {
        return Values{
            math::SinOp::create(emit, both.getOperand(), both.getFastmath()),
            math::CosOp::create(emit, both.getOperand(), both.getFastmath())};
      })
      .Case([&](arith::AddUIExtendedOp add) {
        Value sum = emit.add(add.getLhs(), add.getRhs());
        return Values{sum,
                      arith::CmpIOp::create(emit, arith::CmpIPredicate::ult,
                                            sum, add.getLhs())};
      })
      .Case([&](complex::BitcastOp cast) {
        return Values{
            fromBits(emit, cast.getType(), toBits(emit, cast.getOperand()))};
      })
      .Case([&](complex::ConstantOp constant) {
        return Values{expandNarrowConstant(emit, constant)};
      })
      .Default(Values{Value()});
}

void offload::expandArithmetic(Operation *root) {
  root->walk([](Operation *op) {
    if (needsScalars(op))
      scalarize(op);
  });
  root->walk([](Operation *op) {
    // That is the default, but a stated mode takes a route that targets lack.
    if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
        narrowing &&
        narrowing.getRoundingmode() == arith::RoundingMode::to_nearest_even)
      narrowing.removeRoundingmodeAttr();
    if (SmallVector<Value, 2> values = expand(op); values[0])
      IRRewriter(op).replaceOp(op, values);
  });
}
