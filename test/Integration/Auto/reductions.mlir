// Loops and linalg ops that combine values.
// RUN: %compare %s

// CASE: sum_with_a_start launches=1
func.func @sum_with_a_start() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5000 = arith.constant 5000 : index
  %c42_i32 = arith.constant 42 : i32
  %x = func.call @ints(%c5000) : (index) -> !ints
  %sum = scf.parallel (%i) = (%c3) to (%c5000) step (%c2) init (%c42_i32) -> i32 {
    %0 = memref.load %x[%i] : !ints
    scf.reduce(%0 : i32) {
    ^bb0(%a: i32, %b: i32):
      %1 = arith.addi %a, %b : i32
      scf.reduce.return %1 : i32
    }
  }
  vector.print %sum : i32
  return
}

// CASE: no_iterations launches=0
func.func @no_iterations() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c42_i32 = arith.constant 42 : i32
  %n = func.call @opaque(%c0) : (index) -> index
  %least = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c42_i32) -> i32 {
    %0 = arith.index_cast %i : index to i32
    scf.reduce(%0 : i32) {
    ^bb0(%a: i32, %b: i32):
      %1 = arith.minsi %a, %b : i32
      scf.reduce.return %1 : i32
    }
  }
  vector.print %least : i32
  return
}

// CASE: three_at_once_and_a_store launches=1
func.func @three_at_once_and_a_store() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %c53 = arith.constant 53 : index
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %x = func.call @matrix(%c37, %c53) : (index, index) -> !matrix
  %y = func.call @matrix(%c37, %c53) : (index, index) -> !matrix
  %r:3 = scf.parallel (%i, %j) = (%c0, %c0) to (%c37, %c53) step (%c1, %c1)
      init (%c1_f32, %c0_f32, %c0) -> (f32, f32, index) {
    %0 = memref.load %x[%i, %j] : !matrix
    %square = arith.mulf %0, %0 : f32
    memref.store %square, %y[%i, %j] : !matrix
    %area = arith.muli %i, %j : index
    scf.reduce(%square, %0, %area : f32, f32, index) {
    ^bb0(%a: f32, %b: f32):
      %1 = arith.addf %b, %a : f32
      scf.reduce.return %1 : f32
    }, {
    ^bb0(%a: f32, %b: f32):
      %1 = arith.maximumf %a, %b : f32
      scf.reduce.return %1 : f32
    }, {
    ^bb0(%a: index, %b: index):
      %1 = arith.addi %a, %b : index
      scf.reduce.return %1 : index
    }
  }
  vector.print %r#0 : f32
  vector.print %r#1 : f32
  vector.print %r#2 : index
  func.call @show_matrix(%y) : (!matrix) -> ()
  return
}

// CASE: any_and_parity launches=1
func.func @any_and_parity() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %c5_i32 = arith.constant 5 : i32
  %c7_i32 = arith.constant 7 : i32
  %x = func.call @ints100() : () -> !ints
  %false = arith.constant false
  %r:2 = scf.parallel (%i) = (%c0) to (%c100) step (%c1) init (%false, %c5_i32) -> (i1, i32) {
    %0 = memref.load %x[%i] : !ints
    %found = arith.cmpi eq, %0, %c7_i32 : i32
    scf.reduce(%found, %0 : i1, i32) {
    ^bb0(%a: i1, %b: i1):
      %1 = arith.ori %a, %b : i1
      scf.reduce.return %1 : i1
    }, {
    ^bb0(%a: i32, %b: i32):
      %1 = arith.xori %a, %b : i32
      scf.reduce.return %1 : i32
    }
  }
  vector.print %r#0 : i1
  vector.print %r#1 : i32
  return
}

// a + b + a b is associative, but no strategy combines that way, so the host does.
// CASE: unknown_combiner launches=1
func.func @unknown_combiner() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @ints100() : () -> !ints
  %r = scf.parallel (%i) = (%c0) to (%c100) step (%c1) init (%c0_i32) -> i32 {
    %0 = memref.load %x[%i] : !ints
    %even = arith.addi %0, %0 : i32
    scf.reduce(%even : i32) {
    ^bb0(%a: i32, %b: i32):
      %1 = arith.addi %a, %b : i32
      %2 = arith.muli %a, %b : i32
      %3 = arith.addi %1, %2 : i32
      scf.reduce.return %3 : i32
    }
  }
  vector.print %r : i32
  return
}

