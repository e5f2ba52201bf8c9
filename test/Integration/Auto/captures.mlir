// What a loop uses from outside comes along: scalars, globals and functions.
// RUN: %compare %s

// CASE: scalars_of_many_types launches=1
func.func @scalars_of_many_types() {
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  %c2_f32 = arith.constant 2.0 : f32
  %y = func.call @floats(%c100) : (index) -> !floats
  %n = func.call @opaque(%c3) : (index) -> index
  %byte = arith.index_cast %n : index to i8
  %flag = arith.cmpi eq, %n, %c3 : index
  %half = arith.sitofp %byte : i8 to f16
  %double = arith.sitofp %byte : i8 to f64
  %single = arith.truncf %double : f64 to f32
  %pair = complex.create %single, %c2_f32 : complex<f32>
  %lanes = vector.broadcast %single : f32 to vector<4xf32>
  scf.forall (%i) in (100) {
    %old = memref.load %y[%i] : !floats
    %z = complex.create %old, %old : complex<f32>
    %product = complex.mul %z, %pair : complex<f32>
    %0 = complex.im %product : complex<f32>
    %1 = vector.reduction <add>, %lanes, %0 : vector<4xf32> into f32
    %2 = arith.extf %half : f16 to f32
    %3 = arith.addf %1, %2 : f32
    %4 = arith.extf %3 : f32 to f64
    %5 = arith.mulf %4, %double : f64
    %6 = arith.truncf %5 : f64 to f32
    %7 = arith.select %flag, %6, %old : f32
    memref.store %7, %y[%i] : !floats
  }
  func.call @show_floats(%y) : (!floats) -> ()
  return
}

memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
memref.global "private" @factor : memref<i32> = dense<1>
memref.global "private" @output : memref<100xi32> = dense<1>

func.func private @prime(%i: index) -> i32 {
  %c4 = arith.constant 4 : index
  %primes = memref.get_global @primes : memref<4xi32>
  %at = arith.remui %i, %c4 : index
  %0 = memref.load %primes[%at] : memref<4xi32>
  return %0 : i32
}

func.func private @scaled_prime(%i: index) -> i32 {
  %factor = memref.get_global @factor : memref<i32>
  %0 = memref.load %factor[] : memref<i32>
  %1 = call @prime(%i) : (index) -> i32
  %2 = arith.muli %0, %1 : i32
  return %2 : i32
}

// CASE: constant_global_in_a_callee launches=1
func.func @constant_global_in_a_callee() {
  %c7 = arith.constant 7 : index
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 {
    %0 = func.call @prime(%i) : (index) -> i32
    affine.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  %on_the_host = call @prime(%c7) : (index) -> i32
  vector.print %on_the_host : i32
  return
}

// CASE: global_that_the_host_changes launches=3
func.func @global_that_the_host_changes() {
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %c5_i32 = arith.constant 5 : i32
  %y = func.call @ints100() : () -> !ints
  %factor = memref.get_global @factor : memref<i32>
  scf.for %round = %c2_i32 to %c5_i32 step %c1_i32 : i32 {
    memref.store %round, %factor[] : memref<i32>
    scf.forall (%i) in (100) {
      %0 = func.call @scaled_prime(%i) : (index) -> i32
      %1 = memref.load %y[%i] : !ints
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %y[%i] : !ints
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

func.func private @show_output() {
  %output = memref.get_global @output : memref<100xi32>
  %all = memref.cast %output : memref<100xi32> to !ints
  func.call @show(%all) : (!ints) -> ()
  return
}

// CASE: global_as_the_output launches=1
func.func @global_as_the_output() {
  affine.for %i = 10 to 90 {
    %output = memref.get_global @output : memref<100xi32>
    %0 = arith.index_cast %i : index to i32
    affine.store %0, %output[%i] : memref<100xi32>
  }
  call @show_output() : () -> ()
  return
}

func.func private @collatz_steps(%start: index) -> i32 {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  cf.br ^test(%start, %c0_i32 : index, i32)
^test(%n: index, %steps: i32):
  %done = arith.cmpi ule, %n, %c1 : index
  cf.cond_br %done, ^end, ^step
^step:
  %bit = arith.andi %n, %c1 : index
  %odd = arith.cmpi eq, %bit, %c1 : index
  %half = arith.shrui %n, %c1 : index
  %0 = arith.muli %n, %c3 : index
  %triple = arith.addi %0, %c1 : index
  %next = arith.select %odd, %triple, %half : index
  %more = arith.addi %steps, %c1_i32 : i32
  cf.br ^test(%next, %more : index, i32)
^end:
  return %steps : i32
}

// CASE: callee_with_branches launches=1
func.func @callee_with_branches() {
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %0 = func.call @collatz_steps(%i) : (index) -> i32
    memref.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

func.func private @row_sum(%x: !grid, %i: index) -> i32 {
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %n = memref.dim %x, %c1 : !grid
  %sum = affine.for %j = 0 to %n iter_args(%old = %c0_i32) -> i32 {
    %0 = affine.load %x[symbol(%i), %j] : !grid
    %new = arith.addi %old, %0 : i32
    affine.yield %new : i32
  }
  return %sum : i32
}

// The callee's own loop must not become a launch inside a kernel.
// CASE: callee_with_a_parallel_loop launches=+
func.func @callee_with_a_parallel_loop() {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %x = func.call @grid20x20() : () -> !grid
  %y = func.call @ints(%c20) : (index) -> !ints
  scf.forall (%i) in (20) {
    %0 = func.call @row_sum(%x, %i) : (!grid, index) -> i32
    memref.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  %first = call @row_sum(%x, %c0) : (!grid, index) -> i32
  vector.print %first : i32
  return
}

func.func private @square_at(%y: !ints, %i: index) {
  %0 = memref.load %y[%i] : !ints
  %1 = arith.muli %0, %0 : i32
  memref.store %1, %y[%i] : !ints
  return
}

// CASE: callee_that_stores launches=1
func.func @callee_that_stores() {
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    func.call @square_at(%y, %i) : (!ints, index) -> ()
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: size_of_the_output launches=1
func.func @size_of_the_output() {
  %c0 = arith.constant 0 : index
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (60) {
    %n = memref.dim %y, %c0 : !ints
    %0 = arith.index_cast %n : index to i32
    memref.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: assertion launches=1
func.func @assertion() {
  %c8_i32 = arith.constant 8 : i32
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %0 = memref.load %y[%i] : !ints
    %small = arith.cmpi slt, %0, %c8_i32 : i32
    cf.assert %small, "too large"
    %1 = math.absi %0 : i32
    memref.store %1, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// The remainder would trap if it moved out of its branch.
// CASE: guarded_division launches=1
func.func @guarded_division() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %y = func.call @ints100() : () -> !ints
  %zero = func.call @opaque(%c0) : (index) -> index
  scf.forall (%i) in (100) {
    %safe = arith.cmpi ne, %zero, %c0 : index
    %value = scf.if %safe -> index {
      %0 = arith.remui %c7, %zero : index
      scf.yield %0 : index
    } else {
      scf.yield %i : index
    }
    %1 = arith.index_cast %value : index to i32
    memref.store %1, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}
