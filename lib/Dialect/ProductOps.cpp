//===- ProductOps.cpp - Verifiers of the ops for matrix units -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Values.h"
#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::offload;

LogicalResult CopyAheadOp::verify() {
  MemRefType type = getMemref().getType();
  if (!isa_and_nonnull<memref::LoadOp, vector::LoadOp>(
          getValue().getDefiningOp()) ||
      getElementTypeOrSelf(getValue()) != type.getElementType() ||
      !type.getElementType().isIntOrFloat() ||
      !llvm::is_contained({32, 64, 128}, getPackedBits(getValue().getType())) ||
      int64_t(getIndices().size()) != type.getRank())
    return emitOpError(
        "takes a load of 4, 8 or 16 bytes, and an index for each "
        "dimension of a buffer of such elements");
  return success();
}

LogicalResult DealOp::verify() {
  auto load = getRow().getDefiningOp<vector::LoadOp>();
  if (!load || !load.getMemRefType().getMemorySpace())
    return emitOpError("takes a load of workgroup memory");
  return success();
}

static LogicalResult verifySums(Operation *op, ValueRange sums) {
  if (sums.empty() || !llvm::equal(sums.getTypes(), op->getResultTypes()))
    return op->emitOpError("gives as many sums as it takes, of the same type");
  return success();
}

LogicalResult MultiplyOp::verify() {
  if (failed(verifySums(*this, getSums())))
    return failure();
  if (getSums().size() != 8 * getRows().size() * getColumns().size())
    return emitOpError("takes 8 sums for each pair of fragments");
  Type element = getElementTypeOrSelf(getRows()[0]);
  bool isShort = element.isF16() || element.isBF16();
  auto isFragment = [&](Type type) {
    return type == VectorType::get(isShort ? 8 : 4, element);
  };
  auto isSum = [&](Type type) {
    return isShort ? type.isF32() : type == element;
  };
  if (!llvm::all_of(getRows().getTypes(), isFragment) ||
      !llvm::all_of(getColumns().getTypes(), isFragment) ||
      !llvm::all_of(getSums().getTypes(), isSum))
    return emitOpError(
        "takes fragments of 8 f16 or bf16 with sums of f32, or of "
        "4 f32 or f64 with sums of their type");
  return success();
}

LogicalResult GroupMultiplyOp::verify() {
  MemRefType type = getMemref().getType();
  if (type.getRank() != 3 || type.getDimSize(2) != 64 ||
      !llvm::is_contained({32u, 64u, 128u}, getSums().size()))
    return emitOpError(
        "takes stages of lines of 64 elements, and 32, 64 or 128 sums");
  return verifySums(*this, getSums());
}

LogicalResult GroupAwaitOp::verify() { return verifySums(*this, getSums()); }
