// The bytes that a memref.view is given may start anywhere, and its elements may not.
// RUN: %check %s

!bytes = memref<?xi8>

offload.kernel @sums(%bytes: !bytes, %shift: index, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %rows = func.call @as_rows(%bytes, %shift) : (!bytes, index) -> memref<8xvector<4xi32>>
    %row = memref.load %rows[%i] : memref<8xvector<4xi32>>
    %sum = vector.reduction <add>, %row : vector<4xi32> into i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

// The kernel's bytes start `start` bytes into the integers 0, 1, 2, ...
func.func private @launch(%start: index, %shift: index) {
  %c0 = arith.constant 0 : index
  %c160 = arith.constant 160 : index
  %all = memref.alloc() {alignment = 64} : memref<256xi8>
  %ints = memref.view %all[%c0] [] : memref<256xi8> to memref<64xi32>
  affine.for %i = 0 to 64 {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %ints[%i] : memref<64xi32>
  }
  %bytes = memref.view %all[%start] [%c160] : memref<256xi8> to !bytes
  %y = call @iota8() : () -> !ints
  offload.launch @sums(%bytes, %shift, %y) : !bytes, index, !ints
  call @show8(%y) : (!ints) -> ()
  return
}

// CASE: aligned
func.func @aligned() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // CHECK: ( 22, 38, 54, 70, 86, 102, 118, 134 )
  call @launch(%c16, %c0) : (index, index) -> ()
  // CHECK: ( 38, 54, 70, 86, 102, 118, 134, 150 )
  call @launch(%c16, %c16) : (index, index) -> ()
  return
}

// libomptarget aligns its copy of the bytes.
// CASE: misaligned on=stream
func.func @misaligned() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  call @launch(%c4, %c0) : (index, index) -> ()
  return
}
func.func private @as_rows(%bytes: !bytes, %shift: index) -> memref<8xvector<4xi32>> {
  // ERROR: starts 4 bytes past a multiple of 16 ... [in-bounds]
  %rows = memref.view %bytes[%shift] [] : !bytes to memref<8xvector<4xi32>>
  return %rows : memref<8xvector<4xi32>>
}
