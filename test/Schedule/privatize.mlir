// A block keeps totals in workgroup memory, and an element that all update in a register.
// RUN: %lowered --offload-privatize --offload-check-schedule %s | FileCheck %s

!ints = memref<?xi32>
!bins = !offload.region<16xi32, #offload.atomic>
!count = !offload.region<i32, #offload.atomic>

// CHECK-LABEL: offload.kernel @tally
// CHECK-SAME: workgroup(%[[TOTALS:[a-z0-9_]+]]{{ ?}}: memref<512xi32,
// CHECK: gpu.barrier
// CHECK: memref.atomic_rmw addi %{{.*}}, %[[TOTALS]][
// CHECK: gpu.barrier
// CHECK: memref.atomic_rmw addi {{.*}} memref<16xi32>
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: memref.atomic_rmw addi {{.*}} memref<i32>
offload.kernel @tally(%keys: !ints, %bins: !bins, %count: !count)
    attributes {offload.schedule = #offload.schedule<{any = [#offload.privatize<1, 2>]}>} {
  %one = arith.constant 1 : i32
  %i = gpu.global_id x
  %key = memref.load %keys[%i] : !ints
  %at = arith.index_cast %key : i32 to index
  offload.view %all = %bins[] : !bins as memref<16xi32> {
    %old = memref.atomic_rmw addi %one, %all[%at] : (i32, memref<16xi32>) -> i32
  }
  offload.view %all = %count[] : !count as memref<i32> {
    %old = memref.atomic_rmw addi %key, %all[] : (i32, memref<i32>) -> i32
  }
  offload.return
}

func.func @main(%keys: !ints, %bins: memref<16xi32>, %count: memref<i32>, %n: index) {
  offload.launch @tally(%keys, %bins, %count) threads(%n) : !ints, memref<16xi32>, memref<i32>
  return
}
