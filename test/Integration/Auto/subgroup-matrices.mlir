// The matrix ops of the gpu dialect. Each case prints how many sums differ from plain loops'.
// RUN: %check %s --auto on=discrete,O0,emulated
// RUN: %check %s --auto --sanitize on=discrete
// RUN: not offload-compile %s --auto --target=gfx90a -o %t.o 2>&1 | FileCheck %s --check-prefix=AMD
// RUN: offload-compile %s --auto --target=sm_80,sm_90 -o %t.o
// AMD: error: target 'gfx90a' has no matrix units that we can use

!halves = memref<32x32xf16>
!sums = memref<32x32xf32>
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

func.func private @numbers() -> !halves {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 32 : index
  %m = memref.alloc() : !halves
  scf.for %i = %c0 to %size step %c1 {
    scf.for %j = %c0 to %size step %c1 {
      %square = arith.muli %i, %j : index
      %0 = affine.apply affine_map<(i, j, s) -> ((3 * i + j + s floordiv 5) mod 13 - 6)>(%i, %j, %square)
      %1 = arith.index_cast %0 : index to i32
      %2 = arith.sitofp %1 : i32 to f16
      memref.store %2, %m[%i, %j] : !halves
    }
  }
  return %m : !halves
}

// With 1 + x times x, or times its transpose.
func.func private @compare(%x: !halves, %found: !sums, %turns: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 32 : index
  %count = arith.constant 1024 : index
  %one = arith.constant 1.0 : f32
  %wrong = scf.for %n = %c0 to %count step %c1 iter_args(%so_far = %c0) -> index {
    %i = arith.divui %n, %size : index
    %j = arith.remui %n, %size : index
    %sum = scf.for %k = %c0 to %size step %c1 iter_args(%total = %one) -> f32 {
      %row = arith.select %turns, %j, %k : index
      %column = arith.select %turns, %k, %j : index
      %0 = memref.load %x[%i, %k] : !halves
      %1 = memref.load %x[%row, %column] : !halves
      %2 = arith.mulf %0, %1 : f16
      %3 = arith.extf %2 : f16 to f32
      %4 = arith.addf %total, %3 : f32
      scf.yield %4 : f32
    }
    %0 = memref.load %found[%i, %j] : !sums
    %differs = arith.cmpf une, %0, %sum : f32
    %1 = arith.index_castui %differs : i1 to index
    %2 = arith.addi %so_far, %1 : index
    scf.yield %2 : index
  }
  vector.print %wrong : index
  return
}

// CASE: in_a_launch
// CHECK: 0
func.func @in_a_launch() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %false = arith.constant false
  %x = call @numbers() : () -> !halves
  %y = memref.alloc() : !sums
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c2, %sz = %c1) {
    %aligned = memref.assume_alignment %x, 2 : !halves
    %i = arith.muli %bx, %c16 : index
    %j = arith.muli %ty, %c16 : index
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %sums = scf.for %k = %c0 to %c32 step %c16 iter_args(%so_far = %zeros) -> !c {
      %a = gpu.subgroup_mma_load_matrix %aligned[%i, %k] {leadDimension = 32 : index} : !halves -> !a
      %b = gpu.subgroup_mma_load_matrix %aligned[%k, %j] {leadDimension = 32 : index} : !halves -> !b
      %more = gpu.subgroup_mma_compute %a, %b, %so_far : !a, !b -> !c
      scf.yield %more : !c
    }
    %ones = gpu.subgroup_mma_constant_matrix %one : !c
    %total = gpu.subgroup_mma_elementwise addf %sums, %ones : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %total, %y[%i, %j] {leadDimension = 32 : index} : !c, !sums
    gpu.terminator
  }
  call @compare(%x, %y, %false) : (!halves, !sums, i1) -> ()
  return
}

// CASE: transposed_in_mapped_loops
// CHECK: 0
func.func @transposed_in_mapped_loops() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %true = arith.constant true
  %x = call @numbers() : () -> !halves
  %y = memref.alloc() : !sums
  scf.forall (%i) = (0) to (32) step (16) {
    scf.forall (%j) = (0) to (32) step (16) {
      %ones = gpu.subgroup_mma_constant_matrix %one : !c
      %sums = scf.for %k = %c0 to %c32 step %c16 iter_args(%so_far = %ones) -> !c {
        %a = gpu.subgroup_mma_load_matrix %x[%i, %k] {leadDimension = 32 : index} : !halves -> !a
        %b = gpu.subgroup_mma_load_matrix %x[%j, %k] {leadDimension = 32 : index, transpose}
            : !halves -> !b
        %more = gpu.subgroup_mma_compute %a, %b, %so_far {b_transpose} : !a, !b -> !c
        scf.yield %more : !c
      }
      gpu.subgroup_mma_store_matrix %sums, %y[%i, %j] {leadDimension = 32 : index} : !c, !sums
    } {mapping = [#gpu.warp<x>]}
  } {mapping = [#gpu.block<x>]}
  call @compare(%x, %y, %true) : (!halves, !sums, i1) -> ()
  return
}

// CASE: past_the_edge
func.func @past_the_edge() {
  %c1 = arith.constant 1 : index
  %c17 = arith.constant 17 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %y = memref.alloc() : !sums
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %ones = gpu.subgroup_mma_constant_matrix %one : !c
    // ERROR: index 32 is out of bounds for dimension 0 ...
    gpu.subgroup_mma_store_matrix %ones, %y[%c17, %c1] {leadDimension = 32 : index} : !c, !sums
    gpu.terminator
  }
  return
}
