// The host checks the dynamic shapes of ops that only rearrange a tensor.
// RUN: %check %s --auto on=discrete

!square = tensor<256x256xf32>

func.func private @numbers() -> !square {
  %ones = arith.constant dense<1.0> : !square
  return %ones : !square
}

func.func private @same(%n: index) -> index attributes {no_inline} {
  return %n : index
}

// CASE: slice_past_the_end
func.func @slice_past_the_end() {
  %c256 = arith.constant 256 : index
  %rows = call @same(%c256) : (index) -> index
  %x = call @numbers() : () -> !square
  // ERROR: an operand of 'tensor.extract_slice' has size 256 in dimension 0, but needs 257 [in-bounds]
  %part = tensor.extract_slice %x[1, 0] [%rows, 1] [1, 1] : !square to tensor<?x1xf32>
  return
}

// CASE: cast_that_does_not_hold
func.func @cast_that_does_not_hold() {
  %c3 = arith.constant 3 : index
  %size = call @same(%c3) : (index) -> index
  %x = tensor.empty(%size) : tensor<?xf32>
  // ERROR: an operand of 'tensor.cast' has size 3 in dimension 0, but needs 1 [in-bounds]
  %one = tensor.cast %x : tensor<?xf32> to tensor<1xf32>
  return
}

// CASE: concatenation_of_unlike_rows
func.func @concatenation_of_unlike_rows() {
  %c3 = arith.constant 3 : index
  %size = call @same(%c3) : (index) -> index
  %x = call @numbers() : () -> !square
  %y = tensor.empty(%size) : tensor<2x?xf32>
  // ERROR: an operand of 'tensor.concat' has size 3 in dimension 1, but needs 256 [in-bounds]
  %both = tensor.concat dim(0) %x, %y : (!square, tensor<2x?xf32>) -> tensor<258x256xf32>
  return
}

// CASE: insertion_of_too_little
func.func @insertion_of_too_little() {
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %size = call @same(%c3) : (index) -> index
  %x = call @numbers() : () -> !square
  %y = tensor.empty(%size) : tensor<?xf32>
  // ERROR: an operand of 'tensor.insert_slice' has size 3 in dimension 0, but needs 9 [in-bounds]
  %z = tensor.insert_slice %y into %x[0, 0] [1, %c9] [1, 1] : tensor<?xf32> into !square
  return
}

// CASE: slice_of_negative_size
func.func @slice_of_negative_size() {
  %minus = arith.constant -1 : index
  %rows = call @same(%minus) : (index) -> index
  %x = call @numbers() : () -> !square
  // ERROR: 'tensor.extract_slice' has the negative size -1 in dimension 0 [in-bounds]
  %part = tensor.extract_slice %x[5, 0] [%rows, 1] [1, 1] : !square to tensor<?x1xf32>
  return
}
