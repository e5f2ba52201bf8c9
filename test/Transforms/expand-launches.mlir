// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   --offload-expand-launches | FileCheck %s

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

offload.kernel @negate(%x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %x[%i] : !in
    %1 = arith.negf %0 : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

// Every phase is on the launch's device, and the input never comes back.
// CHECK-LABEL: func.func @phases
// CHECK: offload.to %arg0{{.*}} device(%arg2)
// CHECK: offload.launch @negate({{.*}} device(%arg2) {{.*}}resident
// CHECK-DAG: offload.from %arg1 device(%arg2)
// CHECK-DAG: offload.from discard %arg0 device(%arg2)
func.func @phases(%x: !in, %y: !in, %d: index) {
  offload.launch @negate(%x, %y) device(%d) : !in, !in
  return
}

// Elements that no thread writes must survive the trip.
// CHECK-LABEL: func.func @partial
// CHECK-NOT: uninit
// CHECK: offload.launch
func.func @partial(%x: !in, %y: !in, %n: index) {
  offload.launch @negate(%x, %y) threads(%n) partial : !in, !in
  return
}

// CHECK-LABEL: func.func @resident
// CHECK-NOT: offload.to
// CHECK: offload.launch
// CHECK-NEXT: return
func.func @resident(%x: !in, %y: !in) {
  offload.launch @negate(%x, %y) resident : !in, !in
  return
}
