// Tensors stay on the device, and ops that belong together are one launch.
// RUN: %check %s --auto on=discrete,emulated,cuda

!square = tensor<256x256xf32>
!row = tensor<256xf32>
#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

// (i + 2 * j) mod 5, made on the device.
func.func private @numbers() -> !square {
  %empty = tensor.empty() : !square
  %made = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]}
      outs(%empty : !square) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %0 = affine.apply affine_map<(i, j) -> ((i + 2 * j) mod 5)>(%i, %j)
    %1 = arith.index_cast %0 : index to i32
    %2 = arith.sitofp %1 : i32 to f32
    linalg.yield %2 : f32
  } -> !square
  return %made : !square
}

// CASE: assertion_in_a_small_op
// CHECK: 3.5
// STATS: from_device_bytes=4
func.func @assertion_in_a_small_op() {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %x = call @numbers() : () -> !square
  %twos = arith.constant dense<2.0> : !row
  %halves = linalg.map ins(%twos : !row) outs(%twos : !row) (%a: f32, %old: f32) {
    %fine = arith.cmpf one, %a, %zero : f32
    cf.assert %fine, "division by zero"
    %0 = arith.divf %one, %a : f32
    linalg.yield %0 : f32
  }
  %y = linalg.generic {indexing_maps = [#column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%halves : !row) outs(%x : !square) {
  ^bb0(%a: f32, %old: f32):
    %0 = arith.addf %a, %old : f32
    linalg.yield %0 : f32
  } -> !square
  %at = arith.constant 1 : index
  %one_of = tensor.extract %y[%at, %at] : !square
  vector.print %one_of : f32
  return
}

func.func private @step(%u: !square) -> !square {
  %empty = tensor.empty() : !square
  %ones = arith.constant dense<1.0> : !square
  %turned = linalg.transpose ins(%u : !square) outs(%empty : !square) permutation = [1, 0]
  %next = arith.addf %turned, %ones : !square
  return %next : !square
}

// CASE: loop_stays_on_the_device
// CHECK: 403
// STATS: launches=401 to_device_bytes=0 from_device_bytes=4
func.func @loop_stays_on_the_device() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 400 : index
  %first = call @numbers() : () -> !square
  %last = scf.for %i = %c0 to %steps step %c1 iter_args(%u = %first) -> !square {
    %next = func.call @step(%u) : (!square) -> !square
    scf.yield %next : !square
  }
  %at = arith.constant 1 : index
  %one_of = tensor.extract %last[%at, %at] : !square
  vector.print %one_of : f32
  return
}

// One launch makes the numbers, and one does all the rest.
// CASE: softmax_is_one_launch
// CHECK: 0.00458777
// STATS: launches=2 to_device_bytes=0 from_device_bytes=4
func.func @softmax_is_one_launch() {
  %x = call @numbers() : () -> !square
  %empty = tensor.empty() : !square
  %y = linalg.softmax dimension(1) ins(%x : !square) outs(%empty : !square) -> !square
  %at = arith.constant 1 : index
  %one_of = tensor.extract %y[%at, %at] : !square
  vector.print %one_of : f32
  return
}

// CASE: softmax_on_buffers
// CHECK: 0.00458777
// STATS: launches=2 to_device_bytes=0 from_device_bytes=4
func.func @softmax_on_buffers() {
  %x = call @numbers() : () -> !square
  %in = bufferization.to_buffer %x read_only : !square to memref<256x256xf32>
  %out = memref.alloc() : memref<256x256xf32>
  linalg.softmax dimension(1) ins(%in : memref<256x256xf32>) outs(%out : memref<256x256xf32>)
  %at = arith.constant 1 : index
  %0 = memref.load %out[%at, %at] : memref<256x256xf32>
  memref.dealloc %out : memref<256x256xf32>
  vector.print %0 : f32
  return
}

// With a GPU's code, the fill, the transposition and what follows join the product.
// CASE: product_is_one_launch on=emulated,cuda
// CHECK: 1528
// STATS: launches=2 to_device_bytes=0 from_device_bytes=4
func.func @product_is_one_launch() {
  %x = call @numbers() : () -> !square
  %empty = tensor.empty() : !square
  %zeros = arith.constant dense<0.0> : !square
  %turned = linalg.transpose ins(%x : !square) outs(%empty : !square) permutation = [1, 0]
  %sums = linalg.matmul ins(%x, %turned : !square, !square) outs(%zeros : !square) -> !square
  %shifted = arith.subf %sums, %x : !square
  %y = arith.maximumf %shifted, %zeros : !square
  %at = arith.constant 1 : index
  %one_of = tensor.extract %y[%at, %at] : !square
  vector.print %one_of : f32
  return
}

// CASE: loop_tiled_over_terms
// CHECK: 767
// STATS: launches=3 to_device_bytes=0 from_device_bytes=4
func.func @loop_tiled_over_terms() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %end = arith.constant 256 : index
  %x = call @numbers() : () -> !square
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !square
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !square) -> !square
  %y = scf.forall (%i) = (0) to (256) step (8) shared_outs(%out = %zeros) -> !square {
    %first = tensor.extract_slice %out[%i, 0] [8, 256] [1, 1] : !square to tensor<8x256xf32>
    %sums = scf.for %k = %c0 to %end step %c8 iter_args(%so_far = %first) -> tensor<8x256xf32> {
      %a = tensor.extract_slice %x[%i, %k] [8, 8] [1, 1] : !square to tensor<8x8xf32>
      %b = tensor.extract_slice %x[%k, 0] [8, 256] [1, 1] : !square to tensor<8x256xf32>
      %more = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x256xf32>)
          outs(%so_far : tensor<8x256xf32>) -> tensor<8x256xf32>
      scf.yield %more : tensor<8x256xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sums into %out[%i, 0] [8, 256] [1, 1]
          : tensor<8x256xf32> into !square
    }
  }
  %at = arith.constant 1 : index
  %one_of = tensor.extract %y[%at, %at] : !square
  vector.print %one_of : f32
  return
}

