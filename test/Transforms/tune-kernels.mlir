// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   --offload-tune-kernels | FileCheck %s
// RUN: offload-compile %s -o %t.o --target=sm_80 --remarks 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks --target=sm_80 -O1 2>&1 | not grep -F '[items]'

// CHECK: offload.kernel @negate({{.*}} items = 4
// REMARK-DAG: kernel 'negate' runs 4 elements a thread along x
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

// CHECK: offload.kernel @sees_block(
// CHECK-NOT: items = {{[2-9]}}
// REMARK-DAG: kernel 'sees_block' can see its block, and keeps its layout: it states no block of several rows
offload.kernel @sees_block(%x: !in, %y: !out) block(64) {
  %t = gpu.thread_id x
  offload.view %mine = %y[] : !out as memref<f32> {
    %0 = memref.load %x[%t] : !in
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// REMARK-DAG: kernel 'prints' keeps one element a thread: it prints
offload.kernel @prints(%y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    gpu.printf "%ld", %i : index
  }
  offload.return
}

func.func @host(%x: !in, %y: !in) {
  offload.launch @negate(%x, %y) : !in, !in
  offload.launch @sees_block(%x, %y) : !in, !in
  offload.launch @prints(%y) : !in
  return
}
