// A target takes the steps under its name, or else its kind's, or else those for any.
// RUN: %lowered --offload-schedule-kernels=targets=sm_90,sm_80,cpu --mlir-print-local-scope %s \
// RUN:   | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @copy
// CHECK-SAME: #offload.mappings<{cpu = {{.*}}, sm_80 = {{.*}}, sm_90 =
// CHECK: gpu.global_id x
offload.kernel @copy(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      sm_90 = [#offload.coarsen<axis = x, items = 2>, #offload.distribute<block = [64]>],
      gpu = [#offload.coarsen<axis = x, items = 3>],
      any = [#offload.coarsen<axis = x, items = 5>]}>} {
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

// CHECK-LABEL: module @offload_sm_90
// CHECK-NEXT: (d0 ceildiv 2, d1, d2)>, blocks = <block = [64]>
// CHECK-SAME: stage = scheduled
// CHECK-NOT: offload.schedule<

// A GPU needs blocks, so it gets the default ones.
// CHECK-LABEL: module @offload_sm_80
// CHECK-NEXT: (d0 ceildiv 3, d1, d2)>, blocks = <

// CHECK-LABEL: module @offload_cpu
// CHECK-NEXT: (d0 ceildiv 5, d1, d2)>
// CHECK-NOT: blocks =
// CHECK: gpu.global_id x
