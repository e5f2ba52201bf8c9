// Buffers that turn out to share memory. The result is always that of the loop run in order.
// RUN: %compare %s

func.func @increment(%x: !part, %y: !part) {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %n = memref.dim %y, %c0 : !part
  affine.for %i = 0 to %n {
    %0 = affine.load %x[%i] : !part
    %1 = arith.addi %0, %c1_i32 : i32
    affine.store %1, %y[%i] : !part
  }
  return
}

func.func private @on_slices(%from: index, %to: index, %stride: index) {
  %c40 = arith.constant 40 : index
  %all = func.call @ints100() : () -> !ints
  %x = func.call @slice(%all, %from, %c40, %stride) : (!ints, index, index, index) -> !part
  %y = func.call @slice(%all, %to, %c40, %stride) : (!ints, index, index, index) -> !part
  call @increment(%x, %y) : (!part, !part) -> ()
  func.call @show(%all) : (!ints) -> ()
  return
}

// CASE: apart launches=1
func.func @apart() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  call @on_slices(%c0, %c40, %c1) : (index, index, index) -> ()
  return
}

// CASE: interleaved launches=1
func.func @interleaved() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  call @on_slices(%c0, %c1, %c2) : (index, index, index) -> ()
  return
}

// CASE: output_ahead launches=0
func.func @output_ahead() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  call @on_slices(%c0, %c1, %c1) : (index, index, index) -> ()
  return
}

// CASE: output_behind launches=0
func.func @output_behind() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c39 = arith.constant 39 : index
  call @on_slices(%c39, %c0, %c1) : (index, index, index) -> ()
  return
}

// CASE: the_same launches=0
func.func @the_same() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  call @on_slices(%c7, %c7, %c1) : (index, index, index) -> ()
  return
}

// CASE: output_of_stride_zero launches=0
func.func @output_of_stride_zero() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c40 = arith.constant 40 : index
  %all = func.call @ints100() : () -> !ints
  %x = func.call @slice(%all, %c10, %c40, %c1) : (!ints, index, index, index) -> !part
  %y = func.call @slice(%all, %c0, %c40, %c0) : (!ints, index, index, index) -> !part
  call @increment(%x, %y) : (!part, !part) -> ()
  func.call @show(%all) : (!ints) -> ()
  return
}

// CASE: input_of_stride_zero launches=1
func.func @input_of_stride_zero() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c40 = arith.constant 40 : index
  %all = func.call @ints100() : () -> !ints
  %x = func.call @slice(%all, %c0, %c40, %c0) : (!ints, index, index, index) -> !part
  %y = func.call @slice(%all, %c10, %c40, %c1) : (!ints, index, index, index) -> !part
  call @increment(%x, %y) : (!part, !part) -> ()
  func.call @show(%all) : (!ints) -> ()
  return
}

// CASE: negative_strides launches=2
func.func @negative_strides() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c99 = arith.constant 99 : index
  %all = func.call @ints100() : () -> !ints
  %back = arith.constant -1 : index
  %reversed = func.call @slice(%all, %c99, %c40, %back) : (!ints, index, index, index) -> !part
  %forward = func.call @slice(%all, %c0, %c40, %c1) : (!ints, index, index, index) -> !part
  call @increment(%reversed, %forward) : (!part, !part) -> ()
  call @increment(%forward, %reversed) : (!part, !part) -> ()
  func.call @show(%all) : (!ints) -> ()
  return
}

// The host's turn must see what the kernel wrote, and the other way round.
// CASE: device_and_host_in_turn launches=6
func.func @device_and_host_in_turn() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  %c50 = arith.constant 50 : index
  %c51 = arith.constant 51 : index
  %all = func.call @ints100() : () -> !ints
  %low = func.call @slice(%all, %c0, %c40, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%all, %c50, %c40, %c1) : (!ints, index, index, index) -> !part
  %shifted = func.call @slice(%all, %c51, %c40, %c1) : (!ints, index, index, index) -> !part
  scf.for %round = %c0 to %c3 step %c1 {
    func.call @increment(%low, %high) : (!part, !part) -> ()
    func.call @increment(%high, %shifted) : (!part, !part) -> ()
    func.call @increment(%shifted, %low) : (!part, !part) -> ()
  }
  func.call @show(%all) : (!ints) -> ()
  return
}

func.func @multiply(%a: !grid, %b: !grid, %c: !grid) {
  linalg.matmul ins(%a, %b : !grid, !grid) outs(%c : !grid)
  return
}

