// Buffers that bufferization or a loop makes must live as long as anything uses them.
// RUN: %compare %s on=discrete,O0,gpu

!tensor = tensor<1000xi32>

func.func private @squares(%plus: i32) -> !tensor {
  %t = tensor.generate {
  ^bb0(%i: index):
    %0 = arith.index_cast %i : index to i32
    %1 = arith.muli %0, %0 : i32
    %2 = arith.addi %1, %plus : i32
    tensor.yield %2 : i32
  } : !tensor
  return %t : !tensor
}

func.func private @show_tensor(%t: !tensor) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %m = memref.alloc(%c1000) : !ints
  scf.for %i = %c0 to %c1000 step %c1 {
    %0 = tensor.extract %t[%i] : !tensor
    memref.store %0, %m[%i] : !ints
  }
  func.call @show(%m) : (!ints) -> ()
  return
}

func.func private @doubled(%t: !tensor) -> !tensor {
  %sum = linalg.add ins(%t, %t : !tensor, !tensor) outs(%t : !tensor) -> !tensor
  return %sum : !tensor
}

func.func private @through_a_call() -> !tensor {
  %c1_i32 = arith.constant 1 : i32
  %0 = call @squares(%c1_i32) : (i32) -> !tensor
  %1 = call @doubled(%0) : (!tensor) -> !tensor
  return %1 : !tensor
}

// CASE: callee_returns_its_argument launches=+
func.func @callee_returns_its_argument() {
  %t = call @through_a_call() : () -> !tensor
  call @show_tensor(%t) : (!tensor) -> ()
  return
}

func.func private @either(%first: i1) -> !tensor {
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %0 = call @squares(%c1_i32) : (i32) -> !tensor
  %1 = call @squares(%c2_i32) : (i32) -> !tensor
  %t = scf.if %first -> !tensor {
    scf.yield %0 : !tensor
  } else {
    scf.yield %1 : !tensor
  }
  return %t : !tensor
}

// CASE: result_of_a_branch launches=+
func.func @result_of_a_branch() {
  %c0 = arith.constant 0 : index
  %zero = func.call @opaque(%c0) : (index) -> index
  %first = arith.cmpi eq, %zero, %c0 : index
  %t = call @either(%first) : (i1) -> !tensor
  call @show_tensor(%t) : (!tensor) -> ()
  return
}

func.func private @iterated(%n: index) -> !tensor {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %start = call @squares(%c1_i32) : (i32) -> !tensor
  %end = scf.for %round = %c0 to %n step %c1 iter_args(%old = %start) -> !tensor {
    %new = func.call @doubled(%old) : (!tensor) -> !tensor
    scf.yield %new : !tensor
  }
  return %end : !tensor
}

// CASE: result_of_a_loop launches=+
func.func @result_of_a_loop() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = call @iterated(%c0) : (index) -> !tensor
  %1 = call @iterated(%c3) : (index) -> !tensor
  call @show_tensor(%0) : (!tensor) -> ()
  call @show_tensor(%1) : (!tensor) -> ()
  return
}

func.func private @twice() -> (!tensor, !tensor) {
  %c1_i32 = arith.constant 1 : i32
  %t = call @squares(%c1_i32) : (i32) -> !tensor
  return %t, %t : !tensor, !tensor
}

