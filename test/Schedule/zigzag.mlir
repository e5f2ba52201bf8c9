// The step goes into the kernel's mapping, and leaves its threads as they are.
// RUN: %lowered --offload-zigzag --mlir-print-local-scope %s \
// RUN:   | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @copy
// CHECK-SAME: (d0, d1, d2) -> (d0, d1, d2)>, zigzags = true>
// CHECK-SAME: any = []
// CHECK: gpu.global_id x
offload.kernel @copy(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.zigzag]}>} {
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
