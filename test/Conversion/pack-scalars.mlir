// Every scalar reaches a kernel as words of 64 bits, low word first.
// DEFINE: %{lower} = offload-opt %s --offload-prepare-kernels \
// DEFINE:   --offload-check-kernels --offload-plan-launches --offload-lower-views \
// DEFINE:   --offload-hoist-checks
// RUN: %{lower} --convert-offload-to-gpu=targets=sm_90 --offload-pack-scalars \
// RUN:   --canonicalize | FileCheck %s

!halves = !offload.region<f16, #offload.linear>
!wide = !offload.region<i128, #offload.linear>

// CHECK-LABEL: gpu.func @kernel_narrow(%arg0: i64, %arg1: !llvm.ptr
// CHECK: %[[BITS:.*]] = arith.trunci %arg0 : i64 to i16
// CHECK: arith.bitcast %[[BITS]] : i16 to f16
offload.kernel @narrow(%a: f16, %y: !halves) {
  offload.view %mine = %y[] : !halves as memref<f16> {
    memref.store %a, %mine[] : memref<f16>
  }
  offload.return
}

// CHECK-LABEL: gpu.func @kernel_wide(%arg0: i64, %arg1: i64, %arg2: !llvm.ptr
// CHECK: %[[HIGH:.*]] = arith.extui %arg1 : i64 to i128
// CHECK: arith.shli %[[HIGH]], %c64
offload.kernel @wide(%a: i128, %y: !wide) {
  offload.view %mine = %y[] : !wide as memref<i128> {
    memref.store %a, %mine[] : memref<i128>
  }
  offload.return
}

// 1 + 2 + 2 words.
// CHECK-LABEL: gpu.func @kernel_aggregates(%arg0: i64, %arg1: i64, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: !llvm.ptr
offload.kernel @aggregates(%a: complex<f32>, %b: complex<f64>, %c: vector<3xf32>,
                           %x: memref<?xf32>) {
  offload.return
}
