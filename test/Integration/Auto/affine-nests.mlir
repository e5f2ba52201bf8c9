// affine.for nests, of which only the loops that carry no dependence become threads.
// RUN: %compare %s

#same = affine_map<(i) -> (i)>

// CASE: steps_and_offsets launches=1
func.func @steps_and_offsets() {
  %c21 = arith.constant 21 : index
  %c40 = arith.constant 40 : index
  %x = func.call @grid20x20() : () -> !grid
  %y = func.call @grid(%c21, %c40) : (index, index) -> !grid
  affine.for %i = 2 to 19 step 3 {
    affine.for %j = 1 to 20 step 2 {
      %0 = affine.load %x[%i - 2, %j floordiv 3] : !grid
      affine.store %0, %y[%i + 1, %j * 2 + 1] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: triangle launches=1
func.func @triangle() {
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to #same(%i) {
      %0 = affine.load %y[%i, %j] : !grid
      %1 = arith.muli %0, %0 : i32
      affine.store %1, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: tiled_by_hand launches=1
func.func @tiled_by_hand() {
  %c0 = arith.constant 0 : index
  %y = func.call @ints100() : () -> !ints
  %n = memref.dim %y, %c0 : !ints
  affine.for %tile = 0 to %n step 16 {
    affine.for %i = #same(%tile) to min affine_map<(t)[n] -> (t + 16, n)>(%tile)[%n] {
      %0 = affine.load %y[%i] : !ints
      %1 = arith.muli %0, %0 : i32
      affine.store %1, %y[%i] : !ints
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: scan_along_rows launches=1
func.func @scan_along_rows() {
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 0 to 20 {
    affine.for %j = 1 to 20 {
      %0 = affine.load %y[%i, %j - 1] : !grid
      %1 = affine.load %y[%i, %j] : !grid
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: scan_down_columns launches=+
func.func @scan_down_columns() {
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 20 {
      %0 = affine.load %y[%i - 1, %j] : !grid
      %1 = affine.load %y[%i, %j] : !grid
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// The loops cannot change places: each row needs all of the one before.
// CASE: skewed launches=19
func.func @skewed() {
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 1 to 20 {
    affine.for %j = 1 to 19 {
      %0 = affine.load %y[%i - 1, %j - 1] : !grid
      %1 = affine.load %y[%i - 1, %j + 1] : !grid
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: one_half_to_the_other launches=1
func.func @one_half_to_the_other() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 50 {
    %0 = affine.load %y[%i + 50] : !ints
    affine.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: red_from_black launches=1
func.func @red_from_black() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 1 to 99 step 2 {
    %0 = affine.load %y[%i - 1] : !ints
    %1 = affine.load %y[%i + 1] : !ints
    %2 = arith.addi %0, %1 : i32
    affine.store %2, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: imperfect launches=1
func.func @imperfect() {
  %c20 = arith.constant 20 : index
  %x = func.call @grid20x20() : () -> !grid
  %sums = func.call @ints(%c20) : (index) -> !ints
  affine.for %i = 0 to 20 {
    %first = affine.load %x[%i, 0] : !grid
    affine.for %j = 0 to 20 {
      %0 = affine.load %x[%i, %j] : !grid
      %1 = arith.subi %0, %first : i32
      affine.store %1, %x[%i, %j] : !grid
    }
    %last = affine.load %x[%i, 19] : !grid
    affine.store %last, %sums[%i] : !ints
  }
  func.call @show_grid(%x) : (!grid) -> ()
  func.call @show(%sums) : (!ints) -> ()
  return
}

// CASE: with_a_condition launches=1
func.func @with_a_condition() {
  %c50_i32 = arith.constant 50 : i32
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 20 {
      affine.if affine_set<(i, j) : (i + j - 12 >= 0, (i - j) mod 3 == 0)>(%i, %j) {
        affine.store %c50_i32, %y[%i, %j] : !grid
      }
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: gather launches=1
func.func @gather() {
  %c16 = arith.constant 16 : index
  %c8_i32 = arith.constant 8 : i32
  %x = func.call @ints(%c16) : (index) -> !ints
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 {
    %0 = affine.load %y[%i] : !ints
    %1 = arith.addi %0, %c8_i32 : i32
    %at = arith.index_cast %1 : i32 to index
    %2 = memref.load %x[%at] : !ints
    affine.store %2, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: private_scratch launches=1
func.func @private_scratch() {
  %y = func.call @grid20x20() : () -> !grid
  affine.for %i = 0 to 20 {
    %copy = memref.alloca() : memref<20xi32>
    affine.for %j = 0 to 20 {
      %0 = affine.load %y[%i, %j] : !grid
      affine.store %0, %copy[19 - %j] : memref<20xi32>
    }
    affine.for %j = 0 to 20 {
      %0 = affine.load %copy[%j] : memref<20xi32>
      affine.store %0, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// All rows go through one buffer, so only the inner loops are parallel.
// CASE: shared_scratch launches=40
func.func @shared_scratch() {
  %y = func.call @grid20x20() : () -> !grid
  %copy = memref.alloca() : memref<20xi32>
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 20 {
      %0 = affine.load %y[%i, %j] : !grid
      affine.store %0, %copy[19 - %j] : memref<20xi32>
    }
    affine.for %j = 0 to 20 {
      %0 = affine.load %copy[%j] : memref<20xi32>
      affine.store %0, %y[%i, %j] : !grid
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}
