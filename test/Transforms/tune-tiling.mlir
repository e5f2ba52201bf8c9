// DEFINE: %{compile} = offload-compile %s -o out.o --target=sm_75 -O2 --save-temps --remarks
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{compile} 2>&1 | grep -F '[tiling]' | FileCheck %s --implicit-check-not=remark:
// RUN: FileCheck %s --check-prefix=IR < tune-tiling.3-tuned.mlir
// RUN: grep ld.shared tune-tiling.sm_75.ptx
// RUN: %{compile} --disable=tiling 2>&1 | not grep -F '[tiling]'
// RUN: not grep _tiled tune-tiling.3-tuned.mlir

!in = memref<?x?xf32>
!out = !offload.region<?x?xf32, #offload.linear>
!wide = memref<?x?xf64>
!wide_out = !offload.region<?x?xf64, #offload.linear>
!small = memref<64x64xf32>
!small_out = !offload.region<64x64xf32, #offload.linear>

// CHECK: :[[@LINE+3]]:1: remark: kernel 'product' runs a tile of 8 by 4 a thread, in its tiled launches
// CHECK: :[[@LINE+2]]:1: remark: kernel 'product' runs a tile of 8 by 2 a thread, in its slim launches
// CHECK: :[[@LINE+1]]:1: remark: kernel 'product' runs a tile of 8 by 1 a thread, in its narrow launches
offload.kernel private @product(%A: !in, %B: !in, %C: !out, %n: index) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %C[%i, %j] : !out as memref<f32> {
    %sum = affine.for %k = 0 to %n iter_args(%so_far = %zero) -> f32 {
      %a = memref.load %A[%i, %k] : !in
      %b = memref.load %B[%k, %j] : !in
      %0 = arith.mulf %a, %b : f32
      %1 = arith.addf %so_far, %0 : f32
      affine.yield %1 : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-COUNT-3: :[[@LINE+1]]:1: remark: kernel 'doubles' runs a tile
offload.kernel private @doubles(%A: !wide, %B: !wide, %C: !wide_out, %n: index) {
  %zero = arith.constant 0.0 : f64
  offload.view %mine = %C[%i, %j] : !wide_out as memref<f64> {
    %sum = affine.for %k = 0 to %n iter_args(%so_far = %zero) -> f64 {
      %a = memref.load %A[%k, %i] : !wide
      %b = memref.load %B[%j, %k] : !wide
      %0 = arith.mulf %a, %b : f64
      %1 = arith.addf %so_far, %0 : f64
      affine.yield %1 : f64
    }
    memref.store %sum, %mine[] : memref<f64>
  }
  offload.return
}

// CHECK: :[[@LINE+1]]:1: remark: the launches of kernel 'small' are too small for tiles
offload.kernel private @small(%A: !small, %B: !small, %C: !small_out, %n: index) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %C[%i, %j] : !small_out as memref<f32> {
    %sum = affine.for %k = 0 to 64 iter_args(%so_far = %zero) -> f32 {
      %a = memref.load %A[%i, %k] : !small
      %b = memref.load %B[%k, %j] : !small
      %0 = arith.mulf %a, %b : f32
      %1 = arith.addf %so_far, %0 : f32
      affine.yield %1 : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

// So short a loop does not pay for the barriers.
offload.kernel private @short(%A: !in, %B: !in, %C: !out, %n: index) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %C[%i, %j] : !out as memref<f32> {
    %sum = affine.for %k = 0 to 4 iter_args(%so_far = %zero) -> f32 {
      %a = memref.load %A[%i, %k] : !in
      %b = memref.load %B[%k, %j] : !in
      %0 = arith.mulf %a, %b : f32
      %1 = arith.addf %so_far, %0 : f32
      affine.yield %1 : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

// Rows share no load.
offload.kernel private @unshared(%A: !in, %B: !in, %C: !out, %n: index) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %C[%i, %j] : !out as memref<f32> {
    %sum = affine.for %k = 0 to %n iter_args(%so_far = %zero) -> f32 {
      %a = memref.load %A[%i, %k] : !in
      %b = memref.load %B[%i, %j] : !in
      %0 = arith.mulf %a, %b : f32
      %1 = arith.addf %so_far, %0 : f32
      affine.yield %1 : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

// So many rows of f64 would not fit in workgroup memory.
offload.kernel private @crowded(%A: !wide, %C: !wide_out, %n: index) {
  %zero = arith.constant 0.0 : f64
  offload.view %mine = %C[%i, %j] : !wide_out as memref<f64> {
    %sum = affine.for %k = 0 to %n iter_args(%so_far = %zero) -> f64 {
      %a = memref.load %A[%i, %k] : !wide
      %b = affine.load %A[%k, symbol(%j)] : !wide
      %c = affine.load %A[%k + 1, symbol(%j)] : !wide
      %d = affine.load %A[%k + 2, symbol(%j)] : !wide
      %0 = math.fma %a, %b, %so_far : f64
      %1 = math.fma %c, %d, %0 : f64
      affine.yield %1 : f64
    }
    memref.store %sum, %mine[] : memref<f64>
  }
  offload.return
}

// The size of a launch picks the version.
// IR-LABEL: func.func @host(
// IR:         scf.if
// IR:           offload.launch @product_tiled
// IR:         } else {
// IR:           offload.launch @product(
func.func @host(%A: !in, %C: !in, %D: !wide, %E: !wide, %F: !small, %G: !small, %n: index) {
  offload.launch @product(%A, %A, %C, %n) : !in, !in, !in, index
  offload.launch @doubles(%D, %D, %E, %n) : !wide, !wide, !wide, index
  offload.launch @crowded(%D, %E, %n) : !wide, !wide, index
  offload.launch @small(%F, %F, %G, %n) : !small, !small, !small, index
  offload.launch @short(%A, %A, %C, %n) : !in, !in, !in, index
  offload.launch @unshared(%A, %A, %C, %n) : !in, !in, !in, index
  return
}
