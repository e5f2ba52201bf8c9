// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks --no-bounds-checks 2>&1 \
// RUN:   | not grep "bounds check"

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

// CHECK-LABEL: offload.kernel @proved(
// CHECK-NOT: offload.in_bounds
offload.kernel @proved(%table: memref<8xf32>, %y: !out) {
  %c8 = arith.constant 8 : index
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %k = arith.remui %i, %c8 : index
    // REMARK-DAG: :[[@LINE+1]]:{{.*}} bounds check of 'table' is proved
    %0 = memref.load %table[%k] : memref<8xf32>
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @halo(
// CHECK-NOT: offload.in_bounds
offload.kernel @halo(%x: !in, %y: !out) {
  %c2 = arith.constant 2 : index
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %k = arith.addi %i, %c2 : index
    // REMARK-DAG: :[[@LINE+1]]:{{.*}} bounds check of 'x' is made at the launch [bounds]
    %0 = memref.load %x[%k] : !in
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @gather(
// CHECK: %[[K:.*]] = memref.load
// CHECK-NEXT: offload.in_bounds %[[K]]
offload.kernel @gather(%at: memref<?xindex>, %x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %k = memref.load %at[%i] : memref<?xindex>
    // REMARK-DAG: :[[@LINE+1]]:{{.*}} bounds check of 'x' stays in the kernel
    %0 = memref.load %x[%k] : !in
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// A load that may not run must not fail the launch.
// CHECK-LABEL: offload.kernel private @guarded_fast(
// CHECK-NOT: offload.in_bounds
// CHECK-LABEL: offload.kernel @guarded(
// CHECK: offload.in_bounds
offload.kernel @guarded(%wanted: memref<?xi1>, %x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %c = memref.load %wanted[%i] : memref<?xi1>
    scf.if %c {
      // REMARK-DAG: :[[@LINE+1]]:{{.*}} and in the kernel only if that fails
      %0 = memref.load %x[%i] : !in
      memref.store %0, %mine[] : memref<f32>
    }
  }
  offload.return
}

// CHECK-LABEL: func.func @host
// CHECK-NOT: offload.require
// CHECK: offload.launch @proved
// CHECK: offload.require {{.*}} is out of bounds for 'x'
// CHECK-NEXT: offload.launch @halo
// CHECK: offload.launch @gather
// CHECK: scf.if
// CHECK-NEXT: offload.launch @guarded_fast(
// CHECK-NEXT: } else {
// CHECK-NEXT: offload.launch @guarded(
func.func @host(%table: memref<8xf32>, %at: memref<?xindex>, %wanted: memref<?xi1>,
                %x: !in, %y: !in) {
  offload.launch @proved(%table, %y) : memref<8xf32>, !in
  offload.launch @halo(%x, %y) : !in, !in
  offload.launch @gather(%at, %x, %y) : memref<?xindex>, !in, !in
  offload.launch @guarded(%wanted, %x, %y) : memref<?xi1>, !in, !in
  return
}
