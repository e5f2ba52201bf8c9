// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-fuse-launches | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks -O2 2>&1 | not grep -F '[fusion]'
// RUN: offload-compile %s -o %t.o --remarks --disable=fusion 2>&1 | not grep -F '[fusion]'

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

offload.kernel @shift(%x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = offload.neighbor %x[%i] offset [1] clamp : !in
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// The originals remain for buffers that overlap or differ in size.
// CHECK-LABEL: func.func @chain
// CHECK: offload.disjoint
// CHECK: scf.if
// CHECK-NEXT: offload.launch @negate_to_negate
// CHECK-NEXT: } else {
// CHECK-COUNT-2: offload.launch @negate(
func.func @chain(%a: !in, %b: !in, %c: !in) {
  // REMARK-DAG: :[[@LINE+1]]:3: remark: fused the launches of negate+negate [fusion]
  offload.launch @negate(%a, %b) : !in, !in
  offload.launch @negate(%b, %c) : !in, !in
  return
}

// CHECK-LABEL: func.func @temporary
// CHECK: offload.launch @negate_to_negate{{.*}}(%arg{{[01]}}, %arg{{[01]}})
func.func @temporary(%a: !in, %c: !in, %n: index) {
  %b = memref.alloc(%n) : !in
  // REMARK-DAG: :[[@LINE+1]]:3: remark: fused {{.*}} keeping 1 of their buffers in registers
  offload.launch @negate(%a, %b) : !in, !in
  offload.launch @negate(%b, %c) : !in, !in
  memref.dealloc %b : !in
  return
}

// CHECK-LABEL: func.func @reads_a_neighbour
// CHECK-NEXT: offload.launch @negate(
// CHECK: offload.launch @shift(
func.func @reads_a_neighbour(%a: !in, %b: !in, %c: !in) {
  offload.launch @negate(%a, %b) : !in, !in
  // REMARK-DAG: :[[@LINE+1]]:3: remark: not fused {{.*}} that other threads write
  offload.launch @shift(%b, %c) : !in, !in
  return
}

// CHECK-LABEL: func.func @overwrites_a_neighbour
// CHECK-NEXT: offload.launch @shift(
// CHECK: offload.launch @negate(
func.func @overwrites_a_neighbour(%a: !in, %b: !in) {
  offload.launch @shift(%a, %b) : !in, !in
  offload.launch @negate(%b, %a) : !in, !in
  return
}

// CHECK-LABEL: func.func @host_writes_between
// CHECK-NEXT: offload.launch @negate(
// CHECK-NEXT: memref.store
// CHECK-NEXT: offload.launch @negate(
func.func @host_writes_between(%a: !in, %b: !in, %c: !in, %f: f32, %i: index) {
  offload.launch @negate(%a, %b) : !in, !in
  memref.store %f, %b[%i] : !in
  offload.launch @negate(%b, %c) : !in, !in
  return
}

// CHECK-LABEL: func.func @two_devices
// CHECK-NEXT: offload.launch @negate(
// CHECK-NEXT: offload.launch @negate(
func.func @two_devices(%a: !in, %b: !in, %c: !in, %d: index) {
  offload.launch @negate(%a, %b) : !in, !in
  // REMARK-DAG: :[[@LINE+1]]:3: remark: not fused {{.*}} in device
  offload.launch @negate(%b, %c) device(%d) : !in, !in
  return
}
