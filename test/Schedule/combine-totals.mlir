// Lanes combine, then warps, and then the last block to end combines the blocks.
// RUN: %lowered --offload-combine-totals --offload-check-schedule %s | FileCheck %s

!ints = memref<?xi32>
!total = !offload.region<i32, #offload.reduce<addi>>

// CHECK-LABEL: offload.kernel @sum
// CHECK-SAME: workgroup(
// CHECK-NOT: offload.contribute
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: gpu.barrier
// CHECK: offload.scratch
// CHECK: offload.finish_block
// CHECK: gpu.barrier
// CHECK: scf.if
// CHECK: offload.scratch
// CHECK-COUNT-5: gpu.shuffle xor
offload.kernel @sum(%x: !ints, %total: !total) {
  offload.view %mine = %total[%i] : !total as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %total: memref<i32>, %n: index) {
  offload.launch @sum(%x, %total) threads(%n) : !ints, memref<i32>
  return
}
