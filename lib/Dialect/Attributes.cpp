//===- Attributes.cpp - Registration of the attributes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Marks.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

#include "offload/Dialect/Step.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Attributes.cpp.inc"

void OffloadDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Attributes.cpp.inc"
      >();
  declarePromisedInterfaces<StepAttrInterface, PromoteAttr, LoadEarlyAttr,
                            InteriorAttr, CoarsenAttr, VectorizeAttr,
                            NarrowAttr, DistributeAttr, BlockTileAttr,
                            ProductAttr, TeamAttr, PrivatizeAttr, StageAttr,
                            EarlyStartAttr, OccupancyAttr, ZigzagAttr>();
}
