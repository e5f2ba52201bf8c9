// The grid derived from an affine map reaches every owner, when that takes a division.
// RUN: %check %s

!spaced = !offload.region<?xi32, #offload.affine<(tx, bx) -> (tx + bx * 8)>>
offload.kernel @mark_spaced(%y: !spaced) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[] : !spaced as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" @spaced : memref<10xi32> = dense<0>

// CASE: blocks_with_gaps
func.func @blocks_with_gaps() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = memref.get_global @spaced : memref<10xi32>
  offload.launch @mark_spaced(%y) block(%c1) : memref<10xi32>
  %all = vector.load %y[%c0] : memref<10xi32>, vector<10xi32>
  // CHECK: ( 1, 0, 0, 0, 0, 0, 0, 0, 1, 0 )
  vector.print %all : vector<10xi32>
  return
}

!skewed = !offload.region<?x?xi32, #offload.affine<(tx, bx) -> (tx, tx * 8 + 7 + bx * 3)>>
offload.kernel @mark_skewed(%y: !skewed) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[] : !skewed as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" @skewed : memref<3x9xi32> = dense<0>

// CASE: one_owner_in_range
func.func @one_owner_in_range() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %rows = call @opaque(%c3) : (index) -> index
  %columns = call @opaque(%c9) : (index) -> index
  %all = memref.get_global @skewed : memref<3x9xi32>
  %y = memref.reinterpret_cast %all to offset: [0], sizes: [%rows, %columns], strides: [%columns, 1]
      : memref<3x9xi32> to !grid
  offload.launch @mark_skewed(%y) block(%c3) : !grid
  // CHECK: ( 0, 0, 0, 0, 0, 0, 0, 1, 0 )
  // CHECK: ( 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  // CHECK: ( 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  affine.for %i = 0 to 3 {
    %row = vector.load %y[%i, %c0] : !grid, vector<9xi32>
    vector.print %row : vector<9xi32>
  }
  return
}
