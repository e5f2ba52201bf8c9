// The fast path assumes the alignment that its condition tests.
// RUN: %lowered --offload-vectorize %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @copy
// CHECK: %[[ALIGNED:.*]] = offload.has_layout aligned %[[X:[a-z0-9]+]]
// CHECK-NEXT: scf.if %[[ALIGNED]]
// CHECK-NEXT: %[[KNOWN:.*]] = offload.assume_layout aligned %[[X]]
// CHECK: memref.load %[[KNOWN]][
// CHECK: } else {
// CHECK: memref.load %[[X]][
offload.kernel @copy(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.vectorize<0>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @copy(%x, %y) : !ints, !ints
  return
}
