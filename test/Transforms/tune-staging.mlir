// Each thread walks its own row of `small`, which would be badly coalesced.
// DEFINE: %{compile} = offload-compile %s -o out.o --target=sm_80 --save-temps --remarks
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{compile} 2>&1 | FileCheck %s
// RUN: grep ld.shared tune-staging.sm_80.ptx
// RUN: %{compile} --disable=staging 2>&1 | not grep -F '[staging]'
// RUN: not grep ld.shared tune-staging.sm_80.ptx

!out = !offload.region<?x32xf32, #offload.linear>

// CHECK: :[[@LINE+1]]:1: remark: kernel 'sums' copies 'small' to workgroup memory
offload.kernel @sums(%small: memref<32x16xf32>, %y: !out) {
  %f0 = arith.constant 0.0 : f32
  offload.view %mine = %y[%row, %column] : !out as memref<f32> {
    %sum = affine.for %k = 0 to 16 iter_args(%so_far = %f0) -> f32 {
      %0 = memref.load %small[%column, %k] : memref<32x16xf32>
      %1 = arith.addf %so_far, %0 : f32
      affine.yield %1 : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @host(%small: memref<32x16xf32>, %y: memref<?x32xf32>) {
  offload.launch @sums(%small, %y) : memref<32x16xf32>, memref<?x32xf32>
  return
}
