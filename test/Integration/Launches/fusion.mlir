// Neighbouring launches become one where that changes nothing, and only there.
// RUN: %check %s

func.func @chain(%a: !part, %b: !part, %c: !part) {
  offload.launch @bump_into(%a, %b) : !part, !part
  offload.launch @bump_into(%b, %c) : !part, !part
  return
}

// CASE: same_owner
// STATS: launches=1
func.func @same_owner() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  offload.launch @bump(%y) : !ints
  offload.launch @bump(%x) : !ints
  // CHECK: ( 100, 101, 102, 103, 104, 105, 106, 107 )
  func.call @show8(%x) : (!ints) -> ()
  // CHECK: ( 100, 102, 104, 106, 108, 110, 112, 114 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: disjoint_at_run_time
// STATS: launches=1
func.func @disjoint_at_run_time() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %x = func.call @iota(%c9) : (index) -> !ints
  %a = func.call @slice(%x, %c0, %c3, %c1) : (!ints, index, index, index) -> !part
  %b = func.call @slice(%x, %c3, %c3, %c1) : (!ints, index, index, index) -> !part
  %c = func.call @slice(%x, %c6, %c3, %c1) : (!ints, index, index, index) -> !part
  func.call @chain(%a, %b, %c) : (!part, !part, !part) -> ()
  // CHECK: ( 0, 1, 2, 100, 101, 102, 200, 201 )
  func.call @show8(%x) : (!ints) -> ()
  return
}

// The second launch overwrites what another thread of the first reads.
// CASE: overlapping_at_run_time
// STATS: launches=2
func.func @overlapping_at_run_time() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %x = func.call @iota8() : () -> !ints
  %a = func.call @slice(%x, %c0, %c3, %c1) : (!ints, index, index, index) -> !part
  %b = func.call @slice(%x, %c5, %c3, %c1) : (!ints, index, index, index) -> !part
  %c = func.call @slice(%x, %c1, %c3, %c1) : (!ints, index, index, index) -> !part
  func.call @chain(%a, %b, %c) : (!part, !part, !part) -> ()
  // CHECK: ( 0, 200, 201, 202, 4, 100, 101, 102 )
  func.call @show8(%x) : (!ints) -> ()
  return
}

// CASE: different_sizes_at_run_time
func.func @different_sizes_at_run_time() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %x = func.call @iota8() : () -> !ints
  %a = func.call @slice(%x, %c0, %c3, %c1) : (!ints, index, index, index) -> !part
  %b = func.call @slice(%x, %c3, %c3, %c1) : (!ints, index, index, index) -> !part
  %c = func.call @slice(%x, %c6, %c1, %c1) : (!ints, index, index, index) -> !part
  func.call @chain(%a, %b, %c) : (!part, !part, !part) -> ()
  // CHECK: ( 0, 1, 2, 100, 101, 102, 200, 7 )
  func.call @show8(%x) : (!ints) -> ()
  return
}

// CASE: dependence_between_threads
offload.kernel @rotate(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = offload.neighbor %x[%i] offset [1] wrap : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
// STATS: launches=3
func.func @dependence_between_threads() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%x) : !ints
  offload.launch @rotate(%x, %y) : !ints, !ints
  offload.launch @bump(%x) : !ints
  // CHECK: ( 101, 102, 103, 104, 105, 106, 107, 100 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: producer_and_reduction
!sum = !offload.region<i32, #offload.reduce<addi>>
offload.kernel @total(%x: !ints, %sum: !sum) {
  offload.view %mine = %sum[%i] : !sum as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @producer_and_reduction() {
  %c2 = arith.constant 2 : index
  %c1000 = arith.constant 1000 : index
  %c7_i32 = arith.constant 7 : i32
  %x = func.call @iota(%c1000) : (index) -> !ints
  %sum = memref.alloca() : memref<i32>
  memref.store %c7_i32, %sum[] : memref<i32>
  offload.launch @bump(%x) : !ints
  offload.launch @total(%x, %sum) threads(%c1000) : !ints, memref<i32>
  offload.launch @total(%x, %sum) threads(%c2) : !ints, memref<i32>
  %v = memref.load %sum[] : memref<i32>
  // CHECK: 599708
  vector.print %v : i32
  return
}

// CASE: repetitions_are_kept
// STATS: launches=5
func.func @repetitions_are_kept() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 5 {
    offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  }
  // CHECK: 56
  func.call @show_sum(%y) : (!ints) -> ()
  return
}
