// The upstream dialects that a kernel may use, and views with results.
// RUN: %check %s

// CASE: view_with_results
offload.kernel @pad(%short: !out, %long: !out) {
  %cm1_i32 = arith.constant -1 : i32
  %c9_i32 = arith.constant 9 : i32
  %v = offload.view %mine = %short[] : !out as memref<i32> -> i32 {
    %old = memref.load %mine[] : memref<i32>
    memref.store %c9_i32, %mine[] : memref<i32>
    offload.yield %old : i32
  } else {
    offload.yield %cm1_i32 : i32
  }
  offload.view %mine = %long[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @view_with_results() {
  %c3 = arith.constant 3 : index
  %short = func.call @iota(%c3) : (index) -> !ints
  %long = func.call @iota8() : () -> !ints
  offload.launch @pad(%short, %long) : !ints, !ints
  // CHECK: ( 0, 1, 2, -1, -1, -1, -1, -1 )
  func.call @show8(%long) : (!ints) -> ()
  // CHECK: 27
  func.call @show_sum(%short) : (!ints) -> ()
  return
}

// Counts the steps of the Collatz sequence from id + 1.
// CASE: blocks_and_callee_with_region
func.func private @put(%y: !out, %v: i32) {
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  return
}
offload.kernel @collatz(%y: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  %id = gpu.global_id x
  %whole = arith.index_cast %id : index to i32
  %start = arith.addi %whole, %c1_i32 : i32
  cf.br ^test(%start, %c0_i32 : i32, i32)
^test(%n: i32, %steps: i32):
  %done = arith.cmpi eq, %n, %c1_i32 : i32
  cf.cond_br %done, ^end, ^step
^step:
  %odd = arith.trunci %n : i32 to i1
  %half = arith.shrui %n, %c1_i32 : i32
  %triple = arith.muli %n, %c3_i32 : i32
  %up = arith.addi %triple, %c1_i32 : i32
  %next = arith.select %odd, %up, %half : i32
  %more = arith.addi %steps, %c1_i32 : i32
  cf.br ^test(%next, %more : i32, i32)
^end:
  func.call @put(%y, %steps) : (!out, i32) -> ()
  offload.return
}
func.func @blocks_and_callee_with_region() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @collatz(%y) : !ints
  // CHECK: ( 0, 1, 7, 2, 5, 8, 16, 3 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: vectors_and_private_memory
offload.kernel @window_sum(%x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c100_i32 = arith.constant 100 : i32
  %own = memref.alloca() : memref<4xi32>
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %window = vector.transfer_read %x[%i], %c100_i32 : !ints, vector<4xi32>
    vector.store %window, %own[%c0] : memref<4xi32>, vector<4xi32>
    %sum = affine.for %k = 0 to 4 iter_args(%so_far = %c0_i32) -> i32 {
      %v = affine.load %own[%k] : memref<4xi32>
      %next = arith.addi %so_far, %v : i32
      affine.yield %next : i32
    }
    %max = vector.reduction <maxsi>, %window : vector<4xi32> into i32
    %both = arith.addi %sum, %max : i32
    affine.store %both, %mine[] : memref<i32>
  }
  offload.return
}
func.func @vectors_and_private_memory() {
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @window_sum(%x, %y) : !ints, !ints
  // CHECK: ( 9, 14, 19, 24, 29, 218, 313, 407 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// round(100 sin(|(x + 2i)^2|)), which is round(100 sin(x^2 + 4)).
// CASE: complex_and_math
offload.kernel @wave(%y: !out) {
  %two = arith.constant 2.0 : f64
  %hundred = arith.constant 100.0 : f64
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %x = arith.sitofp %old : i32 to f64
    %z = complex.create %x, %two : complex<f64>
    %square = complex.mul %z, %z : complex<f64>
    %length = complex.abs %square : complex<f64>
    %sine = math.sin %length : f64
    %scaled = arith.mulf %sine, %hundred : f64
    %rounded = math.round %scaled : f64
    %new = arith.fptosi %rounded : f64 to i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @complex_and_math() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @wave(%y) : !ints
  // CHECK: ( -76, -96, 99, 42, 91, -66, 75, 40 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// (1 + 2^-12)^2 - (1 + 2^-11) is 0 if the product is rounded, and 2^-24 if not.
// CASE: no_fma_without_contract
!real = !offload.region<f32, #offload.linear>
offload.kernel @residue(%a: f32, %b: f32, %y: !real) {
  offload.view %mine = %y[] : !real as memref<f32> {
    %square = arith.mulf %a, %a : f32
    %v = arith.subf %square, %b : f32
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}
func.func @no_fma_without_contract() {
  %c1 = arith.constant 1 : index
  %one = func.call @opaque(%c1) : (index) -> index
  %whole = arith.index_cast %one : index to i32
  %unit = arith.sitofp %whole : i32 to f32
  %small = arith.constant 0.000244140625 : f32
  %a = arith.addf %unit, %small : f32
  %b = arith.addf %a, %small : f32
  %y = memref.alloca() : memref<f32>
  offload.launch @residue(%a, %b, %y) : f32, f32, memref<f32>
  %v = memref.load %y[] : memref<f32>
  // CHECK: 0
  vector.print %v : f32
  return
}

// CASE: copy_into_a_tile
!rows = !offload.region<?x?xi32, #offload.tile<1x*>>
offload.kernel @copy_rows(%x: !ints, %m: !rows) {
  offload.view %row = %m[%i] : !rows as !ints {
    %from = memref.subview %x[%i] [5] [2] : !ints to memref<5xi32, strided<[2], offset: ?>>
    %to = memref.cast %row : !ints to memref<5xi32>
    memref.copy %from, %to : memref<5xi32, strided<[2], offset: ?>> to memref<5xi32>
  }
  offload.return
}
func.func @copy_into_a_tile() {
  %c11 = arith.constant 11 : index
  %x = func.call @iota(%c11) : (index) -> !ints
  %m = func.call @grid3x5() : () -> !grid
  offload.launch @copy_rows(%x, %m) : !ints, !grid
  // CHECK: ( 0, 2, 4, 6, 8 )
  // CHECK: ( 1, 3, 5, 7, 9 )
  // CHECK: ( 2, 4, 6, 8, 10 )
  func.call @show3x5(%m) : (!grid) -> ()
  return
}

// CASE: prints
offload.kernel @speak(%v: f32) {
  %c70 = arith.constant 70 : index
  %id = gpu.global_id x
  %whole = arith.index_cast %id : index to i32
  %chosen = arith.cmpi eq, %id, %c70 : index
  scf.if %chosen {
    gpu.printf "thread %d has %.2f\n", %whole, %v : i32, f32
  }
  offload.return
}
func.func @prints() {
  %c100 = arith.constant 100 : index
  %c1_i32 = arith.constant 1 : i32
  %v = arith.constant 2.5 : f32
  // CHECK: thread 70 has 2.50
  offload.launch @speak(%v) threads(%c100) : f32
  offload.sync
  // CHECK: 1
  vector.print %c1_i32 : i32
  return
}
