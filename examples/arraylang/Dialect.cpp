//===- Dialect.cpp - The language's own strategy --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace arraylang;
using offload::Partition;

#include "Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Attributes.cpp.inc"

void ArraylangDialect::initialize() { addAttributes<MirrorAttr>(); }

FailureOr<Partition>
MirrorAttr::getPartition(ArrayRef<int64_t> shape,
                         function_ref<InFlightDiagnostic()> emitError) const {
  if (shape.size() != 1 || ShapedType::isDynamic(shape[0])) {
    emitError() << "'mirror' needs one dimension, of a static size";
    return failure();
  }
  AffineExpr thread = getAffineDimExpr(Partition::GlobalId, getContext());
  Partition partition;
  partition.origin =
      AffineMap::get(Partition::NumIds, 0, shape[0] - 1 - thread);
  return partition;
}
