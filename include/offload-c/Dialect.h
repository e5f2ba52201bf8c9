//===- Dialect.h - The dialect's types and attributes -------------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_C_DIALECT_H
#define OFFLOAD_C_DIALECT_H

#include "mlir-c/AffineMap.h"
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Offload, offload);

// A function that takes a location verifies its arguments. If they are wrong it
// emits a diagnostic there, and returns null. The dialect must be loaded.

/// `!offload.region`. `buffer` is a memref type.
MLIR_CAPI_EXPORTED MlirType mlirOffloadRegionTypeGet(MlirLocation loc,
                                                     MlirType buffer,
                                                     MlirAttribute strategy);
MLIR_CAPI_EXPORTED bool mlirTypeIsAOffloadRegion(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID mlirOffloadRegionTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType mlirOffloadRegionTypeGetBuffer(MlirType region);
MLIR_CAPI_EXPORTED MlirAttribute
mlirOffloadRegionTypeGetStrategy(MlirType region);

/// Whether it is a strategy, of any dialect.
MLIR_CAPI_EXPORTED bool mlirAttributeIsAOffloadStrategy(MlirAttribute attr);

MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadLinearAttrGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirAttribute
mlirOffloadDisjointAttrGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadAtomicAttrGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadUnsafeAttrGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadIndexedAttrGet(MlirContext context,
                                                           unsigned list);
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadStrideAttrGet(
    MlirLocation loc, intptr_t rank, const int64_t *strides);
/// `mlirShapedTypeGetDynamicSize()` stands for `*`. `pitch` may be null.
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadTileAttrGet(MlirLocation loc,
                                                        intptr_t rank,
                                                        const int64_t *extents,
                                                        const int64_t *pitch);
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadAffineAttrGet(MlirLocation loc,
                                                          MlirAffineMap map);
/// `kind` is the name of an `arith` atomic kind, such as "addf".
MLIR_CAPI_EXPORTED MlirAttribute mlirOffloadReduceAttrGet(MlirLocation loc,
                                                          MlirStringRef kind);

#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_C_DIALECT_H
