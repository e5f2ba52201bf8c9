// Nothing touches memory before the previous kernel has ended.
// RUN: %lowered --offload-early-start %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @copy
// CHECK-SAME: starts_early = true
// CHECK-NEXT: %[[ENDED:.*]] = offload.await_previous
// CHECK-NEXT: scf.if %[[ENDED]]
// CHECK: memref.load
offload.kernel @copy(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.early_start]}>} {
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
