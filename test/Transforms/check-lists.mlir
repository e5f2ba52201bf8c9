// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks -o %t.mlir
// RUN: offload-opt %t.mlir --offload-check-lists=targets=sm_90 --offload-place-transfers \
// RUN:   --offload-batch-launches | FileCheck %s
// RUN: offload-opt %t.mlir --offload-check-lists=targets=cpu \
// RUN:   | FileCheck %s --check-prefix=CPU --implicit-check-not=@summarize_list

!listed = !offload.region<?xf32, #offload.indexed<list = 0>>

offload.kernel @set(%list: memref<?xi32>, %value: f32, %y: !listed) {
  offload.view %mine = %y : !listed as memref<f32> {
    memref.store %value, %mine[] : memref<f32>
  }
  offload.return
}

// The loop is still replayed as a graph, and its launches share one checker.
// CHECK-LABEL: func.func @repeats
// CHECK: offload.batch{{$}}
// CHECK: %[[DEFERRED:[a-z_0-9]+]] = offload.try_scan_list
// CHECK: scf.if %[[DEFERRED]]
// CHECK-NEXT: call @[[CHECKER:[a-z_0-9]+]](
// CHECK: offload.keep_scan {{.*}}cached
// CHECK: else
// CHECK-NEXT: offload.scan_list
// CHECK: offload.launch @set
// CHECK: call @[[CHECKER]](
// CHECK: offload.batch end
// CPU: offload.scan_list
func.func @repeats(%list: memref<?xi32>, %value: f32, %y: memref<?xf32>, %z: memref<?xf32>) {
  affine.for %round = 0 to 10 {
    offload.launch @set(%list, %value, %y) : memref<?xi32>, f32, memref<?xf32>
    offload.launch @set(%list, %value, %z) : memref<?xi32>, f32, memref<?xf32>
  }
  return
}
