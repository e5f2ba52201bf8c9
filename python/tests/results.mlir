// Functions for `auto` that return arrays.

!matrix = tensor<?x8xf32>

func.func @layers(%x: !matrix, %w: tensor<8x8xf32>) -> !matrix {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !matrix
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%n) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %y = linalg.matmul ins(%x, %w : !matrix, tensor<8x8xf32>) outs(%zeros : !matrix) -> !matrix
  %z = linalg.matmul ins(%y, %w : !matrix, tensor<8x8xf32>) outs(%zeros : !matrix) -> !matrix
  return %z : !matrix
}

func.func @several(%x: !matrix, %w: tensor<8x8xf32>)
    -> (!matrix, index, !matrix, tensor<64xf32>, tensor<3xi64>, tensor<2xindex>, tensor<?xi1>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !matrix
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%n) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %y = linalg.matmul ins(%x, %w : !matrix, tensor<8x8xf32>) outs(%zeros : !matrix) -> !matrix
  %flat = tensor.collapse_shape %w [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  %constant = arith.constant dense<[4, 5, 6]> : tensor<3xi64>
  %on_host = tensor.from_elements %n, %c0 : tensor<2xindex>
  %less = arith.cmpf olt, %x, %y : !matrix
  %mask = tensor.collapse_shape %less [[0, 1]] : tensor<?x8xi1> into tensor<?xi1>
  return %y, %n, %x, %flat, %constant, %on_host, %mask
      : !matrix, index, !matrix, tensor<64xf32>, tensor<3xi64>, tensor<2xindex>, tensor<?xi1>
}

// A buffer that a kernel and then the host write, and a view of it.
!odd = memref<?xf32, strided<[2], offset: 1>>
func.func @patched(%x: memref<?xf32>) -> (!odd, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %y = memref.alloc(%n) : memref<?xf32>
  linalg.add ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  memref.store %seven, %y[%c2] : memref<?xf32>
  %half = arith.divui %n, %c2 : index
  %odd = memref.subview %y[1] [%half] [2] : memref<?xf32> to !odd
  return %odd, %y : !odd, memref<?xf32>
}

memref.global "private" @total : memref<40000xf32> = dense<0.0>
func.func @accumulate(%x: memref<40000xf32>) -> memref<40000xf32> {
  %total = memref.get_global @total : memref<40000xf32>
  linalg.add ins(%x, %total : memref<40000xf32>, memref<40000xf32>) outs(%total : memref<40000xf32>)
  return %total : memref<40000xf32>
}

func.func @narrow(%x: tensor<?xf32>) -> tensor<?xbf16> {
  %y = arith.truncf %x : tensor<?xf32> to tensor<?xbf16>
  return %y : tensor<?xbf16>
}

func.func @gather(%at: tensor<?xindex>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %at, %c0 : tensor<?xindex>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.map ins(%at : tensor<?xindex>) outs(%empty : tensor<?xf32>) (%i: index, %unused: f32) {
    %one = tensor.extract %x[%i] : tensor<?xf32>
    linalg.yield %one : f32
  }
  return %y : tensor<?xf32>
}
