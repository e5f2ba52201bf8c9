// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --canonicalize | FileCheck %s

!grid = !offload.region<?x?xf32, #offload.linear>
!tiles = !offload.region<?xf32, #offload.tile<2, pitch = 4>>
!strided = !offload.region<?xf32, #offload.stride<32>>
!listed = !offload.region<?xf32, #offload.indexed<list = 0>>

offload.kernel @grid(%y: !grid) { offload.return }
offload.kernel @tiles(%y: !tiles) { offload.return }
offload.kernel @strided(%y: !strided) { offload.return }
offload.kernel @listed(%list: memref<?xi32>, %y: !listed) { offload.return }

// CHECK-LABEL: func.func @derived
// CHECK-NOT: offload.require
// CHECK: offload.launch @grid({{.*}}) threads(%c7, %c5, %c1)
// CHECK-NEXT: offload.launch @tiles({{.*}}) threads(%c25, %c1, %c1)
// CHECK-NEXT: offload.launch @strided({{.*}}) threads(%c128, %c1, %c1) block(%c32, %c1, %c1)
// CHECK-NEXT: offload.scan_list %arg2, %c3, %c97
// CHECK-NEXT: offload.launch @listed({{.*}}) threads(%c3, %c1, %c1)
func.func @derived(%m: memref<5x7xf32>, %v: memref<97xf32>, %list: memref<3xi32>) {
  offload.launch @grid(%m) : memref<5x7xf32>
  offload.launch @tiles(%v) : memref<97xf32>
  offload.launch @strided(%v) : memref<97xf32>
  offload.launch @listed(%list, %v) : memref<3xi32>, memref<97xf32>
  return
}

// What the source does not settle is checked before the launch.
// CHECK-LABEL: func.func @run_time
// CHECK-DAG: offload.require {{.*}} is over the device's limit
// CHECK-DAG: offload.require {{.*}} both own element [32] [one-owner]
// CHECK-DAG: offload.require {{.*}} mark the launch 'partial'
// CHECK: offload.launch @strided
func.func @run_time(%v: memref<?xf32>, %blocks: index, %width: index) {
  offload.launch @strided(%v) grid(%blocks) block(%width) : memref<?xf32>
  return
}

// CHECK-LABEL: func.func @partial
// CHECK-NOT: offload.require
// CHECK: offload.launch @tiles({{.*}}) threads(%c2, %c1, %c1) partial
func.func @partial(%v: memref<97xf32>) {
  %c2 = arith.constant 2 : index
  offload.launch @tiles(%v) threads(%c2) partial : memref<97xf32>
  return
}
