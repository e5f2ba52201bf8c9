//===- dialect.c - Types, attributes and passes from C --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload-c/Dialect.h"
#include "Common.h"

#include "mlir-c/BuiltinTypes.h"

static void show(MlirAttribute strategy) {
  if (mlirAttributeIsNull(strategy) ||
      !mlirAttributeIsAOffloadStrategy(strategy))
    return (void)puts("no strategy");
  mlirAttributePrint(strategy, print, NULL);
  puts("");
}

static void showStrategies(MlirContext context, MlirLocation loc) {
  int64_t extents[] = {2, mlirShapedTypeGetDynamicSize()}, two = 2, four = 4,
          zero = 0;
  show(mlirOffloadLinearAttrGet(context));
  show(mlirOffloadDisjointAttrGet(context));
  show(mlirOffloadAtomicAttrGet(context));
  show(mlirOffloadUnsafeAttrGet(context));
  show(mlirOffloadIndexedAttrGet(context, 2));
  show(mlirOffloadStrideAttrGet(loc, 1, &four));
  show(mlirOffloadTileAttrGet(loc, 2, extents, NULL));
  show(mlirOffloadTileAttrGet(loc, 1, &two, &four));
  show(mlirOffloadAffineAttrGet(loc,
                                mlirAffineMapMultiDimIdentityGet(context, 2)));
  show(mlirOffloadReduceAttrGet(loc, text("addf")));
  show(mlirOffloadStrideAttrGet(loc, 1, &zero));
  show(mlirOffloadReduceAttrGet(loc, text("assign")));
}

static void showRegions(MlirContext context, MlirLocation loc) {
  MlirAttribute linear = mlirOffloadLinearAttrGet(context);
  MlirType buffer = mlirTypeParseGet(context, text("memref<?xf32>"));
  MlirType region = mlirOffloadRegionTypeGet(loc, buffer, linear);
  mlirTypePrint(region, print, NULL);
  printf(" %d %d %d %d %d\n", mlirTypeIsAOffloadRegion(region),
         mlirTypeIsAOffloadRegion(buffer),
         mlirTypeEqual(mlirOffloadRegionTypeGetBuffer(region), buffer),
         mlirAttributeEqual(mlirOffloadRegionTypeGetStrategy(region), linear),
         mlirTypeIDEqual(mlirTypeGetTypeID(region),
                         mlirOffloadRegionTypeGetTypeID()));
  MlirType deep = mlirTypeParseGet(context, text("memref<1x1x1x1xf32>"));
  printf("null %d\n",
         mlirTypeIsNull(mlirOffloadRegionTypeGet(loc, deep, linear)));
  printf("null %d\n", mlirTypeIsNull(mlirOffloadRegionTypeGet(
                          loc, mlirF32TypeGet(context), linear)));
}

/// Runs a pipeline by name, or else the whole one with these options.
static void run(MlirContext context, const char *path, const char *passes,
                const char *options) {
  MlirModule module = parseFile(context, path);
  MlirPassManager pm = mlirPassManagerCreate(context);
  MlirOpPassManager top = mlirPassManagerGetAsOpPassManager(pm);
  if (passes)
    mlirParsePassPipeline(top, text(passes), print, NULL);
  else
    mlirOffloadBuildPipeline(top, text(options));
  MlirOperation op = mlirModuleGetOperation(module);
  if (mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, op)))
    mlirOperationPrint(op, print, NULL);
  mlirPassManagerDestroy(pm);
  mlirModuleDestroy(module);
}

int main(int argc, char **argv) {
  MlirContext context = createContext();
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__offload__(), context);
  MlirLocation loc = mlirLocationFileLineColGet(context, text("here"), 1, 2);
  showStrategies(context, loc);
  showRegions(context, loc);
  mlirOffloadRegisterPasses();
  const char *path = argv[argc - 1];
  run(context, path, "builtin.module(offload-prepare-kernels,cse)", NULL);
  run(context, path, NULL, "speed=11");
  run(context, path, NULL, "target=z80");
  mlirOffloadEnableRemarks(context);
  run(context, path, NULL, "target=sm_90,cpu O=2");
  mlirContextDestroy(context);
}
