// Blocks replace global ids, and threads past the edge do nothing.
// RUN: %lowered --offload-distribute %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @guarded
// CHECK-SAME: blocks = <block = [96]>
// CHECK: %[[COUNT:.*]] = offload.thread_count 0
// CHECK: %[[BLOCK:.*]] = gpu.block_id x
// CHECK: %[[FIRST:.*]] = arith.muli %[[BLOCK]], %c96
// CHECK: %[[THREAD:.*]] = gpu.thread_id x
// CHECK: %[[ID:.*]] = arith.addi %[[FIRST]], %[[THREAD]]
// CHECK: %[[LIVE:.*]] = arith.cmpi {{[su]}}lt, %[[ID]], %[[COUNT]]
// CHECK: scf.if %[[LIVE]]
// CHECK-NOT: gpu.global_id
// CHECK: memref.load %{{.*}}[%[[ID]]]
offload.kernel @guarded(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<block = [96]>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @looping
// CHECK-SAME: blocks = <block = [64], max_blocks = 7>
// CHECK: %[[GRID:.*]] = gpu.grid_dim x
// CHECK: %[[ALL:.*]] = arith.muli %[[GRID]], %c64
// CHECK: scf.for %[[ID:.*]] = %{{.*}} step %[[ALL]]
// CHECK: memref.load %{{.*}}[%[[ID]]]
offload.kernel @looping(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 64, max_blocks = 7>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @guarded(%x, %y) : !ints, !ints
  offload.launch @looping(%x, %y) : !ints, !ints
  return
}
