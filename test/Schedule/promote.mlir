// An element that a loop updates is read once and written once.
// RUN: %lowered --offload-promote %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @sum
// CHECK: %[[MINE:.*]] = offload.slice
// CHECK-NEXT: %[[CELL:.*]] = memref.alloca() : memref<i32>
// CHECK-NEXT: %[[OLD:.*]] = memref.load %[[MINE]][]
// CHECK-NEXT: memref.store %[[OLD]], %[[CELL]][]
// CHECK: scf.for
// CHECK-NOT: %[[MINE]][]
// CHECK: }
// CHECK-NEXT: %[[NEW:.*]] = memref.load %[[CELL]][]
// CHECK-NEXT: memref.store %[[NEW]], %[[MINE]][]
offload.kernel @sum(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.promote]}>} {
  offload.view %mine = %y[] : !out as memref<i32> {
    affine.for %k = 0 to 100 {
      %v = memref.load %x[%k] : !ints
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %v : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @sum(%x, %y) : !ints, !ints
  return
}
