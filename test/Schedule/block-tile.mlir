// The block shares the loop's loads, and each thread carries a tile of results.
// RUN: %lowered --offload-block-tile --offload-check-schedule --mlir-print-local-scope %s \
// RUN:   | FileCheck %s

!grid = memref<?x?xi32>
!out = !offload.region<?x?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @square
// CHECK-SAME: workgroup(%[[ROWS:[a-z0-9_]+]]{{ ?}}: memref<16x20xi32,
// CHECK-SAME: %[[COLUMNS:[a-z0-9_]+]]{{ ?}}: memref<16x68xi32,
// CHECK-SAME: (d0 ceildiv 2, d1 ceildiv 2, d2)>, blocks = <block = [32, 8]>
// CHECK: :4 = scf.for {{.*}} step %c16
// CHECK: memref.store %{{.*}}, %[[ROWS]][
// CHECK: memref.store %{{.*}}, %[[COLUMNS]][
// CHECK: gpu.barrier
// CHECK: :4 = scf.for
// CHECK-COUNT-2: memref.load %[[ROWS]][
// CHECK-COUNT-2: memref.load %[[COLUMNS]][
// CHECK-COUNT-4: arith.muli {{.*}} : i32
// CHECK: gpu.barrier
// CHECK: scf.if
// CHECK-NEXT: memref.store
offload.kernel @square(%x: !grid, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.block_tile<rows = 2, columns = 2>]}>} {
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i, %j] : !out as memref<i32> {
    %total = affine.for %k = 0 to 40 iter_args(%sum = %zero) -> i32 {
      %a = memref.load %x[%i, %k] : !grid
      %b = memref.load %x[%k, %j] : !grid
      %term = arith.muli %a, %b : i32
      %next = arith.addi %sum, %term : i32
      affine.yield %next : i32
    }
    memref.store %total, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !grid, %y: !grid) {
  offload.launch @square(%x, %y) : !grid, !grid
  return
}
