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

!grid = memref<?x?xi32>
!columns = !offload.region<?x?xi32, #offload.tile<*x1>>
!column = memref<?x1xi32, strided<[?, 1], offset: ?>>

// The loop reads other rows alone. One that never runs touches nothing.
// CHECK-LABEL: offload.kernel @below
// CHECK: scf.if
// CHECK-NEXT: %[[FIRST:.*]] = memref.load
// CHECK-NEXT: %[[LAST:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NOT: memref.store
// CHECK: }
// CHECK-NEXT: memref.store %[[LAST]]
offload.kernel @below(%y: !columns)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.promote]}>} {
  %c0 = arith.constant 0 : index
  offload.view %mine = %y[] : !columns as !column {
    %n = memref.dim %mine, %c0 : !column
    affine.for %i = 0 to %n {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to %n {
        %v = memref.load %mine[%k, %c0] : !column
        %old = memref.load %mine[%i, %c0] : !column
        %new = arith.addi %old, %v : i32
        memref.store %new, %mine[%i, %c0] : !column
      }
    }
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @own_row_too
// CHECK-NOT: iter_args
// CHECK: offload.return
offload.kernel @own_row_too(%y: !columns)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.promote]}>} {
  %c0 = arith.constant 0 : index
  offload.view %mine = %y[] : !columns as !column {
    %n = memref.dim %mine, %c0 : !column
    affine.for %i = 0 to %n {
      affine.for %k = 0 to %n {
        %v = memref.load %mine[%k, %c0] : !column
        %old = memref.load %mine[%i, %c0] : !column
        %new = arith.addi %old, %v : i32
        memref.store %new, %mine[%i, %c0] : !column
      }
    }
  }
  offload.return
}

func.func @triangles(%y: !grid) {
  offload.launch @below(%y) : !grid
  offload.launch @own_row_too(%y) : !grid
  return
}
