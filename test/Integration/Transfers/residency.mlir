// Explicit transfers. Cases on own-memory look at a stale copy, to see that nothing moved.
// RUN: %check %s

// CASE: phases
// STATS: launches=2 to_device_bytes=64 from_device_bytes=32
func.func @phases() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %x, %y : !ints, !ints
  offload.launch @add(%x, %x, %y) resident : !ints, !ints, !ints
  offload.sync
  offload.launch @bump(%y) : !ints
  offload.from %x, %y : !ints, !ints
  // CHECK: ( 100, 102, 104, 106, 108, 110, 112, 114 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: only_the_last_from_copies on=own-memory
func.func @only_the_last_from_copies() {
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  offload.to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.from %y : !ints
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  offload.from %y : !ints
  // CHECK: ( 100, 101, 102, 103, 104, 105, 106, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: to_has_read_the_host_on_return on=own-memory
func.func @to_has_read_the_host_on_return() {
  %c0 = arith.constant 0 : index
  %c50_i32 = arith.constant 50 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %x : !ints
  memref.store %c50_i32, %x[%c0] : !ints
  offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  offload.from %x : !ints
  // CHECK: ( 0, 2, 4, 6, 8, 10, 12, 14 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: uninit_and_discard
// STATS: to_device_bytes=32 from_device_bytes=32
func.func @uninit_and_discard() {
  %x = func.call @iota8() : () -> !ints
  %t = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %x : !ints
  offload.to uninit %t, %y : !ints, !ints
  offload.launch @add(%x, %x, %t) : !ints, !ints, !ints
  offload.launch @add(%x, %t, %y) : !ints, !ints, !ints
  offload.from discard %t : !ints
  offload.from %x, %y : !ints, !ints
  // CHECK: ( 0, 3, 6, 9, 12, 15, 18, 21 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: update_a_halo
// STATS: to_device_bytes=36 from_device_bytes=36
func.func @update_a_halo() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %y = func.call @iota8() : () -> !ints
  %first = func.call @slice(%y, %c0, %c1, %c1) : (!ints, index, index, index) -> !part
  %last = func.call @slice(%y, %c7, %c1, %c1) : (!ints, index, index, index) -> !part
  offload.to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.update from %last : !part
  %v = memref.load %y[%c7] : !ints
  memref.store %v, %y[%c0] : !ints
  offload.update to %first : !part
  offload.launch @bump(%y) : !ints
  offload.from %y : !ints
  // CHECK: ( 207, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: update_of_what_is_not_resident
func.func @update_of_what_is_not_resident() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%y) : !ints
  offload.update to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.update from %y : !ints
  // CHECK: ( 200, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: subviews_of_a_resident_buffer
// STATS: to_device_bytes=32
func.func @subviews_of_a_resident_buffer() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %low = func.call @slice(%y, %c0, %c4, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%y, %c4, %c4, %c1) : (!ints, index, index, index) -> !part
  offload.to %y : !ints
  offload.launch @bump_into(%low, %high) : !part, !part
  offload.launch @bump_into(%high, %low) : !part, !part
  offload.from %y : !ints
  // CHECK: ( 200, 201, 202, 203, 100, 101, 102, 103 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The host writes a gap while the elements around it are resident.
// CASE: gaps_are_not_moved
// STATS: to_device_bytes=24 from_device_bytes=12
func.func @gaps_are_not_moved() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c55_i32 = arith.constant 55 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %from = func.call @slice(%x, %c0, %c3, %c2) : (!ints, index, index, index) -> !part
  %to = func.call @slice(%y, %c1, %c3, %c3) : (!ints, index, index, index) -> !part
  offload.to %from, %to : !part, !part
  offload.launch @bump_into(%from, %to) : !part, !part
  memref.store %c55_i32, %y[%c2] : !ints
  offload.from %from, %to : !part, !part
  // CHECK: ( 0, 100, 55, 3, 102, 5, 6, 104 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: interleaved_subviews
func.func @interleaved_subviews() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %even = func.call @slice(%y, %c0, %c4, %c2) : (!ints, index, index, index) -> !part
  %odd = func.call @slice(%y, %c1, %c4, %c2) : (!ints, index, index, index) -> !part
  offload.launch @bump_into(%even, %odd) : !part, !part
  offload.launch @bump_into(%odd, %even) : !part, !part
  // CHECK: ( 200, 100, 202, 102, 204, 104, 206, 106 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: window_of_a_matrix
!window = memref<2x3xi32, strided<[?, 1], offset: ?>>
!owned = !offload.region<?x?xi32, strided<[?, 1], offset: ?>, #offload.linear>
offload.kernel @negate(%m: !owned) {
  %c0_i32 = arith.constant 0 : i32
  offload.view %mine = %m[] : !owned as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.subi %c0_i32, %old : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
// STATS: to_device_bytes=24 from_device_bytes=24
func.func @window_of_a_matrix() {
  %m = func.call @grid3x5() : () -> !grid
  %window = memref.subview %m[1, 1] [2, 3] [1, 1] : !grid to !window
  offload.launch @negate(%window) : !window
  // CHECK: ( 0, 1, 2, 3, 4 )
  // CHECK: ( 10, -11, -12, -13, 14 )
  // CHECK: ( 20, -21, -22, -23, 24 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: across_calls
func.func @enter(%y: !ints) {
  offload.to %y : !ints
  return
}
func.func @step(%y: !ints) {
  offload.launch @bump(%y) : !ints
  return
}
// STATS: to_device_bytes=32 from_device_bytes=32
func.func @across_calls() {
  %y = func.call @iota8() : () -> !ints
  func.call @enter(%y) : (!ints) -> ()
  func.call @step(%y) : (!ints) -> ()
  func.call @step(%y) : (!ints) -> ()
  offload.from %y : !ints
  // CHECK: ( 200, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// Large enough for a GPU's staging buffers, and not a multiple of them.
// CASE: large
func.func @large() {
  %c9000001 = arith.constant 9000001 : index
  %y = func.call @iota(%c9000001) : (index) -> !ints
  offload.launch @bump(%y) : !ints
  // 9000001 * 9000000 / 2 + 100 * 9000001
  // CHECK: 40500904500100
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: from_without_to
func.func @from_without_to() {
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  offload.from %y : !ints
  // ERROR: this 'from' has no 'to' [residency]
  offload.from %y : !ints
  return
}

// CASE: false_promise_of_residency
func.func @false_promise_of_residency() {
  %y = func.call @iota8() : () -> !ints
  // ERROR: is not resident ... [residency]
  offload.launch @bump(%y) resident : !ints
  return
}

// CASE: partial_overlap
func.func @partial_overlap() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %y = func.call @iota8() : () -> !ints
  %low = func.call @slice(%y, %c0, %c5, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%y, %c3, %c5, %c1) : (!ints, index, index, index) -> !part
  offload.to %low : !part
  // ERROR: partly overlaps a buffer that is resident ... [residency]
  offload.to %high : !part
  offload.from %high, %low : !part, !part
  return
}

// 128 TiB that is never touched, so the host need not have it.
// CASE: out_of_device_memory on=own-memory
func.func @out_of_device_memory() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c35184372088832 = arith.constant 35184372088832 : index
  %x = func.call @iota8() : () -> !ints
  %huge = func.call @slice(%x, %c0, %c35184372088832, %c1) : (!ints, index, index, index) -> !part
  // ERROR: out of memory ... 140737488355328 bytes
  offload.to uninit %huge : !part
  offload.from discard %huge : !part
  return
}
