//===- ExpandArrayOps.cpp - Scans and sorts as kernels --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Transforms/Passes.h"

#include "Dialect/Emitter.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPANDARRAYOPSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {
struct ExpandArrayOps : offload::impl::ExpandArrayOpsPassBase<ExpandArrayOps> {
  using ExpandArrayOpsPassBase::ExpandArrayOpsPassBase;

  void runOnOperation() override {}
};
} // namespace
