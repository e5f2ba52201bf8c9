//===- Keys.cpp - The order of numbers in a sort --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arrays/Keys.h"

#include "Dialect/Bits.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;

static Value emitIsNaN(Emitter &emit, Value value) {
  return arith::CmpFOp::create(emit, arith::CmpFPredicate::UNO, value, value);
}

static bool hasSign(const KeyOrder &order, Type integer) {
  return !order.isUnsigned && !integer.isInteger(1);
}

Value KeyOrder::emitLess(Emitter &emit, Value a, Value b) const {
  if (descending)
    std::swap(a, b);
  if (isa<FloatType>(a.getType()))
    return emit.both(
        arith::CmpFOp::create(emit, arith::CmpFPredicate::ULT, a, b),
        emit.negate(emitIsNaN(emit, a)));
  return arith::CmpIOp::create(emit,
                               hasSign(*this, a.getType())
                                   ? arith::CmpIPredicate::slt
                                   : arith::CmpIPredicate::ult,
                               a, b);
}

bool KeyOrder::hasRanks(Type key) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(key) ||
         (key.isSignlessIntOrIndex() && getPackedBits(key) <= 64);
}

Value KeyOrder::emitRank(Emitter &emit, Value key) const {
  Value rank = toBits(emit, key);
  Type bits = rank.getType();
  unsigned width = bits.getIntOrFloatBitWidth();
  if (auto real = dyn_cast<FloatType>(key.getType())) {
    // The ranks start at 0, with negative infinity.
    Value infinity = emit.constant(
        bits, APFloat::getInf(real.getFloatSemantics()).bitcastToAPInt());
    Value size =
        emit.both(rank, emit.constant(bits, APInt::getSignedMaxValue(width)));
    rank = emit.select(emit.lt(rank, 0), emit.sub(infinity, size),
                       emit.add(infinity, size));
    rank = emit.select(emitIsNaN(emit, key), emit.constant(bits, -1), rank);
  } else if (hasSign(*this, bits)) {
    rank = arith::XOrIOp::create(
        emit, rank, emit.constant(bits, APInt::getSignMask(width)));
  }
  if (descending)
    rank = arith::XOrIOp::create(emit, rank, emit.constant(bits, -1));
  return emit.convert(rank, emit.getIntegerType(width > 32 ? 64 : 32),
                      /*isSigned=*/false);
}

Value KeyOrder::emitLast(Emitter &emit, Type key) const {
  if (auto real = dyn_cast<FloatType>(key)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    return arith::ConstantFloatOp::create(
        emit, real,
        descending ? APFloat::getInf(format, /*Negative=*/true)
                   : APFloat::getNaN(format));
  }
  unsigned width = getLaneWidth(key);
  APInt greatest = hasSign(*this, key) ? APInt::getSignedMaxValue(width)
                                       : APInt::getMaxValue(width);
  return emit.constant(key, descending ? ~greatest : greatest);
}
