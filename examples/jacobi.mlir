// Jacobi iteration for the heat in a rod whose ends are held at 0 and at 70.
// The two buffers swap at each step, and cross to the device only once.

!rod = memref<8xf64>
!inside = memref<6xf64, strided<[1], offset: 1>>
!next = !offload.region<?xf64, #offload.linear>

offload.kernel @relax(%old: memref<?xf64>, %new: !next) {
  %c2 = arith.constant 2 : index
  %f0_5 = arith.constant 0.5 : f64
  offload.view %mine = %new[%i] : !next as memref<f64> {
    %left = memref.load %old[%i] : memref<?xf64>
    %0 = arith.addi %i, %c2 : index
    %right = memref.load %old[%0] : memref<?xf64>
    %1 = arith.addf %left, %right : f64
    %mean = arith.mulf %1, %f0_5 : f64
    memref.store %mean, %mine[] : memref<f64>
  }
  offload.return
}

memref.global "private" constant @start : !rod =
    dense<[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 70.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c400 = arith.constant 400 : index
  %start = memref.get_global @start : !rod
  %a = memref.alloca() : !rod
  %b = memref.alloca() : !rod
  memref.copy %start, %a : !rod to !rod
  memref.copy %start, %b : !rod to !rod
  %final:2 = scf.for %step = %c0 to %c400 step %c1
      iter_args(%old = %a, %new = %b) -> (!rod, !rod) {
    %inside = memref.subview %new[1] [6] [1] : !rod to !inside
    offload.launch @relax(%old, %inside) : !rod, !inside
    scf.yield %new, %old : !rod, !rod
  }
  %result = vector.load %final#0[%c0] : !rod, vector<8xf64>
  // CHECK: ( 0, 10, 20, 30, 40, 50, 60, 70 )
  vector.print %result : vector<8xf64>
  return
}
