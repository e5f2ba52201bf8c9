// DEFINE: %{lowered} = offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// DEFINE:   --offload-plan-launches --offload-lower-views --offload-hoist-checks
// RUN: %{lowered} --offload-chain-stencils=shape=2,4,1 | FileCheck %s
// RUN: not %{lowered} --offload-chain-stencils=shape=2,3,1 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: offload-compile %s -o %t.o --remarks --target=sm_90,gfx942 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks --target=cpu 2>&1 | not grep -E 'time-blocking|fused the stencils'
// RUN: offload-compile %s -o %t.o --remarks --target=sm_90 --disable=time-blocking,fusion 2>&1 \
// RUN:   | not grep -E 'time-blocking|fused the stencils'

// SHAPE: error: a shape has rounds, columns and rows

!grid = memref<?x?xf32>
!out = !offload.region<?x?xf32, #offload.linear>

// CHECK-LABEL: offload.kernel private @blur_fast_chain
// CHECK: vector.load
// CHECK: gpu.shuffle
// CHECK: vector.store
offload.kernel @blur(%x: !grid, %y: !out) {
  offload.view %mine = %y[%i, %j] : !out as memref<f32> {
    %above = offload.neighbor %x[%i, %j] offset [-1, 0] clamp : !grid
    %right = offload.neighbor %x[%i, %j] offset [0, 1] wrap : !grid
    %sum = arith.addf %above, %right : f32
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @mirror(%x: !grid, %y: !out) {
  offload.view %mine = %y[%i, %j] : !out as memref<f32> {
    %v = memref.load %x[%j, %i] : !grid
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @double(%y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %v = memref.load %mine[] : memref<f32>
    %twice = arith.addf %v, %v : f32
    memref.store %twice, %mine[] : memref<f32>
  }
  offload.return
}

// The loop stays, for the rounds that the chain leaves.
// CHECK-LABEL: func.func @steps
// CHECK: %[[SHADOW:.*]] = memref.alloc
// CHECK: offload.try_reserve %[[SHADOW]]
// CHECK: offload.launch @blur_fast_chain({{.*}}%[[SHADOW]]
// CHECK: offload.launch @blur_fast_chain({{.*}}%[[SHADOW]]
// CHECK: memref.dealloc %[[SHADOW]]
// CHECK: scf.for %{{.*}} = %{{[0-9]+}} to %arg2
// CHECK-COUNT-2: offload.launch @blur_fast(
func.func @steps(%a: !grid, %b: !grid, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REMARK-DAG: :[[@LINE+1]]:3: remark: one launch does the work of {{[0-9]+}} of blur
  scf.for %t = %c0 to %n step %c1 {
    offload.launch @blur(%a, %b) : !grid, !grid
    offload.launch @blur(%b, %a) : !grid, !grid
  }
  return
}

// The temporary is no region of the chain's.
// CHECK-LABEL: func.func @twice
// CHECK: offload.launch @blur_fast_chain{{.*}} : memref<{{[^%]*}}>>, memref<{{[^%]*}}>>, memref<{{[^%]*}}>>, index
func.func @twice(%a: !grid, %c: !grid, %m: index, %n: index) {
  %b = memref.alloc(%m, %n) : !grid
  // REMARK-DAG: :[[@LINE+1]]:3: remark: fused the stencils blur
  offload.launch @blur(%a, %b) : !grid, !grid
  offload.launch @blur(%b, %c) : !grid, !grid
  memref.dealloc %b : !grid
  return
}

// A block would overwrite what its neighbours have yet to read.
// CHECK-LABEL: func.func @there_and_back
// CHECK-NOT: _chain
func.func @there_and_back(%a: !grid, %b: !grid) {
  offload.launch @blur(%a, %b) : !grid, !grid
  offload.launch @blur(%b, %a) : !grid, !grid
  return
}

// CHECK-LABEL: func.func @no_stencils
// CHECK-NOT: _chain
func.func @no_stencils(%a: !grid, %b: !grid, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REMARK-DAG: :[[@LINE+1]]:3: remark: each round {{.*}} 'mirror' accesses 'x' more than 4 elements from
  scf.for %t = %c0 to %n step %c1 {
    offload.launch @blur(%a, %b) : !grid, !grid
    offload.launch @mirror(%b, %a) : !grid, !grid
  }
  scf.for %t = %c0 to %n step %c1 {
    offload.launch @double(%a) : !grid
  }
  return
}
