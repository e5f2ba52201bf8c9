// Whole blocks may skip a gpu.all_reduce, but some threads of a block may not.
// RUN: not offload-compile --auto %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SOME
// RUN: sed 's/uge, %%tx/uge, %%bx/' %s | %discrete offload-run --auto - | FileCheck %s

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c0_i32 = arith.constant 0 : i32
  %out = memref.alloc() : memref<2x4xi32>
  linalg.fill ins(%c0_i32 : i32) outs(%out : memref<2x4xi32>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %later = arith.cmpi uge, %tx, %c1 : index
    scf.if %later {
      %v = arith.index_cast %tx : index to i32
      // SOME: :[[@LINE+2]]:14: error: 'gpu.all_reduce' must be reached by {{.*}}[workgroup]
      // SOME: :[[@LINE-3]]:5: note: threads may take different paths here
      %sum = gpu.all_reduce add %v {} : (i32) -> i32
      memref.store %sum, %out[%bx, %tx] : memref<2x4xi32>
    }
    gpu.terminator
  }
  %flat = memref.collapse_shape %out [[0, 1]] : memref<2x4xi32> into memref<8xi32>
  %all = affine.vector_load %flat[0] : memref<8xi32>, vector<8xi32>
  // CHECK: ( 0, 0, 0, 0, 6, 6, 6, 6 )
  vector.print %all : vector<8xi32>
  return
}
