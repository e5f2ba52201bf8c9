// Tiles, clipped at the edges. Each kernel fills its tile with one value.
// RUN: %check %s

!tile = memref<?x?xi32, strided<[?, 1]>>
func.func private @fill(%tile: !tile, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %origin = affine.apply affine_map<(i, j) -> (100 + 10 * i + j)>(%i, %j)
  %v = arith.index_cast %origin : index to i32
  %rows = memref.dim %tile, %c0 : !tile
  %columns = memref.dim %tile, %c1 : !tile
  affine.for %r = 0 to %rows {
    affine.for %c = 0 to %columns {
      memref.store %v, %tile[%r, %c] : !tile
    }
  }
  return
}

// CASE: clipped
!dense = !offload.region<?x?xi32, #offload.tile<2x3>>
offload.kernel @dense(%m: !dense) {
  offload.view %tile = %m[%i, %j] : !dense as !tile {
    func.call @fill(%tile, %i, %j) : (!tile, index, index) -> ()
  }
  offload.return
}
func.func @clipped() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @dense(%m) : !grid
  // CHECK: ( 100, 100, 100, 103, 103 )
  // CHECK: ( 100, 100, 100, 103, 103 )
  // CHECK: ( 120, 120, 120, 123, 123 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: pitch_keeps_gaps
!sparse = !offload.region<?x?xi32, #offload.tile<1x2, pitch = 2x4>>
offload.kernel @sparse(%m: !sparse) {
  offload.view %tile = %m[%i, %j] : !sparse as !tile {
    func.call @fill(%tile, %i, %j) : (!tile, index, index) -> ()
  }
  offload.return
}
func.func @pitch_keeps_gaps() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @sparse(%m) : !grid
  // CHECK: ( 100, 100, 2, 3, 104 )
  // CHECK: ( 10, 11, 12, 13, 14 )
  // CHECK: ( 120, 120, 22, 23, 124 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: whole_columns
!columns = !offload.region<?x?xi32, #offload.tile<*x2>>
offload.kernel @columns(%m: !columns) {
  offload.view %tile = %m[%i, %j] : !columns as !tile {
    func.call @fill(%tile, %i, %j) : (!tile, index, index) -> ()
  }
  offload.return
}
func.func @whole_columns() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @columns(%m) : !grid
  // CHECK: ( 100, 100, 102, 102, 104 )
  // CHECK: ( 100, 100, 102, 102, 104 )
  // CHECK: ( 100, 100, 102, 102, 104 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: static_view
!fours = !offload.region<?xi32, #offload.tile<4>>
offload.kernel @flip(%y: !fours) {
  %c0 = arith.constant 0 : index
  offload.view %tile = %y[] : !fours as memref<4xi32> {
    %v = vector.load %tile[%c0] : memref<4xi32>, vector<4xi32>
    %flipped = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
    vector.store %flipped, %tile[%c0] : memref<4xi32>, vector<4xi32>
  }
  offload.return
}
func.func @static_view() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @flip(%y) : !ints
  // CHECK: ( 3, 2, 1, 0, 7, 6, 5, 4 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: static_view_clipped
func.func @static_view_clipped() {
  %c9 = arith.constant 9 : index
  %y = func.call @iota(%c9) : (index) -> !ints
  // ERROR: region 'y' has size 9 ... [in-bounds]
  offload.launch @flip(%y) : !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
