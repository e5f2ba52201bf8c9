// The bytes that move when the compiler places the transfers.
// RUN: %check %s

// CASE: overwritten_output_is_not_copied_in
// STATS: to_device_bytes=32 from_device_bytes=32
func.func @overwritten_output_is_not_copied_in() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  // CHECK: ( 0, 2, 4, 6, 8, 10, 12, 14 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: temporary_never_moves
// STATS: to_device_bytes=32 from_device_bytes=32
func.func @temporary_never_moves() {
  %c8 = arith.constant 8 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %t = memref.alloc(%c8) : !ints
  offload.launch @add(%x, %x, %t) : !ints, !ints, !ints
  offload.launch @add(%x, %t, %y) : !ints, !ints, !ints
  memref.dealloc %t : !ints
  // CHECK: ( 0, 3, 6, 9, 12, 15, 18, 21 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: swapped_buffers
// STATS: launches=10 to_device_bytes=32 from_device_bytes=32
func.func @swapped_buffers() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %x = func.call @iota8() : () -> !ints
  %y = memref.alloc(%c8) : !ints
  %steps = func.call @opaque(%c10) : (index) -> index
  %last:2 = scf.for %i = %c0 to %steps step %c1
      iter_args(%old = %x, %new = %y) -> (!ints, !ints) {
    offload.launch @add(%old, %old, %new) : !ints, !ints, !ints
    scf.yield %new, %old : !ints, !ints
  }
  %result = vector.load %last#0[%c0] : !ints, vector<8xi32>
  // CHECK: ( 0, 1024, 2048, 3072, 4096, 5120, 6144, 7168 )
  vector.print %result : vector<8xi32>
  memref.dealloc %x : !ints
  memref.dealloc %y : !ints
  return
}

// CASE: across_calls
func.func private @step(%y: !ints) {
  offload.launch @bump(%y) : !ints
  return
}
// STATS: launches=10 to_device_bytes=32 from_device_bytes=32
func.func @across_calls() {
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 10 {
    func.call @step(%y) : (!ints) -> ()
  }
  // CHECK: 8028
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: one_element_is_read
// STATS: to_device_bytes=4000 from_device_bytes=12
func.func @one_element_is_read() {
  %c500 = arith.constant 500 : index
  %c1000 = arith.constant 1000 : index
  %y = func.call @iota(%c1000) : (index) -> !ints
  affine.for %i = 0 to 3 {
    offload.launch @bump(%y) : !ints
    %v = memref.load %y[%c500] : !ints
    // CHECK: 600
    // CHECK: 700
    // CHECK: 800
    vector.print %v : i32
  }
  memref.dealloc %y : !ints
  return
}

// CASE: one_element_is_written
// STATS: to_device_bytes=4012 from_device_bytes=4000
func.func @one_element_is_written() {
  %c0 = arith.constant 0 : index
  %c1000 = arith.constant 1000 : index
  %c0_i32 = arith.constant 0 : i32
  %y = func.call @iota(%c1000) : (index) -> !ints
  offload.launch @bump(%y) : !ints
  affine.for %i = 0 to 3 {
    memref.store %c0_i32, %y[%c0] : !ints
    offload.launch @bump(%y) : !ints
  }
  // 499500 + 400 * 1000 - 300
  // CHECK: 899200
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// The host reaches the buffer by a name that the compiler cannot connect with it.
// CASE: host_uses_an_alias
func.func @touch(%y: !ints, %alias: !part) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.launch @bump(%y) : !ints
  %v = memref.load %alias[%c0] : !part
  memref.store %v, %alias[%c1] : !part
  offload.launch @bump(%y) : !ints
  return
}
func.func @host_uses_an_alias() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %alias = func.call @slice(%y, %c2, %c2, %c4) : (!ints, index, index, index) -> !part
  func.call @touch(%y, %alias) : (!ints, !part) -> ()
  // CHECK: ( 200, 201, 202, 203, 204, 205, 202, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: host_copies
func.func @host_copies() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%x) : !ints
  offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  memref.copy %x, %y : !ints to !ints
  offload.launch @bump(%y) : !ints
  // CHECK: ( 200, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: whole_after_its_parts
func.func @whole_after_its_parts() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %low = func.call @slice(%y, %c0, %c3, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%y, %c4, %c3, %c1) : (!ints, index, index, index) -> !part
  %middle = func.call @slice(%y, %c1, %c3, %c1) : (!ints, index, index, index) -> !part
  offload.launch @bump_into(%low, %high) : !part, !part
  offload.launch @bump_into(%high, %middle) : !part, !part
  offload.launch @bump(%y) : !ints
  // CHECK: ( 100, 300, 301, 302, 200, 201, 202, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: explicit_to_after_a_launch
func.func @explicit_to_after_a_launch() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%y) : !ints
  offload.to %y : !ints
  // CHECK: ( 100, 101, 102, 103, 104, 105, 106, 107 )
  func.call @show8(%y) : (!ints) -> ()
  offload.launch @bump(%y) : !ints
  offload.from %y : !ints
  // CHECK: ( 200, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
