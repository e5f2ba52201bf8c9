// Nests in which the obvious launch would be wrong, or far too large.
// RUN: %compare %s

// CASE: bound_with_a_division launches=1
func.func @bound_with_a_division() {
  %x = call @ints100() : () -> !ints
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  %seven = arith.constant 7 : i32
  %parts = call @opaque(%c3) : (index) -> index
  affine.for %i = 0 to affine_map<()[n, parts] -> (n ceildiv parts)>()[%c100, %parts] {
    affine.store %seven, %x[%i] : !ints
  }
  call @show(%x) : (!ints) -> ()
  return
}

// The row does not exist, and so must not be transferred.
// CASE: guarded_subview launches=?
func.func @guarded_subview() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %far = arith.constant 100000000000 : index
  %m = call @grid20x20() : () -> !grid
  %y = call @ints(%c20) : (index) -> !ints
  %row = call @opaque(%far) : (index) -> index
  scf.parallel (%i) = (%c0) to (%c20) step (%c1) {
    %exists = arith.cmpi ult, %row, %c20 : index
    scf.if %exists {
      %part = memref.subview %m[%row, 0] [1, 20] [1, 1] : !grid to memref<20xi32, strided<[1], offset: ?>>
      %0 = memref.load %part[%i] : memref<20xi32, strided<[1], offset: ?>>
      memref.store %0, %y[%i] : !ints
    }
  }
  call @show(%y) : (!ints) -> ()
  return
}

// CASE: subview_in_an_empty_loop launches=?
func.func @subview_in_an_empty_loop() {
  %c0 = arith.constant 0 : index
  %far = arith.constant 100000000000 : index
  %seven = arith.constant 7 : i32
  %m = call @grid20x20() : () -> !grid
  %y = call @ints100() : () -> !ints
  %row = call @opaque(%far) : (index) -> index
  %none = call @opaque(%c0) : (index) -> index
  affine.for %i = 0 to 20 {
    affine.store %seven, %y[%i] : !ints
    affine.for %j = 0 to %none {
      %part = memref.subview %m[%row, 0] [1, 20] [1, 1] : !grid to memref<20xi32, strided<[1], offset: ?>>
      %0 = memref.load %part[%i] : memref<20xi32, strided<[1], offset: ?>>
      affine.store %0, %y[%i] : !ints
    }
  }
  call @show(%y) : (!ints) -> ()
  return
}

// CASE: subview_before_an_empty_loop launches=?
func.func @subview_before_an_empty_loop() {
  %c0 = arith.constant 0 : index
  %far = arith.constant 100000000000 : index
  %seven = arith.constant 7 : i32
  %m = call @grid20x20() : () -> !grid
  %y = call @ints100() : () -> !ints
  %row = call @opaque(%far) : (index) -> index
  %none = call @opaque(%c0) : (index) -> index
  %part = memref.subview %m[%row, 0] [1, 20] [1, 1] : !grid to memref<20xi32, strided<[1], offset: ?>>
  affine.for %i = 0 to 20 {
    affine.store %seven, %y[%i] : !ints
    affine.for %j = 0 to %none {
      %0 = memref.load %part[%i] : memref<20xi32, strided<[1], offset: ?>>
      affine.store %0, %y[%i] : !ints
    }
  }
  call @show(%y) : (!ints) -> ()
  return
}

// CASE: unused_temporary launches=1
func.func @unused_temporary() {
  %x = call @ints100() : () -> !ints
  %seven = arith.constant 7 : i32
  affine.for %i = 0 to 100 {
    %t = memref.alloc() : memref<4xi32>
    memref.dealloc %t : memref<4xi32>
    affine.store %seven, %x[%i] : !ints
  }
  call @show(%x) : (!ints) -> ()
  return
}

// Only the outer loop lets its atomics run in any order.
// CASE: tickets_down_columns launches=1
func.func @tickets_down_columns() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = arith.constant 64 : index
  %n = arith.constant 3000 : index
  %one = arith.constant 1 : i32
  %next = call @ints(%columns) : (index) -> !ints
  %m = call @grid(%n, %columns) : (index, index) -> !grid
  scf.parallel (%i) = (%c0) to (%columns) step (%c1) {
    scf.for %j = %c0 to %n step %c1 {
      %ticket = memref.atomic_rmw addi %one, %next[%i] : (i32, !ints) -> i32
      memref.store %ticket, %m[%j, %i] : !grid
    }
  }
  call @show_grid(%m) : (!grid) -> ()
  return
}

// The hash wraps to a negative number, so two iterations store to one element.
// CASE: remainder_of_a_wrapped_product launches=0
func.func @remainder_of_a_wrapped_product() {
  %c4 = arith.constant 4 : index
  %four = arith.constant 4 : i32
  %mask = arith.constant 65535 : i32
  %prime = arith.constant 1000000007 : i32
  %x = call @ints100() : () -> !ints
  affine.for %i = 1 to 25 {
    %narrow = arith.index_cast %i : index to i32
    %low = arith.andi %narrow, %mask : i32
    %hash = arith.muli %low, %prime : i32
    %rest = arith.remsi %hash, %four : i32
    %offset = arith.index_cast %rest : i32 to index
    %base = arith.muli %i, %c4 : index
    %at = arith.addi %base, %offset : index
    memref.store %narrow, %x[%at] : !ints
  }
  call @show(%x) : (!ints) -> ()
  return
}

