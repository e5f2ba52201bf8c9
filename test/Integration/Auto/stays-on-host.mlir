// Loops that would give another result as kernels, or cannot be one.
// RUN: %compare %s on=discrete,O2,gpu

// CASE: recurrence launches=0
func.func @recurrence() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 1 to 100 {
    %0 = affine.load %y[%i - 1] : !ints
    %1 = affine.load %y[%i] : !ints
    %2 = arith.addi %0, %1 : i32
    affine.store %2, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: reads_ahead launches=0
func.func @reads_ahead() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 99 {
    %0 = affine.load %y[%i + 1] : !ints
    affine.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: halves_that_overlap_by_one launches=0
func.func @halves_that_overlap_by_one() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 50 {
    %0 = affine.load %y[%i] : !ints
    affine.store %0, %y[%i + 49] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: distance_not_known launches=0
func.func @distance_not_known() {
  %c3 = arith.constant 3 : index
  %y = func.call @ints100() : () -> !ints
  %distance = func.call @opaque(%c3) : (index) -> index
  affine.for %i = 0 to 50 {
    %0 = affine.load %y[%i] : !ints
    affine.store %0, %y[%i + symbol(%distance)] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: last_store_wins launches=0
func.func @last_store_wins() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 {
    %0 = arith.index_cast %i : index to i32
    affine.store %0, %y[%i floordiv 2] : !ints
  }
  affine.for %i = 0 to 100 {
    %0 = arith.index_cast %i : index to i32
    affine.store %0, %y[%i mod 7 + 60] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: scatter launches=0
func.func @scatter() {
  %c16 = arith.constant 16 : index
  %c8_i32 = arith.constant 8 : i32
  %x = func.call @ints100() : () -> !ints
  %y = func.call @ints(%c16) : (index) -> !ints
  affine.for %i = 0 to 100 {
    %0 = affine.load %x[%i] : !ints
    %1 = arith.addi %0, %c8_i32 : i32
    %at = arith.index_cast %1 : i32 to index
    %2 = arith.index_cast %i : index to i32
    memref.store %2, %y[%at] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: overlapping_vectors launches=0
func.func @overlapping_vectors() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 96 step 2 {
    %0 = affine.vector_load %y[%i] : !ints, vector<4xi32>
    %1 = arith.addi %0, %0 : vector<4xi32>
    affine.vector_store %1, %y[%i] : !ints, vector<4xi32>
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: running_sum_is_stored launches=0
func.func @running_sum_is_stored() {
  %c0_i32 = arith.constant 0 : i32
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 iter_args(%old = %c0_i32) -> i32 {
    %0 = affine.load %y[%i] : !ints
    %new = arith.addi %old, %0 : i32
    affine.store %new, %y[%i] : !ints
    affine.yield %new : i32
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: horner launches=0
func.func @horner() {
  %c0_i32 = arith.constant 0 : i32
  %c3_i32 = arith.constant 3 : i32
  %x = func.call @ints100() : () -> !ints
  %value = affine.for %i = 0 to 100 iter_args(%old = %c0_i32) -> i32 {
    %0 = affine.load %x[%i] : !ints
    %1 = arith.muli %old, %c3_i32 : i32
    %new = arith.addi %1, %0 : i32
    affine.yield %new : i32
  }
  vector.print %value : i32
  return
}

// CASE: horner_in_linalg launches=0
func.func @horner_in_linalg() {
  %c0_i32 = arith.constant 0 : i32
  %c3_i32 = arith.constant 3 : i32
  %x = func.call @ints100() : () -> !ints
  %result = memref.alloca() : memref<i32>
  memref.store %c0_i32, %result[] : memref<i32>
  linalg.reduce ins(%x : !ints) outs(%result : memref<i32>) dimensions = [0] (%in: i32, %old: i32) {
    %0 = arith.muli %old, %c3_i32 : i32
    %new = arith.addi %0, %in : i32
    linalg.yield %new : i32
  }
  %value = memref.load %result[] : memref<i32>
  vector.print %value : i32
  return
}

// Each iteration sees the count so far, so their order matters.
// CASE: tickets launches=0
func.func @tickets() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @ints100() : () -> !ints
  %counter = func.call @ints(%c1) : (index) -> !ints
  affine.for %i = 0 to 100 {
    %ticket = memref.atomic_rmw addi %c1_i32, %counter[%c0] : (i32, !ints) -> i32
    affine.store %ticket, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: prints launches=0
func.func @prints() {
  %c0_i32 = arith.constant 0 : i32
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 5 {
    %0 = affine.load %y[%i] : !ints
    vector.print %0 : i32
    affine.store %c0_i32, %y[%i] : !ints
  }
  return
}

func.func private @abs(i32) -> i32

// CASE: calls_the_c_library launches=0
func.func @calls_the_c_library() {
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %0 = memref.load %y[%i] : !ints
    %1 = func.call @abs(%0) : (i32) -> i32
    memref.store %1, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

func.func private @triangle(%n: i32) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %c0_i32 : i32
  %sum = scf.if %done -> i32 {
    scf.yield %c0_i32 : i32
  } else {
    %less = arith.subi %n, %c1_i32 : i32
    %rest = func.call @triangle(%less) : (i32) -> i32
    %0 = arith.addi %rest, %n : i32
    scf.yield %0 : i32
  }
  return %sum : i32
}

// CASE: recursion launches=0
func.func @recursion() {
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %0 = memref.load %y[%i] : !ints
    %1 = func.call @triangle(%0) : (i32) -> i32
    memref.store %1, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: heap launches=0
func.func @heap() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %y = func.call @ints100() : () -> !ints
  scf.parallel (%i) = (%c1) to (%c100) step (%c1) {
    %scratch = memref.alloc(%i) : !ints
    %0 = arith.index_cast %i : index to i32
    scf.for %j = %c0 to %i step %c1 {
      memref.store %0, %scratch[%j] : !ints
    }
    %1 = memref.load %scratch[%c0] : !ints
    memref.store %1, %y[%i] : !ints
    memref.dealloc %scratch : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

memref.global "private" @count : memref<i32> = dense<0>

func.func private @next() -> i32 {
  %c1_i32 = arith.constant 1 : i32
  %count = memref.get_global @count : memref<i32>
  %old = memref.load %count[] : memref<i32>
  %new = arith.addi %old, %c1_i32 : i32
  memref.store %new, %count[] : memref<i32>
  return %new : i32
}

// CASE: callee_keeps_state launches=0
func.func @callee_keeps_state() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 {
    %0 = func.call @next() : () -> i32
    affine.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}
