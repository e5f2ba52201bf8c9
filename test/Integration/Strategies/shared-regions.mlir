// `unsafe`, `atomic` and `reduce` regions, whose size the launch gives.
// RUN: %check %s

// CASE: unsafe_runs_only_the_threads_asked_for
!raw = !offload.region<?xi32, #offload.unsafe>
offload.kernel @mirror(%y: !raw) {
  %c7 = arith.constant 7 : index
  offload.view %all = %y[%i] : !raw as !ints {
    %place = arith.subi %c7, %i : index
    %v = arith.index_cast %i : index to i32
    memref.store %v, %all[%place] : !ints
  }
  offload.return
}
func.func @unsafe_runs_only_the_threads_asked_for() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @mirror(%y) threads(%c3) : !ints
  // CHECK: ( 0, 1, 2, 3, 4, 2, 1, 0 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: atomics
!bins = !offload.region<?xi32, #offload.atomic>
offload.kernel @tally(%y: !bins) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c3_i32 = arith.constant 3 : i32
  offload.view %all = %y[%i] : !bins as !ints {
    %v = arith.index_cast %i : index to i32
    %sum = memref.atomic_rmw addi %v, %all[%c0] : (i32, !ints) -> i32
    %max = memref.atomic_rmw maxs %v, %all[%c1] : (i32, !ints) -> i32
    %or = memref.atomic_rmw ori %v, %all[%c2] : (i32, !ints) -> i32
    %min = memref.atomic_rmw minu %v, %all[%c3] : (i32, !ints) -> i32
    %any = memref.generic_atomic_rmw %all[%c4] : !ints {
    ^bb0(%old: i32):
      %new = arith.addi %old, %c3_i32 : i32
      memref.atomic_yield %new : i32
    }
  }
  offload.return
}
func.func @atomics() {
  %c1000 = arith.constant 1000 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @tally(%y) threads(%c1000) : !ints
  // CHECK: ( 499500, 999, 1023, 0, 3004, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: reduce_several_kinds
!max = !offload.region<i8, #offload.reduce<maxs>>
!min = !offload.region<f32, #offload.reduce<minimumf>>
!product = !offload.region<i64, #offload.reduce<muli>>
offload.kernel @kinds(%max: !max, %min: !min, %product: !product) {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  offload.view %a = %max[%i] : !max as memref<i8>, %b = %min[] : !min as memref<f32>,
               %c = %product[] : !product as memref<i64> {
    %n = arith.addi %i, %c1 : index
    %wide = arith.index_cast %n : index to i64
    %below = arith.subi %n, %c100 : index
    %byte = arith.index_cast %below : index to i8
    %real = arith.sitofp %wide : i64 to f32
    memref.store %byte, %a[] : memref<i8>
    memref.store %real, %b[] : memref<f32>
    memref.store %wide, %c[] : memref<i64>
  }
  offload.return
}
func.func @reduce_several_kinds() {
  %c15 = arith.constant 15 : index
  %c2_i64 = arith.constant 2 : i64
  %low = arith.constant -128 : i8
  %high = arith.constant 50.0 : f32
  %max = memref.alloca() : memref<i8>
  %min = memref.alloca() : memref<f32>
  %product = memref.alloca() : memref<i64>
  memref.store %low, %max[] : memref<i8>
  memref.store %high, %min[] : memref<f32>
  memref.store %c2_i64, %product[] : memref<i64>
  offload.launch @kinds(%max, %min, %product) threads(%c15)
      : memref<i8>, memref<f32>, memref<i64>
  %a = memref.load %max[] : memref<i8>
  %b = memref.load %min[] : memref<f32>
  %c = memref.load %product[] : memref<i64>
  // CHECK: -85
  vector.print %a : i8
  // CHECK: 1
  vector.print %b : f32
  // 2 * 15!
  // CHECK: 2615348736000
  vector.print %c : i64
  return
}

// CASE: reduce_array_over_2d_launch
!counts = !offload.region<8xi32, #offload.reduce<addi>>
offload.kernel @count_rows(%y: !counts) {
  %c8 = arith.constant 8 : index
  %c1_i32 = arith.constant 1 : i32
  offload.view %mine = %y[%row, %column] : !counts as memref<8xi32> {
    %bin = arith.remui %row, %c8 : index
    memref.store %c1_i32, %mine[%bin] : memref<8xi32>
  }
  offload.return
}
func.func @reduce_array_over_2d_launch() {
  %c0 = arith.constant 0 : index
  %c11 = arith.constant 11 : index
  %c1000 = arith.constant 1000 : index
  %y = func.call @iota8() : () -> !ints
  %fixed = memref.cast %y : !ints to memref<8xi32>
  offload.launch @count_rows(%fixed) threads(%c1000, %c11) : memref<8xi32>
  offload.launch @count_rows(%fixed) threads(%c0, %c11) : memref<8xi32>
  // CHECK: ( 2000, 2001, 2002, 1003, 1004, 1005, 1006, 1007 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: reduce_gives_the_same_bits
!sum = !offload.region<f32, #offload.reduce<addf>>
offload.kernel @harmonic(%total: !sum) {
  %one = arith.constant 1.0 : f32
  offload.view %mine = %total[%i] : !sum as memref<f32> {
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %next = arith.addf %real, %one : f32
    %term = arith.divf %one, %next : f32
    memref.store %term, %mine[] : memref<f32>
  }
  offload.return
}
func.func private @harmonic_sum() -> f32 {
  %c200000 = arith.constant 200000 : index
  %zero = arith.constant 0.0 : f32
  %total = memref.alloca() : memref<f32>
  memref.store %zero, %total[] : memref<f32>
  offload.launch @harmonic(%total) threads(%c200000) : memref<f32>
  %sum = memref.load %total[] : memref<f32>
  return %sum : f32
}
func.func @reduce_gives_the_same_bits() {
  %first = func.call @harmonic_sum() : () -> f32
  affine.for %round = 0 to 10 {
    %again = func.call @harmonic_sum() : () -> f32
    %same = arith.cmpf oeq, %first, %again : f32
    cf.assert %same, "the sum changed"
  }
  // ln(200000) + 0.5772 is 12.783.
  %ten = arith.constant 10.0 : f32
  %scaled = arith.mulf %first, %ten : f32
  %tenths = arith.fptosi %scaled : f32 to i32
  // CHECK: 127
  vector.print %tenths : i32
  return
}
