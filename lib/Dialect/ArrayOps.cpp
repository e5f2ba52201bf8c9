//===- ArrayOps.cpp - Host ops on whole arrays ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Dialect/Offload.h"

using namespace mlir;
using namespace mlir::offload;

LogicalResult ScanOp::verify() { return success(); }
LogicalResult ScanOp::verifySymbolUses(SymbolTableCollection &) {
  return success();
}
LogicalResult SortOp::verify() { return success(); }
LogicalResult SortOp::verifySymbolUses(SymbolTableCollection &) {
  return success();
}
LogicalResult CompactOp::verify() { return success(); }
LogicalResult BincountOp::verify() { return success(); }
LogicalResult SearchSortedOp::verify() { return success(); }
