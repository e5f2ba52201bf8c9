// A dot product. Each thread has its own accumulator, and `reduce` combines them.

!sum = !offload.region<f64, #offload.reduce<addf>>

offload.kernel @dot(%x: memref<?xf64>, %y: memref<?xf64>, %total: !sum) {
  offload.view %mine = %total[%i] : !sum as memref<f64> {
    %0 = memref.load %x[%i] : memref<?xf64>
    %1 = memref.load %y[%i] : memref<?xf64>
    %product = arith.mulf %0, %1 : f64
    memref.store %product, %mine[] : memref<f64>
  }
  offload.return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100000 = arith.constant 100000 : index
  %f0 = arith.constant 0.0 : f64
  %f0_0001 = arith.constant 0.0001 : f64
  %x = memref.alloc(%c100000) : memref<?xf64>
  %y = memref.alloc(%c100000) : memref<?xf64>
  scf.for %i = %c0 to %c100000 step %c1 {
    %whole = arith.index_cast %i : index to i64
    %value = arith.sitofp %whole : i64 to f64
    memref.store %value, %x[%i] : memref<?xf64>
    memref.store %f0_0001, %y[%i] : memref<?xf64>
  }
  %total = memref.alloca() : memref<f64>
  memref.store %f0, %total[] : memref<f64>
  offload.launch @dot(%x, %y, %total) threads(%c100000)
      : memref<?xf64>, memref<?xf64>, memref<f64>
  %result = memref.load %total[] : memref<f64>
  // CHECK: 499995
  vector.print %result : f64
  memref.dealloc %x : memref<?xf64>
  memref.dealloc %y : memref<?xf64>
  return
}
