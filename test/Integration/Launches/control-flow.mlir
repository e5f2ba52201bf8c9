// Launches inside the host's loops, branches, blocks and calls.
// RUN: %check %s

// CASE: host_writes_in_loop
func.func @host_writes_in_loop() {
  %c0_i32 = arith.constant 0 : i32
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 4 {
    offload.launch @bump(%y) : !ints
    memref.store %c0_i32, %y[%i] : !ints
  }
  // CHECK: ( 300, 200, 100, 0, 404, 405, 406, 407 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: while_reads_result
func.func @while_reads_result() {
  %c7 = arith.constant 7 : index
  %c300_i32 = arith.constant 300 : i32
  %y = func.call @iota8() : () -> !ints
  scf.while : () -> () {
    %v = memref.load %y[%c7] : !ints
    %more = arith.cmpi slt, %v, %c300_i32 : i32
    scf.condition(%more)
  } do {
    offload.launch @bump(%y) : !ints
    scf.yield
  }
  // CHECK: ( 300, 301, 302, 303, 304, 305, 306, 307 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: branches_and_selects
func.func @branches_and_selects() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 3 {
    %middle = arith.cmpi eq, %i, %c1 : index
    %either = arith.select %middle, %x, %y : !ints
    offload.launch @bump(%either) : !ints
    scf.if %middle {
      memref.store %c0_i32, %x[%c0] : !ints
    } else {
      offload.launch @bump(%x) : !ints
    }
  }
  // CHECK: ( 100, 301, 302, 303, 304, 305, 306, 307 )
  func.call @show8(%x) : (!ints) -> ()
  // CHECK: ( 200, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: blocks
func.func @blocks() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  cf.br ^loop(%c0, %x, %y : index, !ints, !ints)
^loop(%i: index, %from: !ints, %to: !ints):
  offload.launch @add(%from, %from, %to) : !ints, !ints, !ints
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi slt, %next, %c3 : index
  cf.cond_br %more, ^loop(%next, %to, %from : index, !ints, !ints), ^done
^done:
  // CHECK: ( 0, 8, 16, 24, 32, 40, 48, 56 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: recursion
func.func private @repeat(%n: index, %y: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %more = arith.cmpi sgt, %n, %c0 : index
  scf.if %more {
    offload.launch @bump(%y) : !ints
    %fewer = arith.subi %n, %c1 : index
    func.call @repeat(%fewer, %y) : (index, !ints) -> ()
    memref.store %c0_i32, %y[%n] : !ints
  }
  return
}
func.func @recursion() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  func.call @repeat(%c3, %y) : (index, !ints) -> ()
  // CHECK: ( 300, 0, 0, 0, 304, 305, 306, 307 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The allocator hands out the same address each time.
// CASE: freed_and_reallocated
func.func @freed_and_reallocated() {
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 3 {
    %t = func.call @iota8() : () -> !ints
    offload.launch @bump(%t) : !ints
    offload.launch @add(%t, %t, %y) : !ints, !ints, !ints
    memref.dealloc %t : !ints
  }
  // CHECK: ( 200, 202, 204, 206, 208, 210, 212, 214 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// Long enough to be replayed as a graph, with a scalar that changes at each step.
// CASE: many_small_launches
offload.kernel @add_scalar(%v: i32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %v : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @many_small_launches() {
  %y = func.call @iota8() : () -> !ints
  affine.for %i = 0 to 1001 {
    offload.launch @bump(%y) : !ints
  }
  affine.for %i = 0 to 1001 {
    %v = arith.index_cast %i : index to i32
    offload.launch @add_scalar(%v, %y) : i32, !ints
  }
  // CHECK: ( 600600, 600601, 600602, 600603, 600604, 600605, 600606, 600607 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
