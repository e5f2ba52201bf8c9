// A nest whose range does not fit its output runs on the host, with a check of each access.
// RUN: %check %s --auto --auto-threshold=0 on=discrete

func.func private @same(%n: index) -> index attributes {no_inline} {
  return %n : index
}

func.func private @size(%n: index) -> (memref<?xi32>, index) {
  %c8 = arith.constant 8 : index
  %size = call @same(%c8) : (index) -> index
  %y = memref.alloc(%size) : memref<?xi32>
  %count = call @same(%n) : (index) -> index
  return %y, %count : memref<?xi32>, index
}

// CASE: affine_store
func.func @affine_store() {
  %many = arith.constant 100000000 : index
  %one = arith.constant 1 : i32
  %y, %n = call @size(%many) : (index) -> (memref<?xi32>, index)
  affine.for %i = 0 to %n {
    // ERROR: index 8 is out of bounds for ..., which has size 8 [in-bounds]
    affine.store %one, %y[%i] : memref<?xi32>
  }
  return
}

// CASE: update_of_a_column
func.func @update_of_a_column() {
  %c9 = arith.constant 9 : index
  %c8 = arith.constant 8 : index
  %size = call @same(%c8) : (index) -> index
  %n = call @same(%c9) : (index) -> index
  %y = memref.alloc(%size, %size) : memref<?x?xi32>
  scf.forall (%i, %j) in (%size, %n) {
    // ERROR: index 8 is out of bounds for dimension 1 of ..., which has size 8 [in-bounds]
    %old = memref.load %y[%i, %j] : memref<?x?xi32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %y[%i, %j] : memref<?x?xi32>
  }
  return
}

// CASE: never_reached
func.func @never_reached() {
  %c9 = arith.constant 9 : index
  %c8 = arith.constant 8 : index
  %y, %n = call @size(%c9) : (index) -> (memref<?xi32>, index)
  %end = call @same(%c8) : (index) -> index
  affine.for %i = 0 to %n {
    affine.for %k = affine_map<(i) -> (i)>(%i) to %end {
      %value = arith.index_cast %k : index to i32
      affine.store %value, %y[%i] : memref<?xi32>
    }
  }
  %last = affine.load %y[7] : memref<?xi32>
  // CHECK: 7
  vector.print %last : i32
  memref.dealloc %y : memref<?xi32>
  return
}
