//===- Divisions.cpp - Integer divisions that may be undefined ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Divisions.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::offload;

bool offload::mayTrap(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
           arith::FloorDivSIOp, arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return false;
  APInt divisor;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
         divisor.isZero() || divisor.isAllOnes();
}

Value offload::emitTraps(Emitter &emit, Operation *op) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Value traps = emit.eq(divisor, 0);
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
    return traps;
  Type type = divisor.getType();
  Value least =
      emit.constant(type, APInt::getSignedMinValue(getLaneWidth(type)));
  return emit.either(traps,
                     emit.both(emit.eq(dividend, least), emit.eq(divisor, -1)));
}

void offload::guardDivisor(Operation *op) {
  if (!mayTrap(op))
    return;
  Emitter emit(op);
  Value divisor = op->getOperand(1);
  op->setOperand(1, emit.select(emitTraps(emit, op),
                                emit.constant(divisor.getType(), 1), divisor));
}
