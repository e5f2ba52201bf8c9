// scf.parallel, scf.forall and affine.parallel, of any rank, bounds and step.
// RUN: %compare %s

// CASE: bounds_and_step launches=1
func.func @bounds_and_step() {
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c97 = arith.constant 97 : index
  %x = func.call @ints100() : () -> !ints
  %y = func.call @ints100() : () -> !ints
  %first = func.call @opaque(%c5) : (index) -> index
  %end = func.call @opaque(%c97) : (index) -> index
  %step = func.call @opaque(%c7) : (index) -> index
  scf.parallel (%i) = (%first) to (%end) step (%step) {
    %0 = memref.load %x[%i] : !ints
    %1 = arith.index_cast %i : index to i32
    %2 = arith.muli %0, %1 : i32
    memref.store %2, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: negative_bounds launches=1
func.func @negative_bounds() {
  %c3 = arith.constant 3 : index
  %c50 = arith.constant 50 : index
  %y = func.call @ints100() : () -> !ints
  %first = arith.constant -41 : index
  %end = arith.constant -2 : index
  scf.parallel (%i) = (%first) to (%end) step (%c3) {
    %at = arith.addi %i, %c50 : index
    %0 = arith.index_cast %i : index to i32
    memref.store %0, %y[%at] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// Both extents are negative, so their product is not.
// CASE: no_iterations launches=0
func.func @no_iterations() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %c30 = arith.constant 30 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @grid20x20() : () -> !grid
  %first = func.call @opaque(%c30) : (index) -> index
  scf.parallel (%i, %j) = (%first, %first) to (%c10, %c10) step (%c1, %c4) {
    memref.store %c1_i32, %y[%i, %j] : !grid
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: empty_buffer launches=0
func.func @empty_buffer() {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @ints(%c0) : (index) -> !ints
  %n = memref.dim %y, %c0 : !ints
  scf.forall (%i) in (%n) {
    memref.store %c1_i32, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: transposed launches=1
func.func @transposed() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c13 = arith.constant 13 : index
  %c36 = arith.constant 36 : index
  %c37 = arith.constant 37 : index
  %x = func.call @grid(%c13, %c37) : (index, index) -> !grid
  %y = func.call @grid(%c37, %c13) : (index, index) -> !grid
  scf.parallel (%i, %j) = (%c1, %c2) to (%c13, %c36) step (%c2, %c3) {
    %0 = memref.load %x[%i, %j] : !grid
    memref.store %0, %y[%j, %i] : !grid
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: reversed launches=1
func.func @reversed() {
  %c95 = arith.constant 95 : index
  %x = func.call @ints100() : () -> !ints
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (90) {
    %at = arith.subi %c95, %i : index
    %0 = memref.load %x[%i] : !ints
    memref.store %0, %y[%at] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: rank_five launches=1
func.func @rank_five() {
  %c720 = arith.constant 720 : index
  %flat = func.call @ints(%c720) : (index) -> !ints
  %y = memref.reinterpret_cast %flat to offset: [0], sizes: [2, 3, 4, 5, 6],
      strides: [360, 120, 30, 6, 1] : !ints to memref<2x3x4x5x6xi32>
  scf.forall (%a, %b, %c, %d, %e) = (0, 1, 0, 1, 0) to (2, 3, 4, 5, 6) step (1, 1, 3, 2, 1) {
    %digits = affine.linearize_index [%a, %b, %c, %d, %e] by (10, 10, 10, 10) : index
    %0 = arith.index_cast %digits : index to i32
    memref.store %0, %y[%a, %b, %c, %d, %e] : memref<2x3x4x5x6xi32>
  }
  func.call @show(%flat) : (!ints) -> ()
  return
}

// CASE: linearized launches=1
func.func @linearized() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %y = func.call @ints100() : () -> !ints
  scf.parallel (%i, %j) = (%c0, %c0) to (%c9, %c7) step (%c1, %c1) {
    %0 = arith.muli %i, %c10 : index
    %at = arith.addi %0, %j : index
    %1 = arith.index_cast %j : index to i32
    memref.store %1, %y[%at] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: two_elements_each launches=1
func.func @two_elements_each() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c98 = arith.constant 98 : index
  %y = func.call @ints100() : () -> !ints
  scf.parallel (%i) = (%c0) to (%c98) step (%c2) {
    %next = arith.addi %i, %c1 : index
    %0 = memref.load %y[%i] : !ints
    %1 = memref.load %y[%next] : !ints
    memref.store %1, %y[%i] : !ints
    memref.store %0, %y[%next] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: diagonal launches=1
func.func @diagonal() {
  %c99_i32 = arith.constant 99 : i32
  %y = func.call @grid20x20() : () -> !grid
  scf.forall (%i) in (20) {
    memref.store %c99_i32, %y[%i, %i] : !grid
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// The elements that it skips must keep their values.
// CASE: conditional_store launches=1
func.func @conditional_store() {
  %c101 = arith.constant 101 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @ints(%c101) : (index) -> !ints
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %0 = memref.load %x[%i] : !ints
    %positive = arith.cmpi sgt, %0, %c0_i32 : i32
    scf.if %positive {
      memref.store %0, %y[%i] : !ints
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// The loop goes past the buffer's end, but its stores do not.
// CASE: guarded_overrun launches=1
func.func @guarded_overrun() {
  %c0 = arith.constant 0 : index
  %y = func.call @ints100() : () -> !ints
  %n = memref.dim %y, %c0 : !ints
  scf.forall (%i) in (128) {
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %0 = arith.index_cast %i : index to i32
      memref.store %0, %y[%i] : !ints
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: nested launches=1
func.func @nested() {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %y = func.call @grid20x20() : () -> !grid
  scf.forall (%i) in (20) {
    scf.parallel (%j) = (%i) to (%c20) step (%c1) {
      %0 = memref.load %y[%i, %j] : !grid
      %1 = arith.muli %0, %0 : i32
      memref.store %1, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: row_subviews launches=1
func.func @row_subviews() {
  %y = func.call @grid20x20() : () -> !grid
  scf.forall (%i) in (20) {
    %row = memref.subview %y[%i, 2] [1, 10] [1, 1]
        : !grid to memref<10xi32, strided<[1], offset: ?>>
    %value = arith.index_cast %i : index to i32
    linalg.fill ins(%value : i32) outs(%row : memref<10xi32, strided<[1], offset: ?>>)
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: vectors launches=1
func.func @vectors() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c96 = arith.constant 96 : index
  %y = func.call @ints100() : () -> !ints
  scf.parallel (%i) = (%c0) to (%c96) step (%c4) {
    %0 = vector.load %y[%i] : !ints, vector<4xi32>
    %1 = arith.muli %0, %0 : vector<4xi32>
    vector.store %1, %y[%i] : !ints, vector<4xi32>
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: affine_parallel launches=1
func.func @affine_parallel() {
  %c17 = arith.constant 17 : index
  %y = func.call @grid20x20() : () -> !grid
  %n = func.call @opaque(%c17) : (index) -> index
  affine.parallel (%i, %j) = (max(1, symbol(%n) - 14), 0) to (min(symbol(%n), 20), 19) step (2, 3) {
    %0 = affine.load %y[%i, %j + 1] : !grid
    %1 = arith.muli %0, %0 : i32
    affine.store %1, %y[%i, %j + 1] : !grid
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: inside_a_while_loop launches=4
func.func @inside_a_while_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c80 = arith.constant 80 : index
  %c3_i32 = arith.constant 3 : i32
  %y = func.call @ints100() : () -> !ints
  scf.while (%n = %c80) : (index) -> index {
    %more = arith.cmpi sgt, %n, %c5 : index
    scf.condition(%more) %n : index
  } do {
  ^bb0(%n: index):
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %0 = memref.load %y[%i] : !ints
      %1 = arith.muli %0, %c3_i32 : i32
      memref.store %1, %y[%i] : !ints
    }
    %first = memref.load %y[%c1] : !ints
    memref.store %first, %y[%c2] : !ints
    %half = arith.divsi %n, %c2 : index
    scf.yield %half : index
  }
  func.call @show(%y) : (!ints) -> ()
  return
}
