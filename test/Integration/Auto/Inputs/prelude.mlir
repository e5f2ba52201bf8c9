// What compare.py adds to every file. Its loops are sequential, so it launches nothing.

!ints = memref<?xi32>
!grid = memref<?x?xi32>
!cube = memref<?x?x?xi32>
!floats = memref<?xf32>
!matrix = memref<?x?xf32>
!part = memref<?xi32, strided<[?], offset: ?>>

func.func private @getchar() -> i32

memref.global @always_zero : memref<index> = dense<0>

// Hides a value from the compiler.
func.func private @opaque(%n: index) -> index {
  %global = memref.get_global @always_zero : memref<index>
  %zero = memref.load %global[] : memref<index>
  %same = arith.addi %n, %zero : index
  return %same : index
}

// A new buffer of numbers from -8 to 7, which depend on its size.
func.func private @ints(%count: index) -> !ints {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %multiplier = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %c28 = arith.constant 28 : i32
  %n = call @opaque(%count) : (index) -> index
  %x = memref.alloc(%n) : !ints
  %seed = arith.index_cast %n : index to i32
  scf.for %i = %c0 to %n step %c1 iter_args(%state = %seed) -> i32 {
    %0 = arith.muli %state, %multiplier : i32
    %next = arith.addi %0, %increment : i32
    %value = arith.shrsi %next, %c28 : i32
    memref.store %value, %x[%i] : !ints
    scf.yield %next : i32
  }
  return %x : !ints
}

// The same numbers as floats, whose sums are exact in any order.
func.func private @floats(%count: index) -> !floats {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @opaque(%count) : (index) -> index
  %ints = call @ints(%n) : (index) -> !ints
  %x = memref.alloc(%n) : !floats
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %ints[%i] : !ints
    %1 = arith.sitofp %0 : i32 to f32
    memref.store %1, %x[%i] : !floats
  }
  return %x : !floats
}

func.func private @ints100() -> !ints {
  %n = arith.constant 100 : index
  %x = call @ints(%n) : (index) -> !ints
  return %x : !ints
}

func.func private @grid(%rows: index, %columns: index) -> !grid {
  %r = call @opaque(%rows) : (index) -> index
  %c = call @opaque(%columns) : (index) -> index
  %n = arith.muli %r, %c : index
  %x = call @ints(%n) : (index) -> !ints
  %m = memref.reinterpret_cast %x to offset: [0], sizes: [%r, %c], strides: [%c, 1]
      : !ints to !grid
  return %m : !grid
}

func.func private @grid20x20() -> !grid {
  %n = arith.constant 20 : index
  %m = call @grid(%n, %n) : (index, index) -> !grid
  return %m : !grid
}

func.func private @matrix(%rows: index, %columns: index) -> !matrix {
  %r = call @opaque(%rows) : (index) -> index
  %c = call @opaque(%columns) : (index) -> index
  %n = arith.muli %r, %c : index
  %x = call @floats(%n) : (index) -> !floats
  %m = memref.reinterpret_cast %x to offset: [0], sizes: [%r, %c], strides: [%c, 1]
      : !floats to !matrix
  return %m : !matrix
}

// The elements offset, offset + stride, ..., in a layout that the compiler cannot see.
func.func private @slice(%x: !ints, %offset: index, %size: index, %stride: index) -> !part {
  %o = call @opaque(%offset) : (index) -> index
  %s = call @opaque(%stride) : (index) -> index
  %part = memref.reinterpret_cast %x to offset: [%o], sizes: [%size], strides: [%s]
      : !ints to !part
  return %part : !part
}

// Prints a hash of the elements, in order.
func.func private @show(%x: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 1 : i64
  %prime = arith.constant 1000003 : i64
  %n = memref.dim %x, %c0 : !ints
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %seed) -> i64 {
    %value = memref.load %x[%i] : !ints
    %wide = arith.extsi %value : i32 to i64
    %0 = arith.muli %so_far, %prime : i64
    %next = arith.addi %0, %wide : i64
    scf.yield %next : i64
  }
  vector.print %hash : i64
  return
}

func.func private @show_grid(%m: !grid) {
  %x = memref.collapse_shape %m [[0, 1]] : !grid into !ints
  call @show(%x) : (!ints) -> ()
  return
}

func.func private @show_floats(%x: !floats) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : !floats
  %bits = memref.alloc(%n) : !ints
  scf.for %i = %c0 to %n step %c1 {
    %value = memref.load %x[%i] : !floats
    // The sign of a zero depends on the order of a sum.
    %0 = arith.addf %value, %zero : f32
    %1 = arith.bitcast %0 : f32 to i32
    memref.store %1, %bits[%i] : !ints
  }
  call @show(%bits) : (!ints) -> ()
  return
}

func.func private @show_matrix(%m: !matrix) {
  %x = memref.collapse_shape %m [[0, 1]] : !matrix into !floats
  call @show_floats(%x) : (!floats) -> ()
  return
}
