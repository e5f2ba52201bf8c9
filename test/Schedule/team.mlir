// Lanes share a loop, and meet only where one needs what another wrote.
// RUN: %lowered --offload-team --offload-check-schedule --split-input-file --verify-diagnostics %s \
// RUN:   | FileCheck %s

!grid = memref<?x?xi32>
!out = !offload.region<?xi32, #offload.linear>
#wide = #offload.schedule<{any = [#offload.team<layout = rows, items = 2, width = 4>]}>

// The loop carries the element, which the leader then stores.
// CHECK-LABEL: offload.kernel @sums
// CHECK: offload.has_layout aligned
// CHECK-COUNT-2: vector.load {{.*}} vector<4xi32>
// CHECK: gpu.shuffle xor
// CHECK: offload.finish_block %{{.*}} in
// CHECK: scf.if
// CHECK: memref.store %{{.*}}[] : memref<i32>
offload.kernel @sums(%x: !grid, %y: !out, %n: index) attributes {offload.schedule = #wide} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    affine.for %k = 0 to %n {
      %term = memref.load %x[%i, %k] : !grid
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %term : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @main(%x: !grid, %y: memref<?xi32>, %n: index) {
  offload.launch @sums(%x, %y, %n) : !grid, memref<?xi32>, index
  return
}

// -----

!rows = !offload.region<?x64xi32, #offload.tile<1 x *>>
!row = memref<64xi32>
#plain = #offload.schedule<{any = [#offload.team<layout = rows>]}>

// Each lane finds its own elements again in the second loop, but not in the third.
// CHECK-LABEL: offload.kernel @passes
// CHECK-NOT: gpu.barrier
// CHECK: arith.xori
// CHECK: gpu.barrier
// CHECK: memref.store
offload.kernel @passes(%y: !rows, %v: i32) attributes {offload.schedule = #plain} {
  offload.view %mine = %y[%i, %j] : !rows as !row {
    affine.for %k = 0 to 64 {
      affine.store %v, %mine[%k] : !row
    }
    affine.for %k = 0 to 64 {
      %old = affine.load %mine[%k] : !row
      %bits = arith.index_cast %k : index to i32
      %new = arith.xori %old, %bits : i32
      affine.store %new, %mine[%k] : !row
    }
    affine.for %k = 0 to 63 {
      affine.store %v, %mine[%k + 1] : !row
    }
  }
  offload.return
}

func.func @main(%y: memref<?x64xi32>, %v: i32) {
  offload.launch @passes(%y, %v) : memref<?x64xi32>, i32
  return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
#plain = #offload.schedule<{any = [#offload.team<layout = rows>]}>

// expected-error @below {{does not fit kernel 'chase': it has no loop that lanes can share}}
offload.kernel @chase(%x: memref<?x99xf32>, %y: !out) attributes {offload.schedule = #plain} {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    affine.for %k = 0 to 99 {
      %old = memref.load %mine[] : memref<f32>
      %whole = arith.fptosi %old : f32 to i32
      %row = arith.index_cast %whole : i32 to index
      %term = memref.load %x[%row, %k] : memref<?x99xf32>
      %new = arith.addf %old, %term : f32
      memref.store %new, %mine[] : memref<f32>
    }
  }
  offload.return
}

func.func @main(%x: memref<?x99xf32>, %y: memref<?xf32>) {
  offload.launch @chase(%x, %y) : memref<?x99xf32>, memref<?xf32>
  return
}
