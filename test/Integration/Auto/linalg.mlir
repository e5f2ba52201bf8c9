// linalg on memrefs and on tensors.
// RUN: %compare %s

!tensor = tensor<?x?xf32>
#each = affine_map<(i, j) -> (i, j)>

func.func private @tensor(%rows: index, %columns: index) -> !tensor {
  %m = func.call @matrix(%rows, %columns) : (index, index) -> !matrix
  %t = bufferization.to_tensor %m restrict writable : !matrix to !tensor
  return %t : !tensor
}

func.func private @show_tensor(%t: !tensor) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : !tensor
  %columns = tensor.dim %t, %c1 : !tensor
  %m = memref.alloc(%rows, %columns) : !matrix
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %0 = tensor.extract %t[%i, %j] : !tensor
      memref.store %0, %m[%i, %j] : !matrix
    }
  }
  func.call @show_matrix(%m) : (!matrix) -> ()
  return
}

func.func private @product(%m: index, %n: index, %k: index) {
  %a = func.call @matrix(%m, %k) : (index, index) -> !matrix
  %b = func.call @matrix(%k, %n) : (index, index) -> !matrix
  %c = func.call @matrix(%m, %n) : (index, index) -> !matrix
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  func.call @show_matrix(%c) : (!matrix) -> ()
  return
}

// Around the edges of any tile.
// CASE: matmul launches=5
func.func @matmul() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c32 = arith.constant 32 : index
  %c35 = arith.constant 35 : index
  %c65 = arith.constant 65 : index
  %c67 = arith.constant 67 : index
  %c128 = arith.constant 128 : index
  %c129 = arith.constant 129 : index
  %c257 = arith.constant 257 : index
  %c300 = arith.constant 300 : index
  call @product(%c1, %c1, %c1) : (index, index, index) -> ()
  call @product(%c128, %c128, %c32) : (index, index, index) -> ()
  call @product(%c129, %c67, %c35) : (index, index, index) -> ()
  call @product(%c3, %c257, %c7) : (index, index, index) -> ()
  call @product(%c65, %c2, %c300) : (index, index, index) -> ()
  return
}

// CASE: matmul_of_nothing launches=?
func.func @matmul_of_nothing() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  call @product(%c5, %c5, %c0) : (index, index, index) -> ()
  call @product(%c0, %c5, %c5) : (index, index, index) -> ()
  return
}

!window = memref<70x70xf32, strided<[?, 2], offset: ?>>

// CASE: matmul_of_transposed_windows launches=1
func.func @matmul_of_transposed_windows() {
  %c75 = arith.constant 75 : index
  %c80 = arith.constant 80 : index
  %c150 = arith.constant 150 : index
  %c160 = arith.constant 160 : index
  %a = func.call @matrix(%c80, %c150) : (index, index) -> !matrix
  %c = func.call @matrix(%c75, %c160) : (index, index) -> !matrix
  %left = memref.subview %a[1, 0] [70, 70] [1, 2] : !matrix to !window
  %right = memref.subview %a[9, 3] [70, 70] [1, 2] : !matrix to !window
  %out = memref.subview %c[2, 5] [70, 70] [1, 2] : !matrix to !window
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>,
                                 affine_map<(i, j, k) -> (i, j)>]
      ins(%left, %right : !window, !window) outs(%out : !window)
  func.call @show_matrix(%c) : (!matrix) -> ()
  return
}

// Padding a tile with zeros would be wrong here.
// CASE: min_plus_product launches=1
func.func @min_plus_product() {
  %c37 = arith.constant 37 : index
  %c70 = arith.constant 70 : index
  %c90 = arith.constant 90 : index
  %c16_i32 = arith.constant 16 : i32
  %a = func.call @grid(%c70, %c37) : (index, index) -> !grid
  %b = func.call @grid(%c37, %c90) : (index, index) -> !grid
  %c = func.call @grid(%c70, %c90) : (index, index) -> !grid
  linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                                   affine_map<(i, j, k) -> (i, j)>],
                  iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !grid, !grid) outs(%c : !grid) {
  ^bb0(%x: i32, %y: i32, %old: i32):
    %0 = arith.addi %x, %y : i32
    %1 = arith.addi %0, %c16_i32 : i32
    %new = arith.minui %old, %1 : i32
    linalg.yield %new : i32
  }
  func.call @show_grid(%c) : (!grid) -> ()
  return
}

// CASE: batch_matmul_of_bytes launches=+
func.func @batch_matmul_of_bytes() {
  %c20 = arith.constant 20 : index
  %c1200 = arith.constant 1200 : index
  %flat = func.call @ints(%c1200) : (index) -> !ints
  %c = memref.expand_shape %flat [[0, 1, 2]] output_shape [3, 20, 20]
      : !ints into memref<3x20x?xi32>
  %a = memref.alloc(%c20) : memref<3x20x?xi8>
  linalg.copy ins(%c : memref<3x20x?xi32>) outs(%a : memref<3x20x?xi8>)
  linalg.batch_matmul ins(%a, %a : memref<3x20x?xi8>, memref<3x20x?xi8>)
      outs(%c : memref<3x20x?xi32>)
  func.call @show(%flat) : (!ints) -> ()
  return
}

