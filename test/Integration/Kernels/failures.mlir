// A kernel's failure names its line, and the program prints no result.
// RUN: %check %s

// CASE: halo_past_the_edge
offload.kernel @shift(%x: !ints, %y: !out) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %right = arith.addi %i, %c1 : index
    // ERROR: index 8 ... 'x' ... 8 [in-bounds]
    %v = memref.load %x[%right] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @halo_past_the_edge() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @shift(%x, %y) : !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: guarded_halo_is_no_error
offload.kernel @guarded(%x: !ints, %y: !out) {
  %c1 = arith.constant 1 : index
  %c7_i32 = arith.constant 7 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %inside = arith.cmpi slt, %old, %c7_i32 : i32
    scf.if %inside {
      %right = arith.addi %i, %c1 : index
      %v = memref.load %x[%right] : !ints
      memref.store %v, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @guarded_halo_is_no_error() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @guarded(%x, %y) : !ints, !ints
  // CHECK: ( 1, 2, 3, 4, 5, 6, 7, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// These checks share a branch, which still names the first that fails.
// CASE: first_of_several
offload.kernel @three(%a: !ints, %b: !ints, %c: !ints, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    %entry = memref.load %mine[] : memref<i32>
    %j = arith.index_cast %entry : i32 to index
    %u = memref.load %a[%j] : !ints
    %twice = arith.addi %j, %j : index
    // ERROR: index 14 ... 'b' ... 13 [in-bounds]
    %v = memref.load %b[%twice] : !ints
    %w = memref.load %c[%j] : !ints
    %uv = arith.addi %u, %v : i32
    %sum = arith.addi %uv, %w : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}
func.func @first_of_several() {
  %c7 = arith.constant 7 : index
  %c13 = arith.constant 13 : index
  %a = func.call @iota8() : () -> !ints
  %b = func.call @iota(%c13) : (index) -> !ints
  %c = func.call @iota(%c7) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @three(%a, %b, %c, %y) : !ints, !ints, !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The second check cannot join the first, which keeps its divisor from 0.
// CASE: check_guards_a_division
offload.kernel @divide(%x: !ints, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    %entry = memref.load %mine[] : memref<i32>
    %j = arith.index_cast %entry : i32 to index
    %c1 = arith.constant 1 : index
    %before = arith.subi %j, %c1 : index
    // ERROR: index -1 ... 'x' ... [in-bounds]
    %u = memref.load %x[%before] : !ints
    %rest = arith.remsi %c1, %j : index
    %v = memref.load %x[%rest] : !ints
    %sum = arith.addi %u, %v : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}
func.func @check_guards_a_division() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @divide(%x, %y) : !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: index_from_data
offload.kernel @gather(%x: !ints, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    %entry = memref.load %mine[] : memref<i32>
    %place = arith.index_cast %entry : i32 to index
    // ERROR: index -3 ... 'x' ... 8 [in-bounds]
    %v = memref.load %x[%place] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @index_from_data() {
  %c5 = arith.constant 5 : index
  %cm3_i32 = arith.constant -3 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  memref.store %cm3_i32, %y[%c5] : !ints
  offload.launch @gather(%x, %y) : !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: store_past_a_clipped_tile
!threes = !offload.region<?xi32, #offload.tile<3>>
offload.kernel @third(%y: !threes) {
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  offload.view %tile = %y[] : !threes as !ints {
    // ERROR: index 2 ... 2 [in-bounds]
    memref.store %c0_i32, %tile[%c2] : !ints
  }
  offload.return
}
func.func @store_past_a_clipped_tile() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @third(%y) : !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The index would be in bounds if it were cut to 32 bits.
// CASE: index_past_32_bits
!raw = !offload.region<?xi32, #offload.unsafe>
offload.kernel @far(%at: index, %y: !raw) {
  %c0_i32 = arith.constant 0 : i32
  offload.view %all = %y[] : !raw as !ints {
    // ERROR: index 4294967297 ... 8 [in-bounds]
    memref.store %c0_i32, %all[%at] : !ints
  }
  offload.return
}
func.func @index_past_32_bits() {
  %c1 = arith.constant 1 : index
  %c4294967297 = arith.constant 4294967297 : index
  %y = func.call @iota8() : () -> !ints
  %at = func.call @opaque(%c4294967297) : (index) -> index
  offload.launch @far(%at, %y) threads(%c1) : index, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// Nothing waits for the kernel before the program ends.
// CASE: assertion_surfaces_at_exit
offload.kernel @picky(%x: !ints) {
  %c5_i32 = arith.constant 5 : i32
  %id = gpu.global_id x
  %v = memref.load %x[%id] : !ints
  %fine = arith.cmpi slt, %v, %c5_i32 : i32
  // ERROR: too large for 100%s
  cf.assert %fine, "too large for 100%s"
  offload.return
}
func.func @assertion_surfaces_at_exit() {
  %c8 = arith.constant 8 : index
  %x = func.call @iota8() : () -> !ints
  offload.launch @picky(%x) threads(%c8) : !ints
  return
}
