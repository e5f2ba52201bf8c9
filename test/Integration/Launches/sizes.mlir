// threads, grid, block and partial; launches of nothing; launches over the limits.
// RUN: %check %s

// CASE: more_threads_than_elements
func.func @more_threads_than_elements() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1000 = arith.constant 1000 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%y) threads(%c1000) : !ints
  offload.launch @bump(%y) grid(%c3) block(%c3) : !ints
  offload.launch @bump(%y) grid(%c1) : !ints
  // CHECK: ( 300, 301, 302, 303, 304, 305, 306, 307 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: partial
func.func @partial() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%y) threads(%c3) partial : !ints
  offload.launch @bump(%y) grid(%c3) block(%c2) partial : !ints
  // CHECK: ( 200, 201, 202, 103, 104, 105, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: partial_overwrite_keeps_the_rest
func.func @partial_overwrite_keeps_the_rest() {
  %c3 = arith.constant 3 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @add(%x, %x, %y) threads(%c3) partial : !ints, !ints, !ints
  // CHECK: ( 0, 2, 4, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: nothing_to_do
// STATS: launches=0
func.func @nothing_to_do() {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %empty = func.call @iota(%c0) : (index) -> !ints
  %none = func.call @iota(%c0) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  %zero = func.call @opaque(%c0) : (index) -> index
  offload.to %empty : !ints
  offload.launch @bump(%empty) : !ints
  offload.from %empty : !ints
  offload.launch @add(%y, %empty, %none) : !ints, !ints, !ints
  offload.launch @add(%y, %y, %empty) : !ints, !ints, !ints
  offload.launch @bump(%y) threads(%zero) partial : !ints
  offload.launch @bump(%y) grid(%zero) block(%c32) partial : !ints
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: uncovered
func.func @uncovered() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  // ERROR: has 6 threads along x, but region 'y' needs 8
  offload.launch @bump(%y) grid(%c2) block(%c3) : !ints
  return
}

// CASE: rank1_region_under_2d_launch
func.func @rank1_region_under_2d_launch() {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %y = func.call @iota8() : () -> !ints
  %two = func.call @opaque(%c2) : (index) -> index
  // ERROR: same element of region 'y' ... [one-owner]
  offload.launch @bump(%y) threads(%c8, %two) : !ints
  return
}

// CASE: block_over_limit
func.func @block_over_limit() {
  %c1 = arith.constant 1 : index
  %c1025 = arith.constant 1025 : index
  %y = func.call @iota8() : () -> !ints
  %n = func.call @opaque(%c1025) : (index) -> index
  // ERROR: a block of (1025, 1, 1) threads is over the device's limit
  offload.launch @bump(%y) grid(%c1) block(%n) : !ints
  return
}

// CASE: grid_over_limit
func.func @grid_over_limit() {
  %c1 = arith.constant 1 : index
  %c2147483648 = arith.constant 2147483648 : index
  %y = func.call @iota8() : () -> !ints
  %n = func.call @opaque(%c2147483648) : (index) -> index
  // ERROR: a grid of (2147483648, 1, 1) blocks is over the device's limit
  offload.launch @bump(%y) grid(%n) block(%c1) : !ints
  return
}

// CASE: negative_extent
func.func @negative_extent() {
  %cm1 = arith.constant -1 : index
  %y = func.call @iota8() : () -> !ints
  %n = func.call @opaque(%cm1) : (index) -> index
  // ERROR: cannot have an extent of -1
  offload.launch @bump(%y) threads(%n) partial : !ints
  return
}

// If ids wrapped at 32 bits, a second thread would own each element.
// CASE: grid_product_overflows_32_bits on=gpu
func.func @grid_product_overflows_32_bits() {
  %c1024 = arith.constant 1024 : index
  %c4194305 = arith.constant 4194305 : index
  %y = func.call @iota8() : () -> !ints
  %n = func.call @opaque(%c4194305) : (index) -> index
  offload.launch @bump(%y) grid(%n) block(%c1024) : !ints
  // CHECK: ( 100, 101, 102, 103, 104, 105, 106, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
