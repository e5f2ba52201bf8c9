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

// The cases below compare a launch with the same function on the host.

!plane = !offload.region<?x?xi32, #offload.linear>

// A new matrix of scattered numbers.
func.func private @scattered(%rows: index, %columns: index) -> !grid {
  %multiplier = arith.constant 40503 : index
  %c7 = arith.constant 7 : index
  %r = call @opaque(%rows) : (index) -> index
  %c = call @opaque(%columns) : (index) -> index
  %m = memref.alloc(%r, %c) : !grid
  affine.for %i = 0 to %r {
    affine.for %j = 0 to %c {
      %0 = affine.apply affine_map<(i, j) -> (1009 * i + j)>(%i, %j)
      %1 = arith.muli %0, %multiplier : index
      %2 = arith.shrui %1, %c7 : index
      %value = arith.index_cast %2 : index to i32
      memref.store %value, %m[%i, %j] : !grid
    }
  }
  return %m : !grid
}

// Prints how many elements of C are not element(A, B, i, j).
func.func private @count_wrong(%element: (!grid, !grid, index, index) -> i32, %A: !grid,
                               %B: !grid, %C: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %C, %c0 : !grid
  %columns = memref.dim %C, %c1 : !grid
  %wrong = affine.parallel (%i, %j) = (0, 0) to (%rows, %columns) reduce ("addi") -> i32 {
    %want = func.call_indirect %element(%A, %B, %i, %j) : (!grid, !grid, index, index) -> i32
    %got = memref.load %C[%i, %j] : !grid
    %differs = arith.cmpi ne, %got, %want : i32
    %count = arith.extui %differs : i1 to i32
    affine.yield %count : i32
  }
  vector.print %wrong : i32
  return
}

// Both operands are transposed. The loop starts at 2, is run twice, and carries two values whose
// order matters.
func.func private @hash(%A: !grid, %B: !grid, %i: index, %j: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %prime = arith.constant 31 : i32
  %depth = memref.dim %A, %c0 : !grid
  %seed = arith.index_cast %j : index to i32
  %result = scf.for %pass = %c0 to %c2 step %c1 iter_args(%start = %seed) -> i32 {
    %last:2 = scf.for %k = %c2 to %depth step %c1 iter_args(%x = %start, %y = %prime) -> (i32, i32) {
      %a = memref.load %A[%k, %i] : !grid
      %b = memref.load %B[%j, %k] : !grid
      %0 = arith.muli %x, %prime : i32
      %1 = arith.addi %0, %a : i32
      %2 = arith.xori %y, %b : i32
      scf.yield %2, %1 : i32, i32
    }
    %both = arith.subi %last#0, %last#1 : i32
    scf.yield %both : i32
  }
  return %result : i32
}
offload.kernel private @hashes(%A: !grid, %B: !grid, %C: !plane) {
  offload.view %mine = %C[%i, %j] : !plane as memref<i32> {
    %0 = func.call @hash(%A, %B, %i, %j) : (!grid, !grid, index, index) -> i32
    memref.store %0, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: carried_values
func.func @carried_values() {
  %rows = arith.constant 523 : index
  %columns = arith.constant 1003 : index
  %depth = arith.constant 19 : index
  %A = call @scattered(%depth, %rows) : (index, index) -> !grid
  %B = call @scattered(%columns, %depth) : (index, index) -> !grid
  %C = memref.alloc(%rows, %columns) : !grid
  offload.launch @hashes(%A, %B, %C) : !grid, !grid, !grid
  %element = func.constant @hash : (!grid, !grid, index, index) -> i32
  // CHECK: 0
  call @count_wrong(%element, %A, %B, %C) : ((!grid, !grid, index, index) -> i32, !grid, !grid, !grid) -> ()
  return
}

// One operand is gathered through itself, and one slides. A load after the loop is each thread's.
func.func private @gather(%A: !grid, %B: !grid, %i: index, %j: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  %sum = affine.for %k = 0 to 17 iter_args(%so_far = %zero) -> i32 {
    %key = memref.load %A[%i, %k] : !grid
    %wide = arith.index_cast %key : i32 to index
    %at = arith.andi %wide, %c7 : index
    %a = memref.load %A[%i, %at] : !grid
    %b = affine.load %B[1, symbol(%j) + %k] : !grid
    %0 = arith.muli %a, %b : i32
    %1 = arith.addi %so_far, %0 : i32
    affine.yield %1 : i32
  }
  %bias = memref.load %B[%c0, %j] : !grid
  %result = arith.addi %sum, %bias : i32
  return %result : i32
}
offload.kernel private @gathers(%A: !grid, %B: !grid, %C: !plane) {
  offload.view %mine = %C[%i, %j] : !plane as memref<i32> {
    %0 = func.call @gather(%A, %B, %i, %j) : (!grid, !grid, index, index) -> i32
    memref.store %0, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: gathered_operands
func.func @gathered_operands() {
  %c2 = arith.constant 2 : index
  %rows = arith.constant 4099 : index
  %columns = arith.constant 129 : index
  %padded = arith.constant 145 : index
  %depth = arith.constant 17 : index
  %A = call @scattered(%rows, %depth) : (index, index) -> !grid
  %B = call @scattered(%c2, %padded) : (index, index) -> !grid
  %C = memref.alloc(%rows, %columns) : !grid
  offload.launch @gathers(%A, %B, %C) : !grid, !grid, !grid
  %element = func.constant @gather : (!grid, !grid, index, index) -> i32
  // CHECK: 0
  call @count_wrong(%element, %A, %B, %C) : ((!grid, !grid, index, index) -> i32, !grid, !grid, !grid) -> ()
  return
}

// A CPU interleaves threads in groups of several sizes. These rows leave a rest after each.
// CASE: short_rows
func.func @short_rows() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c43 = arith.constant 43 : index
  %c139 = arith.constant 139 : index
  // CHECK: 0
  func.call @compare(%c1, %c139, %c43, %c5) : (index, index, index, index) -> ()
  // CHECK: 0
  func.call @compare(%c3, %c43, %c139, %c3) : (index, index, index, index) -> ()
  // CHECK: 0
  func.call @compare(%c1, %c139, %c1, %c43) : (index, index, index, index) -> ()
  return
}
