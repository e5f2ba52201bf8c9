// The softmax of each row, for rows of up to 64 elements. A block takes a row,
// and finds its maximum and its sum by trees in workgroup memory.

!matrix = memref<?x?xf32>
!rows = !offload.region<?x?xf32, #offload.stride<1, 64>>
!scratch = memref<64xf32, #gpu.address_space<workgroup>>

// Gives every thread the maximum, or the sum, of all their values.
func.func private @across_block(%value: f32, %sums: i1, %shared: !scratch) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c32 = arith.constant 32 : index
  %t = gpu.thread_id x
  memref.store %value, %shared[%t] : !scratch
  gpu.barrier
  scf.for %level = %c0 to %c6 step %c1 iter_args(%half = %c32) -> index {
    %active = arith.cmpi slt, %t, %half : index
    scf.if %active {
      %other = arith.addi %t, %half : index
      %a = memref.load %shared[%t] : !scratch
      %b = memref.load %shared[%other] : !scratch
      %max = arith.maximumf %a, %b : f32
      %0 = arith.addf %a, %b : f32
      %both = arith.select %sums, %0, %max : f32
      memref.store %both, %shared[%t] : !scratch
    }
    gpu.barrier
    %next = arith.shrui %half, %c1 : index
    scf.yield %next : index
  }
  %result = memref.load %shared[%c0] : !scratch
  gpu.barrier
  return %result : f32
}

offload.kernel @softmax(%in: !matrix, %out: !rows) block(64)
    workgroup(%shared: !scratch) {
  %false = arith.constant false
  %true = arith.constant true
  %lowest = arith.constant 0xFF800000 : f32
  %row = gpu.block_id y
  %t = gpu.thread_id x
  %x = offload.neighbor %in[%row, %t] offset [0, 0] constant(%lowest) : !matrix
  %max = func.call @across_block(%x, %false, %shared) : (f32, i1, !scratch) -> f32
  %0 = arith.subf %x, %max : f32
  %weight = math.exp %0 : f32
  %sum = func.call @across_block(%weight, %true, %shared)
      : (f32, i1, !scratch) -> f32
  offload.view %mine = %out[] : !rows as memref<f32> {
    %share = arith.divf %weight, %sum : f32
    memref.store %share, %mine[] : memref<f32>
  }
  offload.return
}

// The second row is the logarithms of 1, 2 and 5.
memref.global "private" constant @scores : memref<2x3xf32> =
    dense<[[100.0, 100.0, -100.0], [0.0, 0.69314718, 1.60943791]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %in = memref.get_global @scores : memref<2x3xf32>
  %out = memref.alloca() : memref<2x3xf32>
  offload.launch @softmax(%in, %out) : memref<2x3xf32>, memref<2x3xf32>
  // CHECK:      ( 0.5, 0.5, 0 )
  // CHECK-NEXT: ( 0.125, 0.25, 0.625 )
  affine.for %row = 0 to 2 {
    %line = vector.load %out[%row, %c0] : memref<2x3xf32>, vector<3xf32>
    vector.print %line : vector<3xf32>
  }
  return
}
