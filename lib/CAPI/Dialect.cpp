//===- Dialect.cpp - The dialect's types and attributes, in C -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload-c/Dialect.h"

#include "offload/Dialect/Offload.h"

#include "mlir/CAPI/AffineMap.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;
using namespace mlir::offload;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Offload, offload, OffloadDialect)

template <typename Result, typename... Parameters>
static Result getChecked(MlirLocation loc, Parameters... parameters) {
  return Result::getChecked([&] { return emitError(unwrap(loc)); },
                            unwrap(loc).getContext(), parameters...);
}

MlirType mlirOffloadRegionTypeGet(MlirLocation loc, MlirType buffer,
                                  MlirAttribute strategy) {
  auto memref = dyn_cast_if_present<MemRefType>(unwrap(buffer));
  auto partition = dyn_cast_if_present<StrategyAttrInterface>(unwrap(strategy));
  if (memref && partition)
    return wrap(getChecked<RegionType>(loc, memref, partition));
  emitError(unwrap(loc), "a region needs a ranked memref type and a strategy");
  return {};
}

bool mlirTypeIsAOffloadRegion(MlirType type) {
  return isa<RegionType>(unwrap(type));
}

MlirTypeID mlirOffloadRegionTypeGetTypeID() {
  return wrap(RegionType::getTypeID());
}

MlirType mlirOffloadRegionTypeGetBuffer(MlirType region) {
  return wrap(cast<RegionType>(unwrap(region)).getBuffer());
}

MlirAttribute mlirOffloadRegionTypeGetStrategy(MlirType region) {
  return wrap(cast<RegionType>(unwrap(region)).getStrategy());
}

bool mlirAttributeIsAOffloadStrategy(MlirAttribute attr) {
  return isa<StrategyAttrInterface>(unwrap(attr));
}

MlirAttribute mlirOffloadLinearAttrGet(MlirContext context) {
  return wrap(LinearAttr::get(unwrap(context)));
}

MlirAttribute mlirOffloadDisjointAttrGet(MlirContext context) {
  return wrap(DisjointAttr::get(unwrap(context)));
}

MlirAttribute mlirOffloadAtomicAttrGet(MlirContext context) {
  return wrap(AtomicAttr::get(unwrap(context)));
}

MlirAttribute mlirOffloadUnsafeAttrGet(MlirContext context) {
  return wrap(UnsafeAttr::get(unwrap(context)));
}

MlirAttribute mlirOffloadIndexedAttrGet(MlirContext context, unsigned list) {
  return wrap(IndexedAttr::get(unwrap(context), list));
}

MlirAttribute mlirOffloadStrideAttrGet(MlirLocation loc, intptr_t rank,
                                       const int64_t *strides) {
  return wrap(getChecked<StrideAttr>(loc, ArrayRef(strides, rank)));
}

MlirAttribute mlirOffloadTileAttrGet(MlirLocation loc, intptr_t rank,
                                     const int64_t *extents,
                                     const int64_t *pitch) {
  return wrap(getChecked<TileAttr>(loc, ArrayRef(extents, rank),
                                   ArrayRef(pitch ? pitch : extents, rank)));
}

MlirAttribute mlirOffloadAffineAttrGet(MlirLocation loc, MlirAffineMap map) {
  return wrap(getChecked<AffineAttr>(loc, unwrap(map)));
}

MlirAttribute mlirOffloadReduceAttrGet(MlirLocation loc, MlirStringRef kind) {
  std::optional<arith::AtomicRMWKind> known =
      arith::symbolizeAtomicRMWKind(unwrap(kind));
  if (known && known != arith::AtomicRMWKind::assign)
    return wrap(ReduceAttr::get(unwrap(loc).getContext(), *known));
  emitError(unwrap(loc)) << "'" << unwrap(kind)
                         << "' is not a kind of reduction";
  return {};
}
