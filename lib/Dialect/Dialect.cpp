//===- Dialect.cpp - Registration of the offload dialect ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Dialect/Offload.h"

#include "Dialect/Structs.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::offload;

#include "offload/Dialect/Dialect.cpp.inc"
#include "offload/Dialect/Enums.cpp.inc"
#include "offload/Dialect/Strategy.cpp.inc"

#define GET_OP_CLASSES
#include "offload/Dialect/Ops.cpp.inc"

void OffloadDialect::initialize() {
  registerAttributes();
  registerTypes();
  registerInterfaces();
  allowStructElements(getContext());
  addOperations<
#define GET_OP_LIST
#include "offload/Dialect/Ops.cpp.inc"
      >();
}

Operation *OffloadDialect::materializeConstant(OpBuilder &builder,
                                               Attribute value, Type type,
                                               Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
