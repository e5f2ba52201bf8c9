// Launches large enough for a GPU thread to take a tile, or several rounds of a reduction at once.
// RUN: %check %s

!cube = memref<?x?x?xi32>
!products = !offload.region<?x?x?xi32, #offload.linear>

// C += A B, for each of a batch of C.
offload.kernel private @multiply(%A: !grid, %B: !grid, %C: !products) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.view %mine = %C[%batch, %i, %j] : !products as memref<i32> {
    %depth = memref.dim %A, %c1 : !grid
    scf.for %k = %c0 to %depth step %c1 {
      %a = memref.load %A[%i, %k] : !grid
      %b = memref.load %B[%k, %j] : !grid
      %product = arith.muli %a, %b : i32
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %product : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}

// Prints how many elements differ from the host's product.
func.func private @compare(%batches: index, %rows: index, %columns: index, %depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %sizeA = arith.muli %rows, %depth : index
  %sizeB = arith.muli %depth, %columns : index
  %flatA = func.call @iota(%sizeA) : (index) -> !ints
  %flatB = func.call @iota(%sizeB) : (index) -> !ints
  %A = memref.expand_shape %flatA [[0, 1]] output_shape [%rows, %depth] : !ints into !grid
  %B = memref.expand_shape %flatB [[0, 1]] output_shape [%depth, %columns] : !ints into !grid
  %C = memref.alloc(%batches, %rows, %columns) : !cube
  linalg.fill ins(%seven : i32) outs(%C : !cube)
  offload.launch @multiply(%A, %B, %C) : !grid, !grid, !cube
  %wrong = scf.parallel (%batch, %i, %j) = (%c0, %c0, %c0) to (%batches, %rows, %columns)
      step (%c1, %c1, %c1) init(%c0) -> index {
    %want = scf.for %k = %c0 to %depth step %c1 iter_args(%sum = %seven) -> i32 {
      %a = memref.load %A[%i, %k] : !grid
      %b = memref.load %B[%k, %j] : !grid
      %product = arith.muli %a, %b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    %got = memref.load %C[%batch, %i, %j] : !cube
    %differs = arith.cmpi ne, %got, %want : i32
    %count = arith.select %differs, %c1, %c0 : index
    scf.reduce(%count : index) {
    ^bb0(%x: index, %y: index):
      %total = arith.addi %x, %y : index
      scf.reduce.return %total : index
    }
  }
  vector.print %wrong : index
  return
}

// CASE: ragged_edges
func.func @ragged_edges() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c47 = arith.constant 47 : index
  %c131 = arith.constant 131 : index
  %c521 = arith.constant 521 : index
  %c1387 = arith.constant 1387 : index
  // CHECK: 0
  func.call @compare(%c1, %c521, %c1387, %c47) : (index, index, index, index) -> ()
  // CHECK: 0
  func.call @compare(%c3, %c1387, %c131, %c1) : (index, index, index, index) -> ()
  // Too small for tiles.
  // CHECK: 0
  func.call @compare(%c3, %c7, %c47, %c131) : (index, index, index, index) -> ()
  return
}

// CASE: long_sum
!total = !offload.region<i64, #offload.reduce<addi>>
offload.kernel private @sum(%x: !part, %total: !total) {
  offload.view %mine = %total[%i] : !total as memref<i64> {
    %xi = memref.load %x[%i] : !part
    %wide = arith.extsi %xi : i32 to i64
    %old = memref.load %mine[] : memref<i64>
    %new = arith.addi %old, %wide : i64
    memref.store %new, %mine[] : memref<i64>
  }
  offload.return
}
func.func @long_sum() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %all = arith.constant 9000004 : index
  %n = arith.constant 9000003 : index
  %zero = arith.constant 0 : i64
  %x = func.call @iota(%all) : (index) -> !ints
  %total = memref.alloca() : memref<i64>
  // Aligned, and then not.
  // CHECK: 40500022500003
  // CHECK: 40500031500006
  scf.for %offset = %c0 to %c2 step %c1 {
    %part = func.call @slice(%x, %offset, %n, %c1) : (!ints, index, index, index) -> !part
    memref.store %zero, %total[] : memref<i64>
    offload.launch @sum(%part, %total) threads(%n) : !part, memref<i64>
    %result = memref.load %total[] : memref<i64>
    vector.print %result : i64
  }
  return
}
