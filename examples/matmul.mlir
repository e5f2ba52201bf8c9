// C = A * B, through 16 x 16 tiles in workgroup memory. The sizes need not be
// multiples of 16: loads past an edge give 0, and threads past it own nothing.

!matrix = memref<?x?xf32>
!product = !offload.region<?x?xf32, #offload.linear>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

offload.kernel @matmul(%a: !matrix, %b: !matrix, %c: !product) block(16, 16)
    workgroup(%tile_a: !tile, %tile_b: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %f0 = arith.constant 0.0 : f32
  %tx = gpu.thread_id x
  %ty = gpu.thread_id y
  %column = gpu.global_id x
  %row = gpu.global_id y
  %depth = memref.dim %a, %c1 : !matrix
  %sum = scf.for %k0 = %c0 to %depth step %c16 iter_args(%before = %f0) -> f32 {
    %from_a = offload.neighbor %a[%row, %k0] offset [0, %tx] constant(%f0) : !matrix
    %from_b = offload.neighbor %b[%k0, %column] offset [%ty, 0] constant(%f0)
        : !matrix
    memref.store %from_a, %tile_a[%ty, %tx] : !tile
    memref.store %from_b, %tile_b[%ty, %tx] : !tile
    gpu.barrier
    %after = scf.for %k = %c0 to %c16 step %c1 iter_args(%so_far = %before) -> f32 {
      %left = memref.load %tile_a[%ty, %k] : !tile
      %right = memref.load %tile_b[%k, %tx] : !tile
      %next = math.fma %left, %right, %so_far : f32
      scf.yield %next : f32
    }
    gpu.barrier
    scf.yield %after : f32
  }
  offload.view %mine = %c[] : !product as memref<f32> {
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

// Fills a matrix with each element's row plus its column.
offload.kernel @fill(%m: !product) {
  offload.view %mine = %m[%i, %j] : !product as memref<f32> {
    %both = arith.addi %i, %j : index
    %whole = arith.index_cast %both : index to i32
    %value = arith.sitofp %whole : i32 to f32
    memref.store %value, %mine[] : memref<f32>
  }
  offload.return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c18 = arith.constant 18 : index
  %c31 = arith.constant 31 : index
  %a = memref.alloca() : memref<19x21xf32>
  %b = memref.alloca() : memref<21x35xf32>
  %c = memref.alloca() : memref<19x35xf32>
  offload.launch @fill(%a) : memref<19x21xf32>
  offload.launch @fill(%b) : memref<21x35xf32>
  offload.launch @matmul(%a, %b, %c)
      : memref<19x21xf32>, memref<21x35xf32>, memref<19x35xf32>
  // C[i, j] is 21 i j + 210 (i + j) + 2870.
  // CHECK:      ( 2870, 3080, 3290, 3500 )
  // CHECK-NEXT: ( 24878, 25466, 26054, 26642 )
  %first = vector.load %c[%c0, %c0] : memref<19x35xf32>, vector<4xf32>
  %last = vector.load %c[%c18, %c31] : memref<19x35xf32>, vector<4xf32>
  vector.print %first : vector<4xf32>
  vector.print %last : vector<4xf32>
  return
}
