// What run.py adds to every file of cases. Each alias must fit on one line.

!ints = memref<?xi32>
!grid = memref<?x?xi32>
!part = memref<?xi32, strided<[?], offset: ?>>
!out = !offload.region<?xi32, #offload.linear>
!out_part = !offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>

memref.global @always_zero : memref<index> = dense<0>

// Hides a value from the compiler.
func.func private @opaque(%n: index) -> index {
  %global = memref.get_global @always_zero : memref<index>
  %zero = memref.load %global[] : memref<index>
  %same = arith.addi %n, %zero : index
  return %same : index
}

// A new buffer that holds 0, 1, ..., n - 1, and whose size the compiler cannot see.
func.func private @iota(%n: index) -> !ints {
  %size = call @opaque(%n) : (index) -> index
  %x = memref.alloc(%size) : !ints
  affine.for %i = 0 to %size {
    %value = arith.index_cast %i : index to i32
    memref.store %value, %x[%i] : !ints
  }
  return %x : !ints
}

func.func private @iota8() -> !ints {
  %c8 = arith.constant 8 : index
  %x = call @iota(%c8) : (index) -> !ints
  return %x : !ints
}

// A new buffer whose element i is (37 i + 11) mod 101.
func.func private @noise(%n: index) -> !ints {
  %x = call @iota(%n) : (index) -> !ints
  affine.for %i = 0 to %n {
    %mixed = affine.apply affine_map<(i) -> ((37 * i + 11) mod 101)>(%i)
    %value = arith.index_cast %mixed : index to i32
    memref.store %value, %x[%i] : !ints
  }
  return %x : !ints
}

// A new 3 x 5 matrix that holds 10 * row + column.
func.func private @grid3x5() -> !grid {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %rows = call @opaque(%c3) : (index) -> index
  %columns = call @opaque(%c5) : (index) -> index
  %m = memref.alloc(%rows, %columns) : !grid
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 5 {
      %both = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
      %value = arith.index_cast %both : index to i32
      memref.store %value, %m[%i, %j] : !grid
    }
  }
  return %m : !grid
}

// The elements offset, offset + stride, ..., in a layout that the compiler cannot see.
func.func private @slice(%x: !ints, %offset: index, %size: index, %stride: index) -> !part {
  %o = call @opaque(%offset) : (index) -> index
  %s = call @opaque(%stride) : (index) -> index
  %part = memref.reinterpret_cast %x to offset: [%o], sizes: [%size], strides: [%s]
      : !ints to !part
  return %part : !part
}

func.func private @show8(%x: !ints) {
  %c0 = arith.constant 0 : index
  %all = vector.load %x[%c0] : !ints, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

func.func private @show3x5(%m: !grid) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 3 {
    %row = vector.load %m[%i, %c0] : !grid, vector<5xi32>
    vector.print %row : vector<5xi32>
  }
  return
}

func.func private @show_sum(%x: !ints) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %x, %c0 : !ints
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i64 {
    %value = memref.load %x[%i] : !ints
    %wide = arith.extsi %value : i32 to i64
    %next = arith.addi %so_far, %wide : i64
    affine.yield %next : i64
  }
  vector.print %sum : i64
  return
}

// Prints d, which starts at 0 and becomes 31 d + x for each element x.
func.func private @show_digest(%x: !ints) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %n = memref.dim %x, %c0 : !ints
  %digest = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
    %value = memref.load %x[%i] : !ints
    %scaled = arith.muli %so_far, %factor : i32
    %next = arith.addi %scaled, %value : i32
    affine.yield %next : i32
  }
  vector.print %digest : i32
  return
}

// y += 100
offload.kernel private @bump(%y: !out) {
  %c100 = arith.constant 100 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %c100 : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

// z = x + y
offload.kernel private @add(%x: !ints, %y: !ints, %z: !out) {
  offload.view %mine = %z[%i] : !out as memref<i32> {
    %a = memref.load %x[%i] : !ints
    %b = memref.load %y[%i] : !ints
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

// y = x + 100, for any strides.
offload.kernel private @bump_into(%x: !part, %y: !out_part) {
  %c100 = arith.constant 100 : i32
  offload.view %mine = %y[%i] : !out_part as memref<i32> {
    %old = memref.load %x[%i] : !part
    %new = arith.addi %old, %c100 : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
