// The boundary rules, also at offsets larger than the input.
// RUN: %check %s

offload.kernel @shift(%x: !ints, %by: index, %clamped: !out, %wrapped: !out, %padded: !out) {
  %cm1_i32 = arith.constant -1 : i32
  offload.view %a = %clamped[%i] : !out as memref<i32>, %b = %wrapped[] : !out as memref<i32>,
               %c = %padded[] : !out as memref<i32> {
    %0 = offload.neighbor %x[%i] offset [%by] clamp : !ints
    %1 = offload.neighbor %x[%i] offset [%by] wrap : !ints
    %2 = offload.neighbor %x[%i] offset [%by] constant(%cm1_i32) : !ints
    memref.store %0, %a[] : memref<i32>
    memref.store %1, %b[] : memref<i32>
    memref.store %2, %c[] : memref<i32>
  }
  offload.return
}

func.func private @show_shifted(%by: index) {
  %x = func.call @iota8() : () -> !ints
  %a = func.call @iota8() : () -> !ints
  %b = func.call @iota8() : () -> !ints
  %c = func.call @iota8() : () -> !ints
  offload.launch @shift(%x, %by, %a, %b, %c) : !ints, index, !ints, !ints, !ints
  func.call @show8(%a) : (!ints) -> ()
  func.call @show8(%b) : (!ints) -> ()
  func.call @show8(%c) : (!ints) -> ()
  return
}

// CASE: forwards
func.func @forwards() {
  %c2 = arith.constant 2 : index
  // CHECK: ( 2, 3, 4, 5, 6, 7, 7, 7 )
  // CHECK: ( 2, 3, 4, 5, 6, 7, 0, 1 )
  // CHECK: ( 2, 3, 4, 5, 6, 7, -1, -1 )
  func.call @show_shifted(%c2) : (index) -> ()
  return
}

// CASE: far_backwards
func.func @far_backwards() {
  %cm19 = arith.constant -19 : index
  // CHECK: ( 0, 0, 0, 0, 0, 0, 0, 0 )
  // CHECK: ( 5, 6, 7, 0, 1, 2, 3, 4 )
  // CHECK: ( -1, -1, -1, -1, -1, -1, -1, -1 )
  func.call @show_shifted(%cm19) : (index) -> ()
  return
}

// CASE: past_32_bits
func.func @past_32_bits() {
  %c4294967297 = arith.constant 4294967297 : index
  // CHECK: ( 7, 7, 7, 7, 7, 7, 7, 7 )
  // CHECK: ( 1, 2, 3, 4, 5, 6, 7, 0 )
  // CHECK: ( -1, -1, -1, -1, -1, -1, -1, -1 )
  func.call @show_shifted(%c4294967297) : (index) -> ()
  return
}

// CASE: diagonal
!plane = !offload.region<?x?xi32, #offload.linear>
offload.kernel @diagonal_shift(%x: !grid, %y: !plane) {
  offload.view %mine = %y[%i, %j] : !plane as memref<i32> {
    %v = offload.neighbor %x[%i, %j] offset [-1, 2] wrap : !grid
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @diagonal() {
  %x = func.call @grid3x5() : () -> !grid
  %y = func.call @grid3x5() : () -> !grid
  offload.launch @diagonal_shift(%x, %y) : !grid, !grid
  // CHECK: ( 22, 23, 24, 20, 21 )
  // CHECK: ( 2, 3, 4, 0, 1 )
  // CHECK: ( 12, 13, 14, 10, 11 )
  func.call @show3x5(%y) : (!grid) -> ()
  return
}

// CASE: nothing_to_clamp_to
offload.kernel @clamp(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    // ERROR: [in-bounds]
    %v = offload.neighbor %x[%i] offset [1] clamp : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @nothing_to_clamp_to() {
  %c0 = arith.constant 0 : index
  %x = func.call @iota(%c0) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @clamp(%x, %y) : !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
