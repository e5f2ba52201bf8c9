// Kernels that invite an optimisation, in shapes where a careless one would go wrong.
// RUN: %check %s

!rows = !offload.region<?x?xi32, #offload.tile<1x*>>

// The accumulator is also reached through another index.
// CASE: accumulator_with_alias
offload.kernel @row_total(%m: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  offload.view %row = %m[] : !rows as !ints {
    %n = memref.dim %row, %c0 : !ints
    scf.for %k = %c0 to %n step %c1 {
      %so_far = memref.load %row[%c2] : !ints
      %v = memref.load %row[%k] : !ints
      %sum = arith.addi %so_far, %v : i32
      memref.store %sum, %row[%c2] : !ints
    }
  }
  offload.return
}
func.func @accumulator_with_alias() {
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @row_total(%m) : !grid
  // CHECK: ( 0, 1, 13, 3, 4 )
  // CHECK: ( 10, 11, 93, 13, 14 )
  // CHECK: ( 20, 21, 173, 23, 24 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// A small matrix that every thread reads by rows, and a loop that may not run.
// CASE: matrix_times_vector
offload.kernel @matvec(%m: !grid, %x: !ints, %n: index, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.for %k = %c0 to %n step %c1 {
      %a = memref.load %m[%i, %k] : !grid
      %b = memref.load %x[%k] : !ints
      %product = arith.muli %a, %b : i32
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %product : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @matrix_times_vector() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %m = func.call @grid3x5() : () -> !grid
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %zero = func.call @opaque(%c0) : (index) -> index
  offload.launch @matvec(%m, %x, %zero, %y) : !grid, !ints, index, !ints
  offload.launch @matvec(%m, %x, %c5, %y) threads(%c3) partial : !grid, !ints, index, !ints
  // CHECK: ( 30, 131, 232, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: conditional_store_keeps_the_rest
offload.kernel @clear_odd(%x: !ints, %y: !out) {
  %c0_i32 = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    %odd = arith.trunci %v : i32 to i1
    scf.if %odd {
      memref.store %c0_i32, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @conditional_store_keeps_the_rest() {
  %c10001 = arith.constant 10001 : index
  %x = func.call @iota(%c10001) : (index) -> !ints
  %y = func.call @iota(%c10001) : (index) -> !ints
  offload.launch @clear_odd(%x, %y) : !ints, !ints
  // 0 + 2 + ... + 10000
  // CHECK: 25005000
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: swap_two_regions
offload.kernel @swap(%x: !out, %y: !out) {
  offload.view %a = %x[] : !out as memref<i32>, %b = %y[] : !out as memref<i32> {
    %0 = memref.load %a[] : memref<i32>
    %1 = memref.load %b[] : memref<i32>
    memref.store %1, %a[] : memref<i32>
    memref.store %0, %b[] : memref<i32>
  }
  offload.return
}
func.func @swap_two_regions() {
  %c1001 = arith.constant 1001 : index
  %x = func.call @iota(%c1001) : (index) -> !ints
  %y = func.call @iota(%c1001) : (index) -> !ints
  offload.launch @bump(%x) : !ints
  offload.launch @swap(%x, %y) : !ints, !ints
  // CHECK: 500500
  func.call @show_sum(%x) : (!ints) -> ()
  // CHECK: 600600
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// Index arithmetic has 64 bits, however few the addresses need.
// CASE: wide_index_arithmetic
offload.kernel @hashed(%x: !ints, %y: !out) {
  %c7 = arith.constant 7 : index
  %c3000000000 = arith.constant 3000000000 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %big = arith.muli %i, %c3000000000 : index
    %place = arith.remui %big, %c7 : index
    %v = memref.load %x[%place] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @wide_index_arithmetic() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @hashed(%x, %y) : !ints, !ints
  // 3000000000 is 4 modulo 7.
  // CHECK: ( 0, 4, 1, 5, 2, 6, 3, 0 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// Rows of 67 start at every alignment. Transposing twice is no change.
// CASE: ragged_transpose
!plane = !offload.region<?x?xi32, #offload.linear>
offload.kernel @transpose(%x: !grid, %y: !plane) {
  offload.view %mine = %y[%i, %j] : !plane as memref<i32> {
    %v = memref.load %x[%j, %i] : !grid
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @ragged_transpose() {
  %c45 = arith.constant 45 : index
  %c67 = arith.constant 67 : index
  %c3015 = arith.constant 3015 : index
  %x = func.call @iota(%c3015) : (index) -> !ints
  %y = func.call @iota(%c3015) : (index) -> !ints
  %wide = memref.reinterpret_cast %x to offset: [0], sizes: [%c45, %c67], strides: [%c67, 1]
      : !ints to !grid
  %tall = memref.reinterpret_cast %y to offset: [0], sizes: [%c67, %c45], strides: [%c45, 1]
      : !ints to !grid
  offload.launch @transpose(%wide, %tall) : !grid, !grid
  // CHECK: ( 0, 67, 134, 201, 268, 335, 402, 469 )
  func.call @show8(%y) : (!ints) -> ()
  offload.launch @bump(%x) : !ints
  offload.launch @transpose(%tall, %wide) : !grid, !grid
  affine.for %i = 0 to 3015 {
    %v = memref.load %x[%i] : !ints
    %expected = arith.index_cast %i : index to i32
    %same = arith.cmpi eq, %v, %expected : i32
    cf.assert %same, "an element is out of place"
  }
  return
}

// Booleans take a byte each in memory, but a bit each in a vector.
// CASE: boolean_elements
!flags = !offload.region<?xi1, #offload.linear>
offload.kernel @is_odd(%x: !ints, %y: !flags) {
  offload.view %mine = %y[%i] : !flags as memref<i1> {
    %v = memref.load %x[%i] : !ints
    %odd = arith.trunci %v : i32 to i1
    memref.store %odd, %mine[] : memref<i1>
  }
  offload.return
}
!count = !offload.region<i32, #offload.reduce<addi>>
offload.kernel @count_set(%flags: memref<?xi1>, %total: !count) {
  offload.view %mine = %total[%i] : !count as memref<i32> {
    %flag = memref.load %flags[%i] : memref<?xi1>
    %v = arith.extui %flag : i1 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @boolean_elements() {
  %c999 = arith.constant 999 : index
  %c1001 = arith.constant 1001 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @iota(%c1001) : (index) -> !ints
  %flags = memref.alloc(%c1001) : memref<?xi1>
  %total = memref.alloca() : memref<i32>
  memref.store %c0_i32, %total[] : memref<i32>
  offload.launch @is_odd(%x, %flags) : !ints, memref<?xi1>
  %last = memref.load %flags[%c999] : memref<?xi1>
  // CHECK: 1
  vector.print %last : i1
  offload.launch @count_set(%flags, %total) threads(%c1001) : memref<?xi1>, memref<i32>
  %v = memref.load %total[] : memref<i32>
  // CHECK: 500
  vector.print %v : i32
  return
}

// An i24 takes four bytes in memory, but three in a vector.
// CASE: padded_elements
!narrow = !offload.region<?xi24, #offload.linear>
offload.kernel @narrow(%x: !ints, %y: !narrow) {
  offload.view %mine = %y[%i] : !narrow as memref<i24> {
    %v = memref.load %x[%i] : !ints
    %cut = arith.trunci %v : i32 to i24
    memref.store %cut, %mine[] : memref<i24>
  }
  offload.return
}
func.func @padded_elements() {
  %c1001 = arith.constant 1001 : index
  %x = func.call @iota(%c1001) : (index) -> !ints
  %y = memref.alloc(%c1001) : memref<?xi24>
  offload.launch @narrow(%x, %y) : !ints, memref<?xi24>
  affine.for %i = 998 to 1001 {
    %v = memref.load %y[%i] : memref<?xi24>
    // CHECK: 998
    // CHECK: 999
    // CHECK: 1000
    vector.print %v : i24
  }
  return
}

// The division runs only where it is defined.
// CASE: guarded_division
offload.kernel @divide(%y: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c420_i32 = arith.constant 420 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %defined = arith.cmpi ne, %old, %c0_i32 : i32
    scf.if %defined {
      %new = arith.divsi %c420_i32, %old : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @guarded_division() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @divide(%y) : !ints
  // CHECK: ( 0, 420, 210, 140, 105, 84, 70, 60 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// A thread's second view sees what its first one wrote, and its own memory is its own.
// CASE: two_views_in_turn
offload.kernel @in_turn(%y: !out) {
  %c10_i32 = arith.constant 10 : i32
  %saved = memref.alloca() : memref<i32>
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    memref.store %old, %saved[] : memref<i32>
    memref.store %c10_i32, %mine[] : memref<i32>
  }
  offload.view %mine = %y[] : !out as memref<i32> {
    %ten = memref.load %mine[] : memref<i32>
    %old = memref.load %saved[] : memref<i32>
    %new = arith.muli %ten, %old : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @two_views_in_turn() {
  %c1001 = arith.constant 1001 : index
  %y = func.call @iota(%c1001) : (index) -> !ints
  offload.launch @in_turn(%y) : !ints
  // CHECK: 5005000
  func.call @show_sum(%y) : (!ints) -> ()
  return
}