// Interleaved threads would each need their own copy on one stack.
// CASE: large_scratch launches=?
func.func @large_scratch() {
  %x = call @ints100() : () -> !ints
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %n = arith.constant 65536 : index
  scf.parallel (%i) = (%c0) to (%c20) step (%c1) {
    %t = memref.alloca() : memref<65536xi32>
    %v = memref.load %x[%i] : !ints
    scf.for %k = %c0 to %n step %c1 {
      %w = arith.index_cast %k : index to i32
      %u = arith.addi %w, %v : i32
      memref.store %u, %t[%k] : memref<65536xi32>
    }
    %r = memref.load %t[%i] : memref<65536xi32>
    memref.store %r, %x[%i] : !ints
  }
  call @show(%x) : (!ints) -> ()
  return
}

// One thread for each strip and each element of the whole would be 5e11 threads.
// CASE: strips launches=1
func.func @strips() {
  %c = arith.constant 4000000 : index
  %n = call @opaque(%c) : (index) -> index
  %x = call @ints(%n) : (index) -> !ints
  affine.for %strip = 0 to %n step 32 {
    affine.for %i = affine_map<(s) -> (s)>(%strip) to min affine_map<(s)[n] -> (s + 32, n)>(%strip)[%n] {
      %0 = affine.load %x[%i] : !ints
      %1 = arith.addi %0, %0 : i32
      affine.store %1, %x[%i] : !ints
    }
  }
  call @show(%x) : (!ints) -> ()
  return
}

// The limit says nothing of how long the rows are.
// CASE: loaded_bound_with_a_limit launches=1
func.func @loaded_bound_with_a_limit() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 4000000000000 : index
  %seven = arith.constant 7 : i32
  %lengths = call @ints100() : () -> !ints
  %m = call @grid20x20() : () -> !grid
  affine.for %i = 0 to 20 {
    %0 = affine.load %lengths[%i] : !ints
    %length = arith.index_cast %0 : i32 to index
    %end = arith.minsi %length, %limit : index
    scf.for %j = %c0 to %end step %c1 {
      memref.store %seven, %m[%i, %j] : !grid
    }
  }
  call @show_grid(%m) : (!grid) -> ()
  return
}

// The host combines 40 terms, and needs room for no more.
// CASE: unknown_combiner_with_a_long_step launches=?
func.func @unknown_combiner_with_a_long_step() {
  %c0 = arith.constant 0 : index
  %end = arith.constant 40000000000000 : index
  %step = arith.constant 1000000000000 : index
  %last = scf.parallel (%i) = (%c0) to (%end) step (%step) init(%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %greater = arith.cmpi ugt, %a, %b : index
      %0 = arith.select %greater, %a, %b : index
      scf.reduce.return %0 : index
    }
  }
  vector.print %last : index
  return
}

// CASE: tiled_in_two_dimensions launches=1
func.func @tiled_in_two_dimensions() {
  %c18 = arith.constant 18 : index
  %m = call @grid20x20() : () -> !grid
  %n = call @opaque(%c18) : (index) -> index
  affine.for %row = 1 to %n step 8 {
    affine.for %column = 0 to %n step 7 {
      affine.for %i = affine_map<(s) -> (s)>(%row) to min affine_map<(s)[n] -> (s + 8, n)>(%row)[%n] {
        affine.for %j = affine_map<(s) -> (s)>(%column)
            to min affine_map<(s)[n] -> (s + 7, n)>(%column)[%n] step 2 {
          %old = affine.load %m[%i, %j] : !grid
          %new = arith.muli %old, %old : i32
          affine.store %new, %m[%i, %j] : !grid
        }
      }
    }
  }
  call @show_grid(%m) : (!grid) -> ()
  return
}

// Windows overlap, so one thread must keep each element through all the steps.
// CASE: sliding_window launches=?
func.func @sliding_window() {
  %three = arith.constant 3 : i32
  %x = call @ints100() : () -> !ints
  affine.for %t = 0 to 60 {
    affine.for %j = affine_map<(t) -> (t)>(%t) to affine_map<(t) -> (t + 40)>(%t) {
      %old = affine.load %x[%j] : !ints
      %step = arith.index_cast %t : index to i32
      %0 = arith.muli %old, %three : i32
      %new = arith.addi %0, %step : i32
      affine.store %new, %x[%j] : !ints
    }
  }
  call @show(%x) : (!ints) -> ()
  return
}

// Each row's second step goes to element 0, though its counter stays in the row.
// CASE: carried_index_leaves_its_row launches=0
func.func @carried_index_leaves_its_row() {
  %x = call @ints100() : () -> !ints
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  affine.for %i = 0 to 50 {
    %first = arith.muli %i, %c2 : index
    %end = arith.addi %first, %c2 : index
    %row = arith.index_cast %i : index to i32
    scf.for %k = %first to %end step %c1 iter_args(%at = %first) -> index {
      %old = memref.load %x[%at] : !ints
      %new = arith.subi %row, %old : i32
      memref.store %new, %x[%at] : !ints
      scf.yield %c0 : index
    }
  }
  call @show(%x) : (!ints) -> ()
  return
}