// CASE: convolution launches=1
func.func @convolution() {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c28 = arith.constant 28 : index
  %c30 = arith.constant 30 : index
  %c37 = arith.constant 37 : index
  %c41 = arith.constant 41 : index
  %image = func.call @matrix(%c30, %c41) : (index, index) -> !matrix
  %filter = func.call @matrix(%c3, %c5) : (index, index) -> !matrix
  %out = func.call @matrix(%c28, %c37) : (index, index) -> !matrix
  linalg.conv_2d ins(%image, %filter : !matrix, !matrix) outs(%out : !matrix)
  func.call @show_matrix(%out) : (!matrix) -> ()
  return
}

// CASE: index_and_broadcast launches=1
func.func @index_and_broadcast() {
  %c20 = arith.constant 20 : index
  %x = func.call @ints(%c20) : (index) -> !ints
  %y = func.call @grid20x20() : () -> !grid
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (19 - j)>, affine_map<(i, j) -> (j, i)>],
                  iterator_types = ["parallel", "parallel"]} ins(%x : !ints) outs(%y : !grid) {
  ^bb0(%value: i32, %unused: i32):
    %i = linalg.index 0 : index
    %0 = arith.index_cast %i : index to i32
    %1 = arith.muli %0, %value : i32
    linalg.yield %1 : i32
  }
  func.call @show_grid(%y) : (!grid) -> ()
  return
}

// Both loops claim to be parallel, but many iterations add to one element.
// CASE: output_map_is_not_one_to_one launches=?
func.func @output_map_is_not_one_to_one() {
  %c39 = arith.constant 39 : index
  %x = func.call @grid20x20() : () -> !grid
  %y = func.call @ints(%c39) : (index) -> !ints
  linalg.generic {indexing_maps = [#each, affine_map<(i, j) -> (i + j)>],
                  iterator_types = ["parallel", "parallel"]} ins(%x : !grid) outs(%y : !ints) {
  ^bb0(%value: i32, %old: i32):
    %new = arith.addi %old, %value : i32
    linalg.yield %new : i32
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: tensor_keeps_its_value launches=+
func.func @tensor_keeps_its_value() {
  %c33 = arith.constant 33 : index
  %a = call @tensor(%c33, %c33) : (index, index) -> !tensor
  %b = linalg.matmul ins(%a, %a : !tensor, !tensor) outs(%a : !tensor) -> !tensor
  %c = arith.addf %a, %b : !tensor
  call @show_tensor(%a) : (!tensor) -> ()
  call @show_tensor(%b) : (!tensor) -> ()
  call @show_tensor(%c) : (!tensor) -> ()
  return
}

// CASE: pad_and_slices launches=+
func.func @pad_and_slices() {
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %c9_f32 = arith.constant 9.0 : f32
  %a = call @tensor(%c20, %c30) : (index, index) -> !tensor
  %padded = tensor.pad %a low[1, 2] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c9_f32 : f32
  } : !tensor to !tensor
  %part = tensor.extract_slice %padded[0, 1] [10, 10] [2, 3] : !tensor to tensor<10x10xf32>
  %squares = linalg.square ins(%part : tensor<10x10xf32>) outs(%part : tensor<10x10xf32>)
      -> tensor<10x10xf32>
  %joined = tensor.insert_slice %squares into %padded[5, 5] [10, 10] [1, 1]
      : tensor<10x10xf32> into !tensor
  call @show_tensor(%joined) : (!tensor) -> ()
  return
}

// CASE: tensors_carried_by_a_loop launches=+
func.func @tensors_carried_by_a_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %start = call @tensor(%c20, %c30) : (index, index) -> !tensor
  %step = call @tensor(%c20, %c30) : (index, index) -> !tensor
  %end = scf.for %round = %c0 to %c4 step %c1 iter_args(%old = %start) -> !tensor {
    %new = linalg.add ins(%old, %step : !tensor, !tensor) outs(%old : !tensor) -> !tensor
    scf.yield %new : !tensor
  }
  call @show_tensor(%end) : (!tensor) -> ()
  return
}

// CASE: forall_over_slices launches=+
func.func @forall_over_slices() {
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %a = call @tensor(%c20, %c30) : (index, index) -> !tensor
  %result = scf.forall (%i, %j) = (0, 0) to (20, 30) step (4, 5) shared_outs(%out = %a) -> !tensor {
    %tile = tensor.extract_slice %out[%i, %j] [4, 5] [1, 1] : !tensor to tensor<4x5xf32>
    %squares = linalg.square ins(%tile : tensor<4x5xf32>) outs(%tile : tensor<4x5xf32>)
        -> tensor<4x5xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %out[%i, %j] [4, 5] [1, 1]
          : tensor<4x5xf32> into !tensor
    }
  }
  call @show_tensor(%result) : (!tensor) -> ()
  return
}

// CASE: lookup_in_a_constant launches=+
func.func @lookup_in_a_constant() {
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %c30 = arith.constant 30 : index
  %table = arith.constant dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>
  %result = tensor.generate %c20, %c30 {
  ^bb0(%i: index, %j: index):
    %0 = arith.muli %i, %j : index
    %at = arith.remui %0, %c4 : index
    %1 = tensor.extract %table[%at] : tensor<4xf32>
    tensor.yield %1 : f32
  } : !tensor
  call @show_tensor(%result) : (!tensor) -> ()
  return
}
