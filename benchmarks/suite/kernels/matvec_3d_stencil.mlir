// The product of a symmetric 27-point matrix and a vector. Only the matrix's
// lower half is stored: the upper half is that, read at the neighbour.

!product = !offload.region<?xf64, #offload.indexed<list = 1>>

offload.kernel private @stencil(
    %side: index, %list: memref<?xindex>, %lower: memref<?x?xf64>,
    %x: memref<?xf64>, %b: !product) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %f0 = arith.constant 0.0 : f64
  %c9 = arith.constant 9 : index
  %c14 = arith.constant 14 : index
  %c26 = arith.constant 26 : index
  offload.view %mine = %b[%i] : !product as memref<f64> {
    %plane = arith.muli %side, %side : index
    %0 = arith.subi %i, %plane : index
    %1 = arith.subi %0, %side : index
    %corner = arith.subi %1, %c1 : index
    %sum = scf.for %dz = %c0 to %c3 step %c1 iter_args(%sz = %f0) -> f64 {
      %of_plane = scf.for %dy = %c0 to %c3 step %c1 iter_args(%sy = %sz) -> f64 {
        %of_row = scf.for %dx = %c0 to %c3 step %c1 iter_args(%sx = %sy) -> f64 {
          %2 = arith.muli %dz, %c9 : index
          %3 = arith.muli %dy, %c3 : index
          %4 = arith.addi %2, %3 : index
          %t = arith.addi %4, %dx : index
          %5 = arith.muli %dz, %plane : index
          %6 = arith.addi %corner, %5 : index
          %7 = arith.muli %dy, %side : index
          %8 = arith.addi %6, %7 : index
          %j = arith.addi %8, %dx : index
          %stored = arith.cmpi slt, %t, %c14 : index
          %9 = arith.subi %c26, %t : index
          %band = arith.select %stored, %t, %9 : index
          %at = arith.select %stored, %i, %j : index
          %10 = memref.load %lower[%band, %at] : memref<?x?xf64>
          %11 = memref.load %x[%j] : memref<?xf64>
          %12 = arith.mulf %10, %11 fastmath<contract> : f64
          %next = arith.addf %sx, %12 fastmath<contract> : f64
          scf.yield %next : f64
        }
        scf.yield %of_row : f64
      }
      scf.yield %of_plane : f64
    }
    memref.store %sum, %mine[] : memref<f64>
  }
  offload.return
}

func.func @matvec_3d_stencil(
    %reps: index, %list: memref<?xindex>, %b: memref<?xf64>,
    %x: memref<?xf64>, %lower: memref<?x?xf64>, %side: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @stencil(%side, %list, %lower, %x, %b)
        : index, memref<?xindex>, memref<?x?xf64>, memref<?xf64>, memref<?xf64>
  }
  return
}
