// Batched output: each thread owns a whole row, and fills it with the powers of
// its own number.

!rows = !offload.region<?x?xi32, #offload.tile<1x*>>

offload.kernel @powers(%bases: memref<?xi32>, %table: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  offload.view %row = %table[%i] : !rows as memref<?xi32> {
    %base = memref.load %bases[%i] : memref<?xi32>
    %length = memref.dim %row, %c0 : memref<?xi32>
    scf.for %k = %c0 to %length step %c1 iter_args(%power = %c1_i32) -> i32 {
      memref.store %power, %row[%k] : memref<?xi32>
      %next = arith.muli %power, %base : i32
      scf.yield %next : i32
    }
  }
  offload.return
}

memref.global "private" constant @bases : memref<3xi32> = dense<[2, 3, 10]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %bases = memref.get_global @bases : memref<3xi32>
  %table = memref.alloca() : memref<3x5xi32>
  offload.launch @powers(%bases, %table) : memref<3xi32>, memref<3x5xi32>
  // CHECK:      ( 1, 2, 4, 8, 16 )
  // CHECK-NEXT: ( 1, 3, 9, 27, 81 )
  // CHECK-NEXT: ( 1, 10, 100, 1000, 10000 )
  affine.for %row = 0 to 3 {
    %line = vector.load %table[%row, %c0] : memref<3x5xi32>, vector<5xi32>
    vector.print %line : vector<5xi32>
  }
  return
}
