// A product with a sparse matrix, whose rows start where a buffer says.
// RUN: %check %s

offload.kernel @product(%starts: memref<9xi32>, %columns: !ints, %x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %next = arith.addi %i, %c1 : index
    %from = memref.load %starts[%i] : memref<9xi32>
    %to = memref.load %starts[%next] : memref<9xi32>
    %first = arith.index_cast %from : i32 to index
    %end = arith.index_cast %to : i32 to index
    %sum = scf.parallel (%k) = (%first) to (%end) step (%c1) init (%zero) -> i32 {
      // CASE: an_offset_past_the_end
      // ERROR: is out of bounds for 'columns', which has size 60000 [in-bounds]
      // CASE: a_negative_offset
      // ERROR: index -1 is out of bounds for 'columns', which has size 60000 [in-bounds]
      %column = memref.load %columns[%k] : !ints
      %j = arith.index_cast %column : i32 to index
      // CASE: a_column_past_the_end
      // ERROR: index 100 is out of bounds for 'x', which has size 100 [in-bounds]
      %term = memref.load %x[%j] : !ints
      scf.reduce(%term : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    }
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" @starts : memref<9xi32> = dense<[0, 0, 1, 8, 8, 41, 50000, 50300, 60000]>

// Changes one offset first.
func.func private @run(%at: index, %offset: i32, %width: index) {
  %entries = arith.constant 60000 : index
  %starts = memref.get_global @starts : memref<9xi32>
  memref.store %offset, %starts[%at] : memref<9xi32>
  %columns = call @noise(%entries) : (index) -> !ints
  %x = call @iota(%width) : (index) -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @product(%starts, %columns, %x, %y) : memref<9xi32>, !ints, !ints, !ints
  call @show8(%y) : (!ints) -> ()
  return
}

// CASE: rows_of_every_length
func.func @rows_of_every_length() {
  %at = arith.constant 0 : index
  %offset = arith.constant 0 : i32
  %width = arith.constant 101 : index
  // CHECK: ( 0, 11, 406, 0, 1589, 2497967, 14986, 485059 )
  call @run(%at, %offset, %width) : (index, i32, index) -> ()
  return
}

// CASE: offsets_that_fall
// Such a row is empty, as its loop is.
func.func @offsets_that_fall() {
  %at = arith.constant 6 : index
  %offset = arith.constant 3 : i32
  %width = arith.constant 101 : index
  // CHECK: ( 0, 11, 406, 0, 1589, 0, 2514815, 485059 )
  call @run(%at, %offset, %width) : (index, i32, index) -> ()
  return
}

func.func @an_offset_past_the_end() {
  %at = arith.constant 8 : index
  %offset = arith.constant 60001 : i32
  %width = arith.constant 101 : index
  call @run(%at, %offset, %width) : (index, i32, index) -> ()
  return
}

func.func @a_negative_offset() {
  %at = arith.constant 0 : index
  %offset = arith.constant -1 : i32
  %width = arith.constant 101 : index
  call @run(%at, %offset, %width) : (index, i32, index) -> ()
  return
}

func.func @a_column_past_the_end() {
  %at = arith.constant 0 : index
  %offset = arith.constant 0 : i32
  %width = arith.constant 100 : index
  call @run(%at, %offset, %width) : (index, i32, index) -> ()
  return
}
