// Strategies that depend on the block's shape.
// RUN: %check %s

!by4 = !offload.region<?xi32, #offload.stride<4>>
offload.kernel @ids(%y: !by4) {
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %both = affine.apply affine_map<(t, b) -> (100 + 10 * b + t)>(%t, %b)
  %v = arith.index_cast %both : index to i32
  offload.view %mine = %y[] : !by4 as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: natural_block
func.func @natural_block() {
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @ids(%y) block(%c4) : !ints
  // CHECK: ( 100, 101, 102, 103, 110, 111, 112, 113 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: narrow_block_leaves_gaps
func.func @narrow_block_leaves_gaps() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @ids(%y) grid(%c2) block(%c3) : !ints
  // CHECK: ( 100, 101, 102, 3, 110, 111, 112, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: wide_block
func.func @wide_block() {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %y = func.call @iota8() : () -> !ints
  %five = func.call @opaque(%c5) : (index) -> index
  // ERROR: same element of region 'y' ... [one-owner]
  offload.launch @ids(%y) grid(%c2) block(%five) : !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: two_dimensions
!by2x3 = !offload.region<?x?xi32, #offload.stride<2, 3>>
offload.kernel @block_ids(%m: !by2x3) block(3, 2) {
  %x = gpu.block_id x
  %y = gpu.block_id y
  %both = affine.apply affine_map<(x, y) -> (10 * y + x)>(%x, %y)
  %v = arith.index_cast %both : index to i32
  offload.view %mine = %m[] : !by2x3 as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @two_dimensions() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @block_ids(%m) : !grid
  // CHECK: ( 0, 0, 0, 1, 1 )
  // CHECK: ( 0, 0, 0, 1, 1 )
  // CHECK: ( 10, 10, 10, 11, 11 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// The last block's first thread falls outside the region.
// CASE: affine_with_derived_size
!reversed = !offload.region<?xi32, #offload.affine<(tx, bx) -> (bx * 3 + 2 - tx)>>
offload.kernel @reverse(%y: !reversed) block(3) {
  %id = gpu.global_id x
  %v = arith.index_cast %id : index to i32
  offload.view %mine = %y[] : !reversed as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @affine_with_derived_size() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @reverse(%y) : !ints
  // CHECK: ( 2, 1, 0, 5, 4, 3, 8, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
