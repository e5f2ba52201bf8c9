// The block copies the input if it fits, and otherwise reads it where it is.
// RUN: %lowered --offload-stage --offload-check-schedule %s | FileCheck %s

!grid = memref<?x?xi32>
!out = !offload.region<?x?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @transpose
// CHECK-SAME: (%[[X:[a-z0-9]+]]:
// CHECK-SAME: workgroup(%[[SHARED:[a-z0-9_]+]]{{ ?}}: memref<256xi32,
// CHECK: scf.for
// CHECK: %[[V:.*]] = memref.load %[[X]][
// CHECK-COUNT-3: memref.load %[[X]][
// CHECK: memref.store %[[V]], %[[SHARED]][
// CHECK: gpu.barrier
// CHECK: %[[COPY:.*]] = memref.reinterpret_cast %[[SHARED]]
// CHECK: memref.load %[[COPY]][
// CHECK: } else {
// CHECK-NOT: gpu.barrier
// CHECK: memref.load %[[X]][
offload.kernel @transpose(%x: !grid, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 0, bytes = 1024>]}>} {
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