// CASE: inputs_may_overlap launches=1
func.func @inputs_may_overlap() {
  %a = func.call @grid20x20() : () -> !grid
  %c = func.call @grid20x20() : () -> !grid
  call @multiply(%a, %a, %c) : (!grid, !grid, !grid) -> ()
  func.call @show_grid(%c) : (!grid) -> ()
  return
}

// CASE: product_in_place launches=0
func.func @product_in_place() {
  %a = func.call @grid20x20() : () -> !grid
  %b = func.call @grid20x20() : () -> !grid
  call @multiply(%a, %b, %b) : (!grid, !grid, !grid) -> ()
  func.call @show_grid(%b) : (!grid) -> ()
  return
}

// CASE: transpose_in_place launches=0
func.func @transpose_in_place() {
  %a = func.call @grid20x20() : () -> !grid
  linalg.transpose ins(%a : !grid) outs(%a : !grid) permutation = [1, 0]
  func.call @show_grid(%a) : (!grid) -> ()
  return
}

// CASE: elementwise_in_place launches=1
func.func @elementwise_in_place() {
  %a = func.call @grid20x20() : () -> !grid
  linalg.mul ins(%a, %a : !grid, !grid) outs(%a : !grid)
  func.call @show_grid(%a) : (!grid) -> ()
  return
}

// CASE: two_outputs launches=0
func.func @two_outputs() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %all = func.call @ints100() : () -> !ints
  %y = func.call @slice(%all, %c0, %c40, %c1) : (!ints, index, index, index) -> !part
  %z = func.call @slice(%all, %c1, %c40, %c1) : (!ints, index, index, index) -> !part
  affine.for %i = 0 to 40 {
    affine.store %c1_i32, %y[%i] : !part
    affine.store %c2_i32, %z[%i] : !part
  }
  func.call @show(%all) : (!ints) -> ()
  return
}

// CASE: subview_of_the_output launches=0
func.func @subview_of_the_output() {
  %y = func.call @ints100() : () -> !ints
  %later = memref.subview %y[1] [99] [1] : !ints to memref<99xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 99 {
    %0 = affine.load %y[%i] : !ints
    affine.store %0, %later[%i] : memref<99xi32, strided<[1], offset: 1>>
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: subview_made_in_the_loop launches=0
func.func @subview_made_in_the_loop() {
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 99 {
    %pair = memref.subview %y[%i] [2] [1] : !ints to memref<2xi32, strided<[1], offset: ?>>
    %0 = affine.load %pair[0] : memref<2xi32, strided<[1], offset: ?>>
    affine.store %0, %pair[1] : memref<2xi32, strided<[1], offset: ?>>
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: chosen_in_the_loop launches=0
func.func @chosen_in_the_loop() {
  %c30 = arith.constant 30 : index
  %c101 = arith.constant 101 : index
  %x = func.call @ints(%c101) : (index) -> !ints
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 1 to 100 {
    %late = arith.cmpi sgt, %i, %c30 : index
    %source = arith.select %late, %y, %x : !ints
    %0 = affine.load %source[%i - 1] : !ints
    affine.store %0, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: rows_that_overlap launches=0
func.func @rows_that_overlap() {
  %all = func.call @ints100() : () -> !ints
  %y = memref.reinterpret_cast %all to offset: [0], sizes: [20, 1], strides: [0, 1]
      : !ints to memref<20x1xi32, strided<[0, 1]>>
  affine.for %i = 0 to 20 {
    %0 = affine.load %y[%i, 0] : memref<20x1xi32, strided<[0, 1]>>
    %1 = arith.addi %0, %0 : i32
    affine.store %1, %y[%i, 0] : memref<20x1xi32, strided<[0, 1]>>
  }
  func.call @show(%all) : (!ints) -> ()
  return
}

memref.global "private" @table : memref<8xi32> = dense<[3, 1, 4, 1, 5, 9, 2, 6]>

func.func @shift_table(%y: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %table = memref.get_global @table : memref<8xi32>
    %0 = affine.load %table[%i - 1] : memref<8xi32>
    affine.store %0, %y[%i] : memref<8xi32>
  }
  return
}

// CASE: argument_is_the_global launches=0
func.func @argument_is_the_global() {
  %c0 = arith.constant 0 : index
  %table = memref.get_global @table : memref<8xi32>
  call @shift_table(%table) : (memref<8xi32>) -> ()
  %all = vector.load %table[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}
