// Loops that update one element of a column while they read others.
// RUN: %compare %s

#same = affine_map<(i) -> (i)>
#next = affine_map<(i) -> (i + 1)>

// The last row has none below it.
// CASE: rows_below launches=1
func.func @rows_below() {
  %c0 = arith.constant 0 : index
  %rows = arith.constant 19 : index
  %columns = arith.constant 37 : index
  %y = func.call @grid(%rows, %columns) : (index, index) -> !grid
  %n = memref.dim %y, %c0 : !grid
  affine.for %j = 0 to 37 {
    affine.for %i = 0 to %n {
      affine.for %k = #next(%i) to %n {
        %other = affine.load %y[%k, %j] : !grid
        %old = affine.load %y[%i, %j] : !grid
        %product = arith.muli %other, %other : i32
        %new = arith.addi %old, %product : i32
        affine.store %new, %y[%i, %j] : !grid
      }
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// As in forward substitution.
// CASE: rows_above launches=1
func.func @rows_above() {
  %c0 = arith.constant 0 : index
  %rows = arith.constant 19 : index
  %columns = arith.constant 37 : index
  %y = func.call @grid(%rows, %columns) : (index, index) -> !grid
  %n = memref.dim %y, %c0 : !grid
  affine.for %j = 0 to 37 {
    affine.for %i = 0 to %n {
      affine.for %k = 0 to #same(%i) {
        %other = affine.load %y[%k, %j] : !grid
        %old = affine.load %y[%i, %j] : !grid
        %product = arith.muli %other, %other : i32
        %new = arith.addi %old, %product : i32
        affine.store %new, %y[%i, %j] : !grid
      }
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// The last round reads what the others have added.
// CASE: own_row_too launches=1
func.func @own_row_too() {
  %c0 = arith.constant 0 : index
  %rows = arith.constant 19 : index
  %columns = arith.constant 37 : index
  %y = func.call @grid(%rows, %columns) : (index, index) -> !grid
  %n = memref.dim %y, %c0 : !grid
  affine.for %j = 0 to 37 {
    affine.for %i = 0 to %n {
      affine.for %k = 0 to #next(%i) {
        %other = affine.load %y[%k, %j] : !grid
        %old = affine.load %y[%i, %j] : !grid
        %product = arith.muli %other, %other : i32
        %new = arith.addi %old, %product : i32
        affine.store %new, %y[%i, %j] : !grid
      }
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// The first round reads another row, and the second its own.
// CASE: no_such_row launches=1
func.func @no_such_row() {
  %c0 = arith.constant 0 : index
  %rows = arith.constant 19 : index
  %columns = arith.constant 37 : index
  %y = func.call @grid(%rows, %columns) : (index, index) -> !grid
  %n = memref.dim %y, %c0 : !grid
  affine.for %j = 0 to 37 {
    affine.for %i = 0 to %n {
      affine.for %k = #next(%i) to %n {
        %other = affine.load %y[%k - 1, %j] : !grid
        %old = affine.load %y[%i + 1, %j] : !grid
        %product = arith.muli %other, %other : i32
        %new = arith.addi %old, %product : i32
        affine.store %new, %y[%i + 1, %j] : !grid
      }
    }
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}
