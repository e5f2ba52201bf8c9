// A thread runs its items op by op, and in turn at the launch's edge.
// RUN: %lowered --offload-coarsen --mlir-print-local-scope %s \
// RUN:   | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @neighbors
// CHECK-SAME: (d0, d1, d2) -> (d0 ceildiv 2, d1, d2)
// CHECK-SAME: any = []
// CHECK: scf.if
// CHECK-COUNT-2: memref.load
// CHECK-COUNT-2: memref.store
// CHECK-NEXT: } else {
// CHECK: scf.for
// CHECK: memref.load
// CHECK-NEXT: memref.store
// CHECK: offload.role<fast_path>
offload.kernel @neighbors(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @apart
// CHECK-SAME: (d0, d1, d2) -> ((d0 ceildiv 96) * 32, d1, d2)
// CHECK-COUNT-3: memref.load
// CHECK: scf.for {{.*}} step %c32
offload.kernel @apart(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 3, apart = 32>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// A pass takes only the next step.
// CHECK-LABEL: offload.kernel @not_yet
// CHECK-SAME: any = [#offload.narrow, #offload.coarsen<
// CHECK-NOT: scf.if
// CHECK: offload.return
offload.kernel @not_yet(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.narrow, #offload.coarsen<axis = x, items = 2>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @neighbors(%x, %y) : !ints, !ints
  offload.launch @apart(%x, %y) : !ints, !ints
  offload.launch @not_yet(%x, %y) : !ints, !ints
  return
}
