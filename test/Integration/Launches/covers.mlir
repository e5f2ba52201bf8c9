// A kernel asks for its threads with `offload.cover`.
// RUN: %check %s

!tally = !offload.region<?xi32, #offload.atomic>
func.func private @zeros8() -> !ints {
  %zero = arith.constant 0 : i32
  %x = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 8 {
    memref.store %zero, %x[%i] : !ints
  }
  return %x : !ints
}
func.func private @count(%tally: !tally, %at: index, %counts: i1) {
  %one = arith.constant 1 : i32
  scf.if %counts {
    offload.view %all = %tally[] : !tally as !ints {
      %old = memref.atomic_rmw addi %one, %all[%at] : (i32, !ints) -> i32
    }
  }
  return
}

// Each of these counts all its threads, and then those in each cover.
offload.kernel private @quotient(%tally: !tally, %n: index, %d: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %extent = arith.divsi %n, %d : index
  %inside = offload.cover(%extent) "the loop"
  func.call @count(%tally, %c0, %true) : (!tally, index, i1) -> ()
  func.call @count(%tally, %c1, %inside) : (!tally, index, i1) -> ()
  offload.return
}
offload.kernel private @two(%tally: !tally, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %size = offload.dim %tally, 0 : !tally
  %line = offload.cover(%size) "the line"
  %box = offload.cover(%c2, %n) "the box"
  func.call @count(%tally, %c0, %true) : (!tally, index, i1) -> ()
  func.call @count(%tally, %c1, %line) : (!tally, index, i1) -> ()
  func.call @count(%tally, %c2, %box) : (!tally, index, i1) -> ()
  offload.return
}
offload.kernel private @whole(%tally: !tally, %y: !out) block(16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %none = offload.cover(%c0, %c0, %c0) "" whole_blocks
  func.call @count(%tally, %c0, %true) : (!tally, index, i1) -> ()
  func.call @count(%tally, %c1, %none) : (!tally, index, i1) -> ()
  offload.return
}

// CASE: negative_extent_is_zero
func.func @negative_extent_is_zero() {
  %c3 = arith.constant 3 : index
  %cm3 = arith.constant -3 : index
  %c1000 = arith.constant 1000 : index
  %tally = func.call @zeros8() : () -> !ints
  %n = func.call @opaque(%c1000) : (index) -> index
  offload.launch @quotient(%tally, %n, %c3) : !ints, index, index
  offload.launch @quotient(%tally, %n, %cm3) : !ints, index, index
  // CHECK: ( 333, 333, 0, 0, 0, 0, 0, 0 )
  func.call @show8(%tally) : (!ints) -> ()
  return
}

// CASE: largest_along_each_axis
func.func @largest_along_each_axis() {
  %c3 = arith.constant 3 : index
  %tally = func.call @zeros8() : () -> !ints
  offload.launch @two(%tally, %c3) : !ints, index
  // CHECK: ( 24, 8, 6, 0, 0, 0, 0, 0 )
  func.call @show8(%tally) : (!ints) -> ()
  return
}

// CASE: whole_blocks
func.func @whole_blocks() {
  %c0 = arith.constant 0 : index
  %c17 = arith.constant 17 : index
  %tally = func.call @zeros8() : () -> !ints
  %some = func.call @iota(%c17) : (index) -> !ints
  %none = func.call @iota(%c0) : (index) -> !ints
  offload.launch @whole(%tally, %some) : !ints, !ints
  offload.launch @whole(%tally, %none) : !ints, !ints
  // CHECK: ( 32, 0, 0, 0, 0, 0, 0, 0 )
  func.call @show8(%tally) : (!ints) -> ()
  return
}

// CASE: stated_size
func.func @stated_size() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %tally = func.call @zeros8() : () -> !ints
  offload.launch @quotient(%tally, %c3, %c1) threads(%c10) : !ints, index, index
  offload.launch @quotient(%tally, %c10, %c1) threads(%c1) partial : !ints, index, index
  // CHECK: ( 11, 4, 0, 0, 0, 0, 0, 0 )
  func.call @show8(%tally) : (!ints) -> ()
  return
}

// CASE: too_few_threads
offload.kernel private @asks(%n: index) {
  // ERROR: the launch has 3 threads along x, but the loop needs 10
  %inside = offload.cover(%n) "the loop"
  offload.return
}
func.func @too_few_threads() {
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  offload.launch @asks(%c10) threads(%c3) : index
  return
}

// CASE: extent_divides_by_zero
offload.kernel private @divides(%n: index, %d: index) {
  // ERROR: integer division by zero or overflow
  %extent = arith.divui %n, %d : index
  %inside = offload.cover(%extent) "the loop"
  offload.return
}
func.func @extent_divides_by_zero() {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  offload.launch @divides(%c10, %c0) : index, index
  return
}
