// What the compiler tells a user about the speed of a kernel.
// RUN: offload-compile %s -o %t.o --remarks --target=sm_90 2>&1 | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks --target=cpu 2>&1 | not grep -F '[float64]'

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

// CHECK-DAG: :[[@LINE+1]]:1: remark: kernel 'scale' has the steps sm_90 = [#offload.coarsen<axis = x, items = 4>
offload.kernel @scale(%by: f64, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %v = memref.load %mine[] : memref<f32>
    %wide = arith.extf %v : f32 to f64
    // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: kernel 'scale' computes in 64-bit floats, though its arrays have 32 bits
    %product = arith.mulf %wide, %by : f64
    %narrow = arith.truncf %product : f64 to f32
    memref.store %narrow, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @gather(%x: !in, %at: memref<?x64xindex>, %y: !out) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %sum = affine.for %k = 0 to 64 iter_args(%so_far = %zero) -> f32 {
      %place = memref.load %at[%i, %k] : memref<?x64xindex>
      // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: remark: the check of 'x' runs in each iteration of a loop
      %v = memref.load %x[%place] : !in
      %next = arith.addf %so_far, %v : f32
      affine.yield %next : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @main(%x: !in, %y: !in, %at: memref<?x64xindex>, %by: f64) {
  offload.launch @scale(%by, %y) : f64, !in
  offload.launch @gather(%x, %at, %y) : !in, memref<?x64xindex>, !in
  return
}
