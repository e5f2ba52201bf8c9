// Inputs may overlap each other. A region may overlap nothing, itself included.
// RUN: %check %s

// CASE: overlapping_inputs_in_any_order
offload.kernel @subtract(%z: !out, %x: !part, %k: i32, %y: !part) {
  offload.view %mine = %z[%i] : !out as memref<i32> {
    %a = memref.load %x[%i] : !part
    %b = memref.load %y[%i] : !part
    %scaled = arith.muli %a, %k : i32
    %v = arith.subi %scaled, %b : i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @overlapping_inputs_in_any_order() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %c10_i32 = arith.constant 10 : i32
  %x = func.call @iota(%c12) : (index) -> !ints
  %z = func.call @iota8() : () -> !ints
  %low = func.call @slice(%x, %c0, %c8, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%x, %c3, %c8, %c1) : (!ints, index, index, index) -> !part
  offload.launch @subtract(%z, %low, %c10_i32, %high) : !ints, !part, i32, !part
  // CHECK: ( -3, 6, 15, 24, 33, 42, 51, 60 )
  func.call @show8(%z) : (!ints) -> ()
  offload.launch @subtract(%z, %high, %c10_i32, %low) : !ints, !part, i32, !part
  // CHECK: ( 30, 39, 48, 57, 66, 75, 84, 93 )
  func.call @show8(%z) : (!ints) -> ()
  return
}

// A copy back into read-only memory would crash.
// CASE: constant_global
memref.global "private" constant @primes : memref<8xi32> = dense<[2, 3, 5, 7, 11, 13, 17, 19]>
func.func @constant_global() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %primes = memref.get_global @primes : memref<8xi32>
  %y = func.call @iota8() : () -> !ints
  offload.launch @add(%primes, %primes, %y) : memref<8xi32>, memref<8xi32>, !ints
  // CHECK: ( 4, 6, 10, 14, 22, 26, 34, 38 )
  func.call @show8(%y) : (!ints) -> ()
  %unknown = memref.cast %primes : memref<8xi32> to !ints
  %part = func.call @slice(%unknown, %c0, %c8, %c1) : (!ints, index, index, index) -> !part
  offload.to %part : !part
  offload.launch @add(%primes, %primes, %y) : memref<8xi32>, memref<8xi32>, !ints
  offload.from %part : !part
  // CHECK: 154
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: input_with_zero_stride
func.func @input_with_zero_stride() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %y = func.call @iota8() : () -> !ints
  %same = func.call @slice(%y, %c7, %c4, %c0) : (!ints, index, index, index) -> !part
  %low = func.call @slice(%y, %c0, %c4, %c1) : (!ints, index, index, index) -> !part
  offload.launch @bump_into(%same, %low) : !part, !part
  // CHECK: ( 107, 107, 107, 107, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: region_with_zero_stride
func.func @region_with_zero_stride() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %y = func.call @iota8() : () -> !ints
  %same = func.call @slice(%y, %c7, %c4, %c0) : (!ints, index, index, index) -> !part
  %low = func.call @slice(%y, %c0, %c4, %c1) : (!ints, index, index, index) -> !part
  // ERROR: 'y' ... [one-owner]
  offload.launch @bump_into(%low, %same) : !part, !part
  return
}

// CASE: negative_stride
func.func @negative_stride() {
  %cm1 = arith.constant -1 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %y = func.call @iota8() : () -> !ints
  %backwards = func.call @slice(%y, %c7, %c4, %cm1) : (!ints, index, index, index) -> !part
  %low = func.call @slice(%y, %c0, %c4, %c1) : (!ints, index, index, index) -> !part
  offload.launch @bump_into(%backwards, %low) : !part, !part
  // CHECK: ( 107, 106, 105, 104, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  offload.launch @bump_into(%low, %backwards) : !part, !part
  // CHECK: ( 107, 106, 105, 104, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: region_overlaps_input
func.func @region_overlaps_input() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  %even = func.call @slice(%y, %c0, %c3, %c2) : (!ints, index, index, index) -> !part
  %thirds = func.call @slice(%y, %c1, %c3, %c3) : (!ints, index, index, index) -> !part
  // ERROR: region 'y' shares elements with input 'x' [no-alias]
  offload.launch @bump_into(%even, %thirds) : !part, !part
  return
}

// CASE: region_is_input
func.func @region_is_input() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %y = func.call @iota8() : () -> !ints
  %a = func.call @slice(%y, %c0, %c8, %c1) : (!ints, index, index, index) -> !part
  // Even after inlining, only the launch can tell that the two are the same.
  %zero = func.call @opaque(%c0) : (index) -> index
  %b = func.call @slice(%y, %zero, %c8, %c1) : (!ints, index, index, index) -> !part
  offload.to %y : !ints
  // ERROR: region 'y' shares elements with input 'x' [no-alias]
  offload.launch @bump_into(%a, %b) : !part, !part
  offload.from %y : !ints
  return
}
