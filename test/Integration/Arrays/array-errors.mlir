// What an array op can find wrong only as it runs is an error at the op.
// RUN: %check %s

memref.global "private" constant @cuts : memref<3x3xi32> =
    dense<[[0, 3, 9], [0, 5, 3], [-1, 3, 8]]>

func.func private @get_cuts(%which: index) -> !part {
  %all = memref.get_global @cuts : memref<3x3xi32>
  %row = memref.subview %all[%which, 0] [1, 3] [1, 1]
      : memref<3x3xi32> to memref<3xi32, strided<[1], offset: ?>>
  %cuts = memref.cast %row : memref<3xi32, strided<[1], offset: ?>> to !part
  return %cuts : !part
}

// CASE: offset_past_the_end
func.func @offset_past_the_end() {
  %c0 = arith.constant 0 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %cuts = func.call @get_cuts(%c0) : (index) -> !part
  // ERROR: segment offset 2 is 9, but there are 8 elements [in-bounds]
  offload.scan [#offload.reduce<addi>] ins(%x : !ints) outs(%y : !ints) segments(%cuts : !part)
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: falling_offsets
func.func @falling_offsets() {
  %c1 = arith.constant 1 : index
  %x = func.call @iota8() : () -> !ints
  %cuts = func.call @get_cuts(%c1) : (index) -> !part
  // ERROR: segment offset 2 is 3, which is less than the 5 before it [in-bounds]
  offload.sort ins(%x : !ints) outs(%x : !ints) segments(%cuts : !part)
  func.call @show8(%x) : (!ints) -> ()
  return
}

// CASE: negative_key
func.func @negative_key() {
  %c2 = arith.constant 2 : index
  %counts = func.call @iota8() : () -> !ints
  %keys = func.call @get_cuts(%c2) : (index) -> !part
  %two = memref.subview %keys[0] [%c2] [1] : !part to !part
  // ERROR: index -1 is out of bounds for 'bins', which has size 8 [in-bounds]
  offload.bincount keys(%two : !part) outs(%counts : !ints)
  func.call @show8(%counts) : (!ints) -> ()
  return
}

// CASE: no_room
func.func @no_room() {
  %c10 = arith.constant 10 : index
  %x = func.call @iota(%c10) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  %count = memref.alloca() : memref<index>
  // ERROR: the mask selects 9 elements, but an output has room for 8 [in-bounds]
  offload.compact mask(%x : !ints) count(%count : memref<index>) positions(%y : !ints)
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: other_sizes
func.func @other_sizes() {
  %c9 = arith.constant 9 : index
  %x = func.call @iota8() : () -> !ints
  %y = memref.alloc(%c9) : memref<?xi8>
  // ERROR: one buffer has 8 elements, but another has 9 [in-bounds]
  offload.search_sorted sorted(%x : !ints) ins(%x : !ints) outs(%y : memref<?xi8>)
  return
}

// CASE: narrow_results
func.func @narrow_results() {
  %c128 = arith.constant 128 : index
  %x = func.call @iota(%c128) : (index) -> !ints
  %y = memref.alloc(%c128) : memref<?xi8>
  // ERROR: a result may be 128, which does not fit in i8 [in-bounds]
  offload.search_sorted sorted(%x : !ints) ins(%x : !ints) outs(%y : memref<?xi8>)
  return
}

// CASE: scan_over_shifted_input
func.func @scan_over_shifted_input() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %x = func.call @iota8() : () -> !ints
  %in = func.call @slice(%x, %c0, %c7, %c1) : (!ints, index, index, index) -> !part
  %out = func.call @slice(%x, %c1, %c7, %c1) : (!ints, index, index, index) -> !part
  // ERROR: region 'out' shares elements with input 'in' [no-alias]
  offload.scan [#offload.reduce<addi>] ins(%in : !part) outs(%out : !part)
  return
}
