// Ids and strides are cut to 31 bits only where they fit.
// RUN: %lowered --offload-narrow %s | FileCheck %s

!grid = memref<?x?xi32>
!out = !offload.region<?x?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @transpose
// CHECK: arith.cmpi {{[su]}}le, %{{.*}}, %c2147483647
// CHECK: offload.has_layout narrow
// CHECK: scf.if
// CHECK-DAG: offload.assume_layout narrow
// CHECK-DAG: arith.andi %{{.*}}, %c2147483647
// CHECK: } else {
// CHECK-NOT: arith.andi
// CHECK-NOT: offload.assume_layout
// CHECK: offload.return
offload.kernel @transpose(%x: !grid, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.narrow]}>} {
  offload.view %mine = %y[%i, %j] : !out as memref<i32> {
    %v = memref.load %x[%j, %i] : !grid
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !grid, %y: !grid) {
  offload.launch @transpose(%x, %y) : !grid, !grid
  return
}