// CASE: inner_reduction launches=1
func.func @inner_reduction() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %c1_i32 = arith.constant 1 : i32
  %x = func.call @grid20x20() : () -> !grid
  %y = func.call @ints(%c20) : (index) -> !ints
  scf.parallel (%i) = (%c0) to (%c20) step (%c1) {
    %sum = scf.parallel (%j) = (%c0) to (%c20) step (%c1) init (%c1_i32) -> i32 {
      %0 = memref.load %x[%i, %j] : !grid
      scf.reduce(%0 : i32) {
      ^bb0(%a: i32, %b: i32):
        %1 = arith.addi %a, %b : i32
        scf.reduce.return %1 : i32
      }
    }
    memref.store %sum, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: affine_parallel launches=1
func.func @affine_parallel() {
  %x = func.call @grid20x20() : () -> !grid
  %r:2 = affine.parallel (%i, %j) = (0, 1) to (20, 20) reduce ("addi", "ori") -> (i32, i32) {
    %0 = affine.load %x[%i, %j] : !grid
    affine.yield %0, %0 : i32, i32
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  return
}

// CASE: affine_for launches=1
func.func @affine_for() {
  %c1000 = arith.constant 1000 : index
  %c9_i32 = arith.constant 9 : i32
  %x = func.call @ints(%c1000) : (index) -> !ints
  %sum = affine.for %i = 0 to 1000 iter_args(%old = %c9_i32) -> i32 {
    %0 = affine.load %x[%i] : !ints
    %new = arith.addi %old, %0 : i32
    affine.yield %new : i32
  }
  vector.print %sum : i32
  return
}

// CASE: result_steers_a_loop launches=+
func.func @result_steers_a_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @ints100() : () -> !ints
  affine.for %round = 0 to 3 {
    %most = scf.parallel (%i) = (%c0) to (%c100) step (%c1) init (%c0_i32) -> i32 {
      %0 = memref.load %x[%i] : !ints
      scf.reduce(%0 : i32) {
      ^bb0(%a: i32, %b: i32):
        %1 = arith.maxsi %a, %b : i32
        scf.reduce.return %1 : i32
      }
    }
    scf.forall (%i) in (100) {
      %0 = memref.load %x[%i] : !ints
      %1 = arith.addi %0, %most : i32
      memref.store %1, %x[%i] : !ints
    }
  }
  func.call @show(%x) : (!ints) -> ()
  return
}

// CASE: histogram launches=1
func.func @histogram() {
  %c16 = arith.constant 16 : index
  %c3000 = arith.constant 3000 : index
  %c1_i32 = arith.constant 1 : i32
  %c8_i32 = arith.constant 8 : i32
  %x = func.call @ints(%c3000) : (index) -> !ints
  %bins = func.call @ints(%c16) : (index) -> !ints
  scf.forall (%i) in (3000) {
    %0 = memref.load %x[%i] : !ints
    %1 = arith.addi %0, %c8_i32 : i32
    %bin = arith.index_cast %1 : i32 to index
    %old = memref.atomic_rmw addi %c1_i32, %bins[%bin] : (i32, !ints) -> i32
  }
  func.call @show(%bins) : (!ints) -> ()
  return
}

// CASE: dot launches=1
func.func @dot() {
  %c3001 = arith.constant 3001 : index
  %c5_f32 = arith.constant 5.0 : f32
  %x = func.call @floats(%c3001) : (index) -> !floats
  %result = memref.alloca() : memref<f32>
  memref.store %c5_f32, %result[] : memref<f32>
  linalg.dot ins(%x, %x : !floats, !floats) outs(%result : memref<f32>)
  %sum = memref.load %result[] : memref<f32>
  vector.print %sum : f32
  return
}

// CASE: columns launches=1
func.func @columns() {
  %c31 = arith.constant 31 : index
  %c45 = arith.constant 45 : index
  %x = func.call @grid(%c31, %c45) : (index, index) -> !grid
  %y = func.call @ints(%c45) : (index) -> !ints
  linalg.reduce { arith.addi } ins(%x : !grid) outs(%y : !ints) dimensions = [0]
  func.call @show(%y) : (!ints) -> ()
  return
}

// The first of equal values must win, so each row is searched in order.
// CASE: argmax launches=1
func.func @argmax() {
  %c31 = arith.constant 31 : index
  %c45 = arith.constant 45 : index
  %x = func.call @grid(%c31, %c45) : (index, index) -> !grid
  %best = func.call @ints(%c31) : (index) -> !ints
  %where = func.call @ints(%c31) : (index) -> !ints
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
                                   affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%x : !grid) outs(%best, %where : !ints, !ints) {
  ^bb0(%value: i32, %most: i32, %at: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %better = arith.cmpi sgt, %value, %most : i32
    %0 = arith.select %better, %value, %most : i32
    %1 = arith.select %better, %here, %at : i32
    linalg.yield %0, %1 : i32, i32
  }
  func.call @show(%best) : (!ints) -> ()
  func.call @show(%where) : (!ints) -> ()
  return
}

// CASE: by_keys launches=1
func.func @by_keys() {
  %c37 = arith.constant 37 : index
  %c5000 = arith.constant 5000 : index
  %x = func.call @ints(%c5000) : (index) -> !ints
  %bins = func.call @ints(%c37) : (index) -> !ints
  affine.for %i = 0 to 5000 {
    %value = affine.load %x[%i] : !ints
    %wide = arith.index_castui %value : i32 to index
    %key = arith.remui %wide, %c37 : index
    %old = memref.load %bins[%key] : !ints
    %new = arith.addi %old, %value : i32
    memref.store %new, %bins[%key] : !ints
  }
  %all = affine.vector_load %bins[0] : !ints, vector<37xi32>
  vector.print %all : vector<37xi32>
  return
}

// CASE: by_keys_in_order launches=0
func.func @by_keys_in_order() {
  %c3 = arith.constant 3 : index
  %c5000 = arith.constant 5000 : index
  %x = func.call @matrix(%c3, %c5000) : (index, index) -> !matrix
  %bins = func.call @matrix(%c3, %c3) : (index, index) -> !matrix
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 5000 {
    %value = affine.load %x[0, %i] : !matrix
    %key = arith.remui %i, %c3 : index
    %old = memref.load %bins[%c0, %key] : !matrix
    %new = arith.addf %old, %value : f32
    memref.store %new, %bins[%c0, %key] : !matrix
  }
  %all = affine.vector_load %bins[0, 0] : !matrix, vector<3xf32>
  vector.print %all : vector<3xf32>
  return
}