// CASE: one_tensor_returned_twice launches=+
func.func @one_tensor_returned_twice() {
  %t:2 = call @twice() : () -> (!tensor, !tensor)
  call @show_tensor(%t#0) : (!tensor) -> ()
  call @show_tensor(%t#1) : (!tensor) -> ()
  return
}

func.func private @consume(%m: memref<1000xi32>) {
  %all = memref.cast %m : memref<1000xi32> to !ints
  func.call @show(%all) : (!ints) -> ()
  memref.dealloc %m : memref<1000xi32>
  return
}

// CASE: callee_frees_the_buffer launches=+
func.func @callee_frees_the_buffer() {
  %c1_i32 = arith.constant 1 : i32
  %t = call @squares(%c1_i32) : (i32) -> !tensor
  %m = bufferization.to_buffer %t : !tensor to memref<1000xi32>
  call @consume(%m) : (memref<1000xi32>) -> ()
  return
}

// Each round reads the buffer of the round before, so the two cannot share memory.
// CASE: buffers_passed_along_a_loop launches=?
func.func @buffers_passed_along_a_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @ints100() : () -> !ints
  scf.forall (%i) in (100) {
    %start = memref.alloc() : memref<2xi32>
    %seed = memref.load %y[%i] : !ints
    memref.store %seed, %start[%c0] : memref<2xi32>
    memref.store %c1_i32, %start[%c1] : memref<2xi32>
    %end = scf.for %round = %c0 to %c9 step %c1 iter_args(%old = %start) -> memref<2xi32> {
      %new = memref.alloc() : memref<2xi32>
      %0 = memref.load %old[%c1] : memref<2xi32>
      memref.store %0, %new[%c0] : memref<2xi32>
      %1 = memref.load %old[%c0] : memref<2xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %new[%c1] : memref<2xi32>
      memref.dealloc %old : memref<2xi32>
      scf.yield %new : memref<2xi32>
    }
    %result = memref.load %end[%c1] : memref<2xi32>
    memref.store %result, %y[%i] : !ints
    memref.dealloc %end : memref<2xi32>
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: never_freed_along_a_loop launches=?
func.func @never_freed_along_a_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @ints100() : () -> !ints
  %rounds = func.call @opaque(%c9) : (index) -> index
  scf.forall (%i) in (100) {
    %start = memref.alloc() : memref<2xi32>
    %seed = memref.load %y[%i] : !ints
    memref.store %seed, %start[%c0] : memref<2xi32>
    memref.store %c1_i32, %start[%c1] : memref<2xi32>
    %end = scf.for %round = %c0 to %rounds step %c1 iter_args(%old = %start) -> memref<2xi32> {
      %new = memref.alloc() : memref<2xi32>
      %0 = memref.load %old[%c1] : memref<2xi32>
      memref.store %0, %new[%c0] : memref<2xi32>
      %1 = memref.load %old[%c0] : memref<2xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %new[%c1] : memref<2xi32>
      scf.yield %new : memref<2xi32>
    }
    %result = memref.load %end[%c1] : memref<2xi32>
    memref.store %result, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// On a stack, these would add up to 80 MB.
// CASE: temporary_in_a_long_loop launches=1
func.func @temporary_in_a_long_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c4000 = arith.constant 4000 : index
  %c5000 = arith.constant 5000 : index
  %c3_i32 = arith.constant 3 : i32
  %y = func.call @ints(%c40) : (index) -> !ints
  scf.forall (%i) in (40) {
    scf.for %round = %c0 to %c5000 step %c1 {
      %scratch = memref.alloc() : memref<4000xi32>
      %at = arith.remui %round, %c4000 : index
      %0 = memref.load %y[%i] : !ints
      memref.store %0, %scratch[%at] : memref<4000xi32>
      %1 = memref.load %scratch[%at] : memref<4000xi32>
      %2 = arith.addi %1, %c3_i32 : i32
      memref.store %2, %y[%i] : !ints
      memref.dealloc %scratch : memref<4000xi32>
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: reallocated launches=2
func.func @reallocated() {
  %c60 = arith.constant 60 : index
  %x = func.call @ints100() : () -> !ints
  linalg.mul ins(%x, %x : !ints, !ints) outs(%x : !ints)
  %y = memref.realloc %x(%c60) : !ints to !ints
  linalg.add ins(%y, %y : !ints, !ints) outs(%y : !ints)
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: read_through_a_pointer launches=1
func.func @read_through_a_pointer() {
  %c77_i32 = arith.constant 77 : i32
  %x = func.call @ints100() : () -> !ints
  %address = memref.extract_aligned_pointer_as_index %x : !ints -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  linalg.fill ins(%c77_i32 : i32) outs(%x : !ints)
  %first = llvm.load %pointer : !llvm.ptr -> i32
  vector.print %first : i32
  return
}