// Each round swaps two tensors, and replaces one of them or keeps it.
// CASE: branches_and_swaps_stay_on_the_device
// CHECK: 13
// STATS: to_device_bytes=0 from_device_bytes=4
func.func @branches_and_swaps_stay_on_the_device() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %x = call @numbers() : () -> !square
  %last:3 = scf.while (%a = %x, %b = %x, %i = %c0) : (!square, !square, index) -> (!square, !square, index) {
    %more = arith.cmpi slt, %i, %c20 : index
    scf.condition(%more) %a, %b, %i : !square, !square, index
  } do {
  ^bb0(%a: !square, %b: !square, %i: index):
    %isOdd = arith.index_cast %i : index to i1
    %next = scf.if %isOdd -> !square {
      scf.yield %a : !square
    } else {
      %stepped = func.call @step(%a) : (!square) -> !square
      scf.yield %stepped : !square
    }
    %j = arith.addi %i, %c1 : index
    scf.yield %b, %next, %j : !square, !square, index
  }
  %one_of = tensor.extract %last#0[%c1, %c1] : !square
  vector.print %one_of : f32
  return
}

// The rows of the mask are one row, which the kernel of the softmax computes for each.
// CASE: softmax_of_a_repeated_row
// CHECK: 0.00458777
func.func @softmax_of_a_repeated_row() {
  %x = call @numbers() : () -> !square
  %first = tensor.extract_slice %x[1, 0] [1, 256] [1, 1] : !square to tensor<1x256xf32>
  %mask = math.absf %first : tensor<1x256xf32>
  %empty = tensor.empty() : !square
  %all = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, #each],
                         iterator_types = ["parallel", "parallel"]}
      ins(%mask : tensor<1x256xf32>) outs(%empty : !square) {
  ^bb0(%a: f32, %old: f32):
    %0 = math.floor %a : f32
    linalg.yield %0 : f32
  } -> !square
  %y = linalg.softmax dimension(1) ins(%all : !square) outs(%empty : !square) -> !square
  %at = arith.constant 1 : index
  %row = arith.constant 200 : index
  %one_of = tensor.extract %y[%row, %at] : !square
  vector.print %one_of : f32
  return
}

func.func private @same(%n: index) -> index attributes {no_inline} {
  return %n : index
}

// CASE: size_of_a_kept_dimension
// CHECK: 1
func.func @size_of_a_kept_dimension() {
  %c1 = arith.constant 1 : index
  %one = call @same(%c1) : (index) -> index
  %x = call @numbers() : () -> !square
  %first = tensor.empty(%one) : tensor<256x?xf32>
  %most = linalg.generic {indexing_maps = [#each, affine_map<(i, j) -> (i, 0)>],
                          iterator_types = ["parallel", "reduction"]}
      ins(%x : !square) outs(%first : tensor<256x?xf32>) {
  ^bb0(%a: f32, %old: f32):
    %0 = arith.maximumf %a, %old : f32
    linalg.yield %0 : f32
  } -> tensor<256x?xf32>
  %size = tensor.dim %most, %c1 : tensor<256x?xf32>
  vector.print %size : index
  return
}

func.func private @twice(%x: !square) -> (!square, !square) {
  %empty = tensor.empty() : !square
  %y = linalg.mul ins(%x, %x : !square, !square) outs(%empty : !square) -> !square
  return %y, %y : !square, !square
}

func.func private @double_the_first(%x: !square, %y: !square) {
  %c1 = arith.constant 1 : index
  %sum = linalg.add ins(%x, %x : !square, !square) outs(%x : !square) -> !square
  %doubled = tensor.extract %sum[%c1, %c1] : !square
  %kept = tensor.extract %y[%c1, %c1] : !square
  vector.print %doubled : f32
  vector.print %kept : f32
  return
}

// CASE: returned_twice
// CHECK: 18
// CHECK-NEXT: 9
func.func @returned_twice() {
  %x = call @numbers() : () -> !square
  %p, %q = call @twice(%x) : (!square) -> (!square, !square)
  call @double_the_first(%p, %q) : (!square, !square) -> ()
  return
}

// CASE: yielded_twice
// CHECK: 18
// CHECK-NEXT: 9
func.func @yielded_twice() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = call @same(%c1) : (index) -> index
  %x = call @numbers() : () -> !square
  %p, %q = scf.for %i = %c0 to %rounds step %c1 iter_args(%a = %x, %b = %x) -> (!square, !square) {
    %empty = tensor.empty() : !square
    %y = linalg.mul ins(%b, %b : !square, !square) outs(%empty : !square) -> !square
    scf.yield %y, %y : !square, !square
  }
  call @double_the_first(%p, %q) : (!square, !square) -> ()
  return
}
