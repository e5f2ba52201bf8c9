// A shuffle stays among 32 threads. One whose source is missing gives the thread's own value.
// RUN: %check %s

// Gives the value if it is valid, and otherwise its negative.
func.func private @signed(%v: i32, %valid: i1) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %negative = arith.subi %c0_i32, %v : i32
  %both = arith.select %valid, %v, %negative : i32
  return %both : i32
}

func.func private @thread() -> i32 {
  %t = gpu.thread_id x
  %v = arith.index_cast %t : index to i32
  return %v : i32
}

func.func private @put(%v: i32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  return
}

// Shows the eight elements around `at`.
func.func private @show_around(%y: !ints, %at: index) {
  %all = affine.vector_load %y[symbol(%at) - 4] : !ints, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

offload.kernel @down(%offset: i32, %width: i32, %y: !out) {
  %v = func.call @thread() : () -> i32
  %other, %valid = gpu.shuffle down %v, %offset, %width : i32
  %both = func.call @signed(%other, %valid) : (i32, i1) -> i32
  func.call @put(%both, %y) : (i32, !out) -> ()
  offload.return
}

// CASE: narrow
offload.kernel @half(%y: !out) block(32) {
  %c1_i32 = arith.constant 1 : i32
  %c16_i32 = arith.constant 16 : i32
  %v = func.call @thread() : () -> i32
  %other, %valid = gpu.shuffle xor %v, %c1_i32, %c16_i32 : i32
  %both = func.call @signed(%other, %valid) : (i32, i1) -> i32
  func.call @put(%both, %y) : (i32, !out) -> ()
  offload.return
}
func.func @narrow() {
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %y = call @iota(%c32) : (index) -> !ints
  offload.launch @half(%y) : !ints
  // CHECK: ( 13, 12, 15, 14, -16, -17, -18, -19 )
  call @show_around(%y, %c16) : (!ints, index) -> ()
  return
}

// CASE: width_at_run_time
func.func @width_at_run_time() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c36 = arith.constant 36 : index
  %c64 = arith.constant 64 : index
  %c2_i32 = arith.constant 2 : i32
  %c5_i32 = arith.constant 5 : i32
  %y = call @iota(%c64) : (index) -> !ints
  offload.launch @down(%c2_i32, %c5_i32, %y) grid(%c1) block(%c64) : i32, i32, !ints
  // CHECK: ( 2, 3, 4, -3, -4, -5, -6, -7 )
  call @show_around(%y, %c4) : (!ints, index) -> ()
  // CHECK: ( 34, 35, 36, -35, -36, -37, -38, -39 )
  call @show_around(%y, %c36) : (!ints, index) -> ()
  return
}

// CASE: block_ends_within_32
func.func @block_ends_within_32() {
  %c1 = arith.constant 1 : index
  %c33 = arith.constant 33 : index
  %c37 = arith.constant 37 : index
  %c2_i32 = arith.constant 2 : i32
  %c32_i32 = arith.constant 32 : i32
  %y = call @iota(%c37) : (index) -> !ints
  offload.launch @down(%c2_i32, %c32_i32, %y) grid(%c1) block(%c37) : i32, i32, !ints
  // CHECK: ( 31, -30, -31, 34, 35, 36, -35, -36 )
  call @show_around(%y, %c33) : (!ints, index) -> ()
  return
}

// Hardware with 64 lanes must not show them.
// CASE: block_of_64
offload.kernel @modes(%a: !out, %b: !out, %c: !out, %d: !out) block(64) {
  %c2_i32 = arith.constant 2 : i32
  %c32_i32 = arith.constant 32 : i32
  %v = func.call @thread() : () -> i32
  %up:2 = gpu.shuffle up %v, %c2_i32, %c32_i32 : i32
  %down:2 = gpu.shuffle down %v, %c2_i32, %c32_i32 : i32
  %idx:2 = gpu.shuffle idx %v, %c2_i32, %c32_i32 : i32
  %xor:2 = gpu.shuffle xor %v, %c32_i32, %c32_i32 : i32
  %0 = func.call @signed(%up#0, %up#1) : (i32, i1) -> i32
  %1 = func.call @signed(%down#0, %down#1) : (i32, i1) -> i32
  %2 = func.call @signed(%idx#0, %idx#1) : (i32, i1) -> i32
  %3 = func.call @signed(%xor#0, %xor#1) : (i32, i1) -> i32
  func.call @put(%0, %a) : (i32, !out) -> ()
  func.call @put(%1, %b) : (i32, !out) -> ()
  func.call @put(%2, %c) : (i32, !out) -> ()
  func.call @put(%3, %d) : (i32, !out) -> ()
  offload.return
}
func.func @block_of_64() {
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %a = call @iota(%c64) : (index) -> !ints
  %b = call @iota(%c64) : (index) -> !ints
  %c = call @iota(%c64) : (index) -> !ints
  %d = call @iota(%c64) : (index) -> !ints
  offload.launch @modes(%a, %b, %c, %d) : !ints, !ints, !ints, !ints
  // CHECK: ( 26, 27, 28, 29, -32, -33, 32, 33 )
  call @show_around(%a, %c32) : (!ints, index) -> ()
  // CHECK: ( 30, 31, -30, -31, 34, 35, 36, 37 )
  call @show_around(%b, %c32) : (!ints, index) -> ()
  // CHECK: ( 2, 2, 2, 2, 34, 34, 34, 34 )
  call @show_around(%c, %c32) : (!ints, index) -> ()
  // CHECK: ( -28, -29, -30, -31, -32, -33, -34, -35 )
  call @show_around(%d, %c32) : (!ints, index) -> ()
  return
}

// Each part of a value of 96 bits comes from the same thread.
// CASE: wide_value
offload.kernel @wide(%y: !out) block(7) {
  %c1_i32 = arith.constant 1 : i32
  %c32_i32 = arith.constant 32 : i32
  %scales = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %t = func.call @thread() : () -> i32
  %same = vector.broadcast %t : i32 to vector<3xi32>
  %v = arith.muli %same, %scales : vector<3xi32>
  %other, %valid = gpu.shuffle xor %v, %c1_i32, %c32_i32 : vector<3xi32>
  %sum = vector.reduction <add>, %other : vector<3xi32> into i32
  %both = func.call @signed(%sum, %valid) : (i32, i1) -> i32
  func.call @put(%both, %y) : (i32, !out) -> ()
  offload.return
}
func.func @wide_value() {
  %y = call @iota8() : () -> !ints
  offload.launch @wide(%y) : !ints
  // CHECK: ( 111, 0, 333, 222, 555, 444, -666, 111 )
  call @show8(%y) : (!ints) -> ()
  return
}
