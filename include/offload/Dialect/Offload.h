//===- Offload.h - The offload dialect --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_OFFLOAD_H
#define OFFLOAD_DIALECT_OFFLOAD_H

#include "offload/Dialect/Partition.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Pass/Pass.h"

#include "offload/Dialect/Dialect.h.inc"
#include "offload/Dialect/Enums.h.inc"
#include "offload/Dialect/Step.h.inc"
#include "offload/Dialect/Strategy.h.inc"

#define GET_ATTRDEF_CLASSES
#include "offload/Dialect/Attributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "offload/Dialect/Types.h.inc"

#define GET_OP_CLASSES
#include "offload/Dialect/Ops.h.inc"

#endif // OFFLOAD_DIALECT_OFFLOAD_H
