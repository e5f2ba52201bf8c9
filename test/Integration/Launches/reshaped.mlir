// A launch on a reshaped buffer works on the same elements.
// RUN: %check %s

// CASE: two_dynamic_sizes
!plane = !offload.region<?x?xi32, #offload.linear>
offload.kernel @row_numbers(%m: !plane) {
  offload.view %mine = %m[%i] : !plane as memref<i32> {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @two_dynamic_sizes() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %rows = func.call @opaque(%c4) : (index) -> index
  %columns = func.call @opaque(%c2) : (index) -> index
  %m = memref.expand_shape %y [[0, 1]] output_shape [%rows, %columns] : !ints into !grid
  offload.launch @row_numbers(%m) : !grid
  offload.launch @bump(%y) : !ints
  // CHECK: ( 100, 100, 101, 101, 102, 102, 103, 103 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: transposed_region
!any = !offload.region<?x?xi32, strided<[?, ?], offset: ?>, #offload.tile<1x*>>
offload.kernel @running_sum(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  offload.view %line = %m[] : !any as memref<?xi32, strided<[?]>> {
    %n = memref.dim %line, %c0 : memref<?xi32, strided<[?]>>
    scf.for %k = %c0 to %n step %c1 iter_args(%so_far = %c0_i32) -> i32 {
      %v = memref.load %line[%k] : memref<?xi32, strided<[?]>>
      %sum = arith.addi %so_far, %v : i32
      memref.store %sum, %line[%k] : memref<?xi32, strided<[?]>>
      scf.yield %sum : i32
    }
  }
  offload.return
}
func.func @transposed_region() {
  %m = func.call @grid3x5() : () -> !grid
  %columns = memref.transpose %m (i, j) -> (j, i) : !grid to memref<?x?xi32, strided<[1, ?]>>
  offload.launch @running_sum(%columns) : memref<?x?xi32, strided<[1, ?]>>
  // CHECK: ( 0, 1, 2, 3, 4 )
  // CHECK: ( 10, 12, 14, 16, 18 )
  // CHECK: ( 30, 33, 36, 39, 42 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: rows_that_overlap
func.func @rows_that_overlap() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  %three = func.call @opaque(%c3) : (index) -> index
  %m = memref.reinterpret_cast %y to offset: [0], sizes: [2, 4], strides: [%three, 1]
      : !ints to memref<2x4xi32, strided<[?, 1]>>
  // ERROR: region 'm' ... [one-owner]
  offload.launch @running_sum(%m) : memref<2x4xi32, strided<[?, 1]>>
  return
}

// CASE: bytes_viewed_as_words
func.func @bytes_viewed_as_words() {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %bytes = memref.alloc() : memref<40xi8>
  %y = memref.view %bytes[%c4] [%c8] : memref<40xi8> to !ints
  %x = func.call @iota8() : () -> !ints
  offload.launch @add(%x, %x, %y) : !ints, !ints, !ints
  // The low byte of the last word.
  %byte = memref.load %bytes[%c32] : memref<40xi8>
  // CHECK: 14
  vector.print %byte : i8
  return
}
