// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   --offload-place-transfers | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks -O0 2>&1 | not grep -F '[placement]'
// RUN: offload-compile %s -o %t.o --remarks --runtime=omptarget 2>&1 | not grep -F '[placement]'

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

func.func private @unknown()

// CHECK-LABEL: func.func @loop
// CHECK-NOT: offload.reclaim
// CHECK: offload.launch
// CHECK-NOT: offload.reclaim
// CHECK: offload.launch
// CHECK-NEXT: {{^ *[}]}}
// CHECK-NEXT: offload.reclaim
// CHECK-NEXT: return
// REMARK-DAG: remark: buffers stay on the device between the launches of 'loop'
func.func @loop(%a: !in, %b: !in, %from: index, %to: index, %step: index) {
  scf.for %k = %from to %to step %step {
    offload.launch @negate(%a, %b) : !in, !in
    offload.launch @negate(%b, %a) : !in, !in
  }
  return
}

// A read needs its element back. A write also makes the device's copy stale.
// CHECK-LABEL: func.func @host_access
// CHECK: offload.launch
// CHECK: %[[READ:.*]] = memref.subview %arg1
// CHECK-NEXT: offload.reclaim(%[[READ]] :
// CHECK-NEXT: memref.load
// CHECK: %[[WRITTEN:.*]] = memref.subview %arg0
// CHECK-NEXT: offload.reclaim discard(%[[WRITTEN]] :
// CHECK-NEXT: memref.store
func.func @host_access(%a: !in, %b: !in, %i: index) {
  offload.launch @negate(%a, %b) : !in, !in
  %0 = memref.load %b[%i] : !in
  memref.store %0, %a[%i] : !in
  offload.launch @negate(%a, %b) : !in, !in
  return
}

// CHECK-LABEL: func.func @freed
// CHECK: offload.reclaim {{.*}}discard(%alloc :
// CHECK-NEXT: memref.dealloc
func.func @freed(%a: !in, %n: index) {
  %b = memref.alloc(%n) : !in
  offload.launch @negate(%a, %b) : !in, !in
  memref.dealloc %b : !in
  return
}

// CHECK-LABEL: func.func @opaque_call
// CHECK: offload.reclaim{{$}}
// CHECK-NEXT: call @unknown
func.func @opaque_call(%a: !in, %b: !in) {
  offload.launch @negate(%a, %b) : !in, !in
  // REMARK-DAG: :[[@LINE+1]]:3: remark: 'func.call' may touch any buffer
  func.call @unknown() : () -> ()
  offload.launch @negate(%b, %a) : !in, !in
  return
}
