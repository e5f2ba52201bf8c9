// DEFINE: %{lower} = offload-opt %s --offload-prepare-kernels \
// DEFINE:   --offload-check-kernels --offload-plan-launches --offload-lower-views
// RUN: %{lower} | FileCheck %s --implicit-check-not=offload.view
// RUN: %{lower}=bounds-checks=false | FileCheck %s --check-prefix=UNCHECKED

// UNCHECKED: offload.kernel @owners_only
// UNCHECKED-NOT: offload.in_bounds

!out = !offload.region<?xf32, #offload.linear>
!tiles = !offload.region<?xf32, #offload.tile<4>>
!sum = !offload.region<f32, #offload.reduce<mulf>>

// Only owners are launched, so they need no test.
// CHECK-LABEL: offload.kernel @owners_only
// CHECK-NOT: scf.if
// CHECK: offload.in_bounds %[[I:[a-z_]+]], {{.*}} "'x'"
// CHECK-NEXT: memref.load %arg0[%[[I]]]
offload.kernel @owners_only(%x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %x[%i] : memref<?xf32>
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @with_else
// CHECK: scf.if
// CHECK: offload.slice
// CHECK: } else {
// CHECK-NEXT: gpu.printf "idle"
offload.kernel @with_else(%f: f32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    memref.store %f, %mine[] : memref<f32>
  } else {
    gpu.printf "idle"
  }
  offload.return
}

// An index is checked against the clipped tile, not against the whole buffer.
// CHECK-LABEL: offload.kernel @clipped
// CHECK: %[[SIZE:.*]] = arith.min
// CHECK: offload.slice {{.*}} sizes[%[[SIZE]]]
// CHECK: offload.in_bounds %arg1, %[[SIZE]]
offload.kernel @clipped(%f: f32, %k: index, %y: !tiles) {
  offload.view %mine = %y[] : !tiles as memref<?xf32> {
    memref.store %f, %mine[%k] : memref<?xf32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @product
// CHECK-DAG: %[[ONE:.*]] = arith.constant 1.0
// CHECK-DAG: %[[MINE:.*]] = memref.alloca
// CHECK: memref.store %[[ONE]], %[[MINE]][]
// CHECK: offload.contribute %[[MINE]] to %arg1
offload.kernel @product(%f: f32, %y: !sum) {
  offload.view %mine = %y[] : !sum as memref<f32> {
    memref.store %f, %mine[] : memref<f32>
  }
  offload.return
}
