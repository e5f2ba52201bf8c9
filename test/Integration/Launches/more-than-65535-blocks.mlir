// Regions that need more blocks along y or z than a grid can have. Each element gains a nonzero
// code of its position exactly once, and the host counts those that are right.
// REQUIRES: gpu
// RUN: %check %s on=gpu

#tall = affine_map<(i, j) -> ((i * 130 + j) mod 251 + 1)>
!tall = !offload.region<?x?xi8, #offload.linear>
offload.kernel @number_tall(%y: !tall) {
  offload.view %mine = %y[%i, %j] : !tall as memref<i8> {
    %code = affine.apply #tall(%i, %j)
    %v = arith.index_cast %code : index to i8
    %old = memref.load %mine[] : memref<i8>
    %new = arith.addi %old, %v : i8
    memref.store %new, %mine[] : memref<i8>
  }
  offload.return
}

// CASE: tall
func.func @tall() {
  %zero = arith.constant 0 : i8
  %none = arith.constant 0 : i64
  %c600000 = arith.constant 600000 : index
  %c130 = arith.constant 130 : index
  %n = call @opaque(%c600000) : (index) -> index
  %y = memref.alloc(%n, %c130) : memref<?x?xi8>
  affine.for %i = 0 to 600000 {
    affine.for %j = 0 to 130 {
      memref.store %zero, %y[%i, %j] : memref<?x?xi8>
    }
  }
  offload.launch @number_tall(%y) : memref<?x?xi8>
  %right = memref.alloca() : memref<i64>
  memref.store %none, %right[] : memref<i64>
  affine.for %i = 0 to 600000 {
    affine.for %j = 0 to 130 {
      %code = affine.apply #tall(%i, %j)
      %v = arith.index_cast %code : index to i8
      %got = memref.load %y[%i, %j] : memref<?x?xi8>
      %same = arith.cmpi eq, %got, %v : i8
      %one = arith.extui %same : i1 to i64
      %old = memref.load %right[] : memref<i64>
      %new = arith.addi %old, %one : i64
      memref.store %new, %right[] : memref<i64>
    }
  }
  %count = memref.load %right[] : memref<i64>
  // CHECK: 78000000
  vector.print %count : i64
  memref.dealloc %y : memref<?x?xi8>
  return
}

#deep = affine_map<(i, j, k) -> ((i * 260 + j * 130 + k) mod 251 + 1)>
!deep = !offload.region<?x?x?xi8, #offload.linear>
offload.kernel @number_deep(%y: !deep) {
  offload.view %mine = %y[%i, %j, %k] : !deep as memref<i8> {
    %code = affine.apply #deep(%i, %j, %k)
    %v = arith.index_cast %code : index to i8
    %old = memref.load %mine[] : memref<i8>
    %new = arith.addi %old, %v : i8
    memref.store %new, %mine[] : memref<i8>
  }
  offload.return
}

// CASE: deep
func.func @deep() {
  %zero = arith.constant 0 : i8
  %none = arith.constant 0 : i64
  %c140000 = arith.constant 140000 : index
  %c2 = arith.constant 2 : index
  %c130 = arith.constant 130 : index
  %n = call @opaque(%c140000) : (index) -> index
  %y = memref.alloc(%n, %c2, %c130) : memref<?x?x?xi8>
  affine.for %i = 0 to 140000 {
    affine.for %j = 0 to 2 {
      affine.for %k = 0 to 130 {
        memref.store %zero, %y[%i, %j, %k] : memref<?x?x?xi8>
      }
    }
  }
  offload.launch @number_deep(%y) : memref<?x?x?xi8>
  %right = memref.alloca() : memref<i64>
  memref.store %none, %right[] : memref<i64>
  affine.for %i = 0 to 140000 {
    affine.for %j = 0 to 2 {
      affine.for %k = 0 to 130 {
        %code = affine.apply #deep(%i, %j, %k)
        %v = arith.index_cast %code : index to i8
        %got = memref.load %y[%i, %j, %k] : memref<?x?x?xi8>
        %same = arith.cmpi eq, %got, %v : i8
        %one = arith.extui %same : i1 to i64
        %old = memref.load %right[] : memref<i64>
        %new = arith.addi %old, %one : i64
        memref.store %new, %right[] : memref<i64>
      }
    }
  }
  %count = memref.load %right[] : memref<i64>
  // CHECK: 36400000
  vector.print %count : i64
  memref.dealloc %y : memref<?x?x?xi8>
  return
}
