// A result goes to the destination that it names, with no copy unless that is also read.
// RUN: %check %s --auto --auto-threshold=0 on=discrete,emulated,cuda

!row = tensor<8xi32>
!cells = memref<8xi32>
#each = affine_map<(i) -> (i)>
#back = affine_map<(i) -> (7 - i)>

func.func private @row() -> !cells {
  %x = call @iota8() : () -> !ints
  %cells = memref.cast %x : !ints to !cells
  return %cells : !cells
}

func.func private @show(%cells: !cells) {
  %x = memref.cast %cells : !cells to !ints
  call @show8(%x) : (!ints) -> ()
  return
}

func.func private @square_into(%cells: !cells, %out: !cells) {
  %x = bufferization.to_tensor %cells restrict : !cells to !row
  %empty = tensor.empty() : !row
  %y = linalg.mul ins(%x, %x : !row, !row) outs(%empty : !row) -> !row
  bufferization.materialize_in_destination %y in restrict writable %out : (!row, !cells) -> ()
  return
}

// CASE: into_a_buffer
// CHECK: ( 0, 1, 4, 9, 16, 25, 36, 49 )
// Two launches make the rows.
// STATS: launches=3
func.func @into_a_buffer() {
  %x = call @row() : () -> !cells
  %y = call @row() : () -> !cells
  call @square_into(%x, %y) : (!cells, !cells) -> ()
  call @show(%y) : (!cells) -> ()
  return
}

// It is public, so it writes its argument only because that is a destination.
func.func @reverse(%x: !row) -> !row {
  %empty = tensor.empty() : !row
  %y = linalg.generic {indexing_maps = [#back, #each], iterator_types = ["parallel"]}
      ins(%x : !row) outs(%empty : !row) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> !row
  %done = bufferization.materialize_in_destination %y in %x : (!row, !row) -> !row
  return %done : !row
}

// CASE: into_the_argument_that_is_read
// CHECK: ( 7, 6, 5, 4, 3, 2, 1, 0 )
// CHECK: 7
func.func @into_the_argument_that_is_read() {
  %cells = call @row() : () -> !cells
  %x = bufferization.to_tensor %cells restrict writable : !cells to !row
  %y = call @reverse(%x) : (!row) -> !row
  call @show(%cells) : (!cells) -> ()
  %c0 = arith.constant 0 : index
  %first = tensor.extract %y[%c0] : !row
  vector.print %first : i32
  return
}
