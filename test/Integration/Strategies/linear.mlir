// A thread owns the element at its global id, in zero to three dimensions.
// RUN: %check %s

// CASE: rank0
!one = !offload.region<i32, #offload.linear>
offload.kernel @answer(%y: !one) {
  %c42_i32 = arith.constant 42 : i32
  offload.view %mine = %y[] : !one as memref<i32> {
    memref.store %c42_i32, %mine[] : memref<i32>
  }
  offload.return
}
func.func @rank0() {
  %y = memref.alloca() : memref<i32>
  offload.launch @answer(%y) : memref<i32>
  %v = memref.load %y[] : memref<i32>
  // CHECK: 42
  vector.print %v : i32
  return
}

// The size is a multiple of no block or vector width.
// CASE: rank1_with_tail
func.func @rank1_with_tail() {
  %c100003 = arith.constant 100003 : index
  %y = func.call @iota(%c100003) : (index) -> !ints
  offload.launch @bump(%y) : !ints
  // 100003 * 100002 / 2 + 100 * 100003
  // CHECK: 5010250303
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: rank2
!plane = !offload.region<?x?xi32, #offload.linear>
offload.kernel @add_ids(%m: !plane) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  offload.view %mine = %m[] : !plane as memref<i32> {
    %ids = affine.apply affine_map<(x, y) -> (1000 * y + 100 * x)>(%x, %y)
    %term = arith.index_cast %ids : index to i32
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %term : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @rank2() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @add_ids(%m) : !grid
  // CHECK: ( 0, 101, 202, 303, 404 )
  // CHECK: ( 1010, 1111, 1212, 1313, 1414 )
  // CHECK: ( 2020, 2121, 2222, 2323, 2424 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: rank3
!cube = !offload.region<?x?x?xi32, #offload.linear>
offload.kernel @digits(%m: !cube) {
  offload.view %mine = %m[%i, %j, %k] : !cube as memref<i32> {
    %all = affine.apply affine_map<(i, j, k) -> (100 * i + 10 * j + k)>(%i, %j, %k)
    %v = arith.index_cast %all : index to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @rank3() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<2x2x3xi32>
  offload.launch @digits(%m) : memref<2x2x3xi32>
  %flat = memref.collapse_shape %m [[0, 1, 2]] : memref<2x2x3xi32> into memref<12xi32>
  %v = vector.load %flat[%c0] : memref<12xi32>, vector<12xi32>
  // CHECK: ( 0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112 )
  vector.print %v : vector<12xi32>
  return
}

// More rows than a GPU has blocks along y.
// CASE: tall
func.func @tall() {
  %c1199999 = arith.constant 1199999 : index
  %c1200000 = arith.constant 1200000 : index
  %x = func.call @iota(%c1200000) : (index) -> !ints
  %m = memref.expand_shape %x [[0, 1]] output_shape [%c1200000, 1] : !ints into memref<?x1xi32>
  offload.launch @add_ids(%m) : memref<?x1xi32>
  %last = memref.load %x[%c1199999] : !ints
  // CHECK: 1201198999
  vector.print %last : i32
  return
}

// CASE: misaligned
func.func @misaligned() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4990 = arith.constant 4990 : index
  %c5000 = arith.constant 5000 : index
  %x = func.call @iota(%c5000) : (index) -> !ints
  %y = func.call @iota(%c5000) : (index) -> !ints
  %from = func.call @slice(%x, %c3, %c4990, %c1) : (!ints, index, index, index) -> !part
  %to = func.call @slice(%y, %c1, %c4990, %c1) : (!ints, index, index, index) -> !part
  offload.to %x, %y : !ints, !ints
  offload.launch @bump_into(%from, %to) : !part, !part
  offload.from %x, %y : !ints, !ints
  // CHECK: ( 0, 103, 104, 105, 106, 107, 108, 109 )
  func.call @show8(%y) : (!ints) -> ()
  // 5000 * 4999 / 2 + 102 * 4990
  // CHECK: 13006480
  func.call @show_sum(%y) : (!ints) -> ()
  return
}
