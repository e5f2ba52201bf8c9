// The rule is checked at run time, so no optimisation may drop or reorder the
// transfers that the program spells.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --save-temps
// RUN: offload-opt residency.3-tuned.mlir --canonicalize --cse | FileCheck %s

// CHECK-LABEL: func.func @counted
// CHECK: offload.to %arg0
// CHECK: offload.to %arg0
// CHECK: offload.update from %arg0
// CHECK: memref.store
// CHECK: offload.update to %arg0
// CHECK: offload.from %arg0
// CHECK: offload.from %arg0
// CHECK: offload.from %arg0
func.func @counted(%x: memref<f32>, %f: f32) {
  offload.to %x : memref<f32>
  offload.to %x : memref<f32>
  offload.update from %x : memref<f32>
  memref.store %f, %x[] : memref<f32>
  offload.update to %x : memref<f32>
  offload.from %x : memref<f32>
  offload.from %x : memref<f32>
  offload.from %x : memref<f32>
  return
}
