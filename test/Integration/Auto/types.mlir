// Buffers of unusual element types, layouts and memory spaces.
// RUN: %compare %s on=discrete,O2,emulated,gpu

// CASE: narrow_elements launches=2
func.func @narrow_elements() {
  %c99 = arith.constant 99 : index
  %c0_i32 = arith.constant 0 : i32
  %c99_i32 = arith.constant 99 : i32
  %y = func.call @ints100() : () -> !ints
  %flags = memref.alloc() : memref<100xi1>
  %halves = memref.alloc() : memref<100xf16>
  %indices = memref.alloc() : memref<100xindex>
  scf.forall (%i) in (100) {
    %0 = memref.load %y[%i] : !ints
    %flag = arith.cmpi sgt, %0, %c0_i32 : i32
    %half = arith.sitofp %0 : i32 to f16
    %mirror = arith.subi %c99, %i : index
    memref.store %flag, %flags[%i] : memref<100xi1>
    memref.store %half, %halves[%i] : memref<100xf16>
    memref.store %mirror, %indices[%i] : memref<100xindex>
  }
  scf.forall (%i) in (100) {
    %at = memref.load %indices[%i] : memref<100xindex>
    %flag = memref.load %flags[%at] : memref<100xi1>
    %half = memref.load %halves[%at] : memref<100xf16>
    %0 = arith.fptosi %half : f16 to i32
    %1 = arith.select %flag, %0, %c99_i32 : i32
    memref.store %1, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: wide_elements launches=?
func.func @wide_elements() {
  %c49 = arith.constant 49 : index
  %c2_f64 = arith.constant 2.0 : f64
  %pairs = memref.alloc() : memref<50xcomplex<f64>>
  %lanes = memref.alloc() : memref<50xvector<3xi32>>
  %huge = memref.alloc() : memref<50xi128>
  scf.forall (%i) in (50) {
    %0 = arith.index_cast %i : index to i32
    %1 = arith.sitofp %0 : i32 to f64
    %pair = complex.create %1, %c2_f64 : complex<f64>
    %2 = vector.broadcast %0 : i32 to vector<3xi32>
    %3 = arith.extsi %0 : i32 to i128
    memref.store %pair, %pairs[%i] : memref<50xcomplex<f64>>
    memref.store %2, %lanes[%i] : memref<50xvector<3xi32>>
    memref.store %3, %huge[%i] : memref<50xi128>
  }
  %pair = memref.load %pairs[%c49] : memref<50xcomplex<f64>>
  %real = complex.re %pair : complex<f64>
  %last = memref.load %lanes[%c49] : memref<50xvector<3xi32>>
  %0 = memref.load %huge[%c49] : memref<50xi128>
  %low = arith.trunci %0 : i128 to i64
  vector.print %real : f64
  vector.print %last : vector<3xi32>
  vector.print %low : i64
  return
}

// CASE: another_memory_space launches=?
func.func @another_memory_space() {
  %c99 = arith.constant 99 : index
  %y = memref.alloc() : memref<100xi32, 7>
  scf.forall (%i) in (100) {
    %0 = arith.index_cast %i : index to i32
    memref.store %0, %y[%i] : memref<100xi32, 7>
  }
  %last = memref.load %y[%c99] : memref<100xi32, 7>
  vector.print %last : i32
  return
}

// CASE: buffer_of_buffers launches=?
func.func @buffer_of_buffers() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = func.call @ints100() : () -> !ints
  %y = func.call @ints100() : () -> !ints
  %both = memref.alloca() : memref<2x!ints>
  memref.store %x, %both[%c0] : memref<2x!ints>
  memref.store %y, %both[%c1] : memref<2x!ints>
  linalg.mul ins(%y, %y : !ints, !ints) outs(%y : !ints)
  affine.for %i = 1 to 100 {
    %inner = affine.load %both[1] : memref<2x!ints>
    %0 = affine.load %inner[%i - 1] : !ints
    affine.store %0, %x[%i] : !ints
  }
  func.call @show(%x) : (!ints) -> ()
  return
}

// CASE: unranked launches=?
func.func @unranked() {
  %c5_i32 = arith.constant 5 : i32
  %y = func.call @ints100() : () -> !ints
  %any = memref.cast %y : !ints to memref<*xi32>
  scf.forall (%i) in (100) {
    %ranked = memref.cast %any : memref<*xi32> to !ints
    memref.store %c5_i32, %ranked[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: column_major launches=1
func.func @column_major() {
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %x = func.call @grid(%c20, %c30) : (index, index) -> !grid
  %y = func.call @grid(%c30, %c20) : (index, index) -> !grid
  %t = memref.transpose %y (i, j) -> (j, i) : !grid to memref<?x?xi32, strided<[1, ?]>>
  linalg.copy ins(%x : !grid) outs(%t : memref<?x?xi32, strided<[1, ?]>>)
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// CASE: two_views_of_bytes launches=?
func.func @two_views_of_bytes() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c100 = arith.constant 100 : index
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  %bytes = memref.alloc() : memref<404xi8>
  %low = memref.view %bytes[%c0][%c100] : memref<404xi8> to !ints
  %high = memref.view %bytes[%c4][%c100] : memref<404xi8> to !ints
  linalg.fill ins(%c1_i32 : i32) outs(%low : !ints)
  affine.for %i = 0 to 100 {
    %0 = affine.load %low[%i] : !ints
    %1 = arith.addi %0, %c3_i32 : i32
    affine.store %1, %high[%i] : !ints
  }
  func.call @show(%high) : (!ints) -> ()
  return
}

// CASE: rank_zero launches=?
func.func @rank_zero() {
  %c6_i32 = arith.constant 6 : i32
  %x = memref.alloca() : memref<i32>
  linalg.fill ins(%c6_i32 : i32) outs(%x : memref<i32>)
  linalg.mul ins(%x, %x : memref<i32>, memref<i32>) outs(%x : memref<i32>)
  %0 = memref.load %x[] : memref<i32>
  vector.print %0 : i32
  return
}

// CASE: transfers_past_the_end launches=?
func.func @transfers_past_the_end() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c103 = arith.constant 103 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @ints(%c103) : (index) -> !ints
  %y = func.call @ints(%c103) : (index) -> !ints
  scf.parallel (%i) = (%c0) to (%c103) step (%c8) {
    %0 = vector.transfer_read %x[%i], %c0_i32 : !ints, vector<8xi32>
    %1 = arith.muli %0, %0 : vector<8xi32>
    vector.transfer_write %1, %y[%i] : vector<8xi32>, !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// Indices that wrap at eight bits meet again.
// CASE: index_that_wraps launches=0
func.func @index_that_wraps() {
  %c256 = arith.constant 256 : index
  %y = func.call @ints(%c256) : (index) -> !ints
  affine.for %i = 0 to 700 {
    %byte = arith.index_cast %i : index to i8
    %at = arith.index_castui %byte : i8 to index
    %0 = arith.index_cast %i : index to i32
    memref.store %0, %y[%at] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// The load comes before both inner nests, and must not be repeated between them.
// CASE: load_before_two_nests launches=+
func.func @load_before_two_nests() {
  %c40 = arith.constant 40 : index
  %c50_i32 = arith.constant 50 : i32
  %y = func.call @grid(%c40, %c40) : (index, index) -> !grid
  %z = func.call @grid(%c40, %c40) : (index, index) -> !grid
  affine.for %i = 0 to 40 {
    %first = affine.load %y[%i, 0] : !grid
    affine.for %j = affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 1)>(%i) {
      affine.for %k = 0 to 40 {
        affine.store %c50_i32, %y[%j, %k] : !grid
      }
      affine.for %k = 0 to 40 {
        affine.store %first, %z[%j, %k] : !grid
      }
    }
  }
  func.call @show_grid(%z) : (!grid) -> ()
  return
}

// CASE: load_before_one_iteration launches=+
func.func @load_before_one_iteration() {
  %c40 = arith.constant 40 : index
  %c50_i32 = arith.constant 50 : i32
  %y = func.call @grid(%c40, %c40) : (index, index) -> !grid
  %z = func.call @grid(%c40, %c40) : (index, index) -> !grid
  affine.for %i = 0 to 40 {
    %first = affine.load %y[%i, 0] : !grid
    affine.for %j = 0 to 2 step 2 {
      affine.for %k = 0 to 39 {
        affine.store %c50_i32, %y[%i, %k + %j] : !grid
      }
      affine.for %k = 0 to 39 {
        affine.store %first, %z[%i, %k + %j] : !grid
      }
    }
  }
  func.call @show_grid(%z) : (!grid) -> ()
  return
}
