// A finite impulse response filter.

!filtered = !offload.region<?xf64, #offload.linear>

offload.kernel private @filter(
    %taps: memref<?xf64>, %signal: memref<?xf64>, %out: !filtered) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = memref.dim %taps, %c0 : memref<?xf64>
  %f0 = arith.constant 0.0 : f64
  offload.view %mine = %out[%i] : !filtered as memref<f64> {
    %sum = scf.for %j = %c0 to %length step %c1 iter_args(%so_far = %f0) -> f64 {
      %0 = memref.load %taps[%j] : memref<?xf64>
      %1 = arith.addi %i, %j : index
      %2 = memref.load %signal[%1] : memref<?xf64>
      %3 = arith.mulf %0, %2 fastmath<contract> : f64
      %next = arith.addf %so_far, %3 fastmath<contract> : f64
      scf.yield %next : f64
    }
    memref.store %sum, %mine[] : memref<f64>
  }
  offload.return
}

func.func @fir(
    %reps: index, %taps: memref<?xf64>, %signal: memref<?xf64>,
    %out: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @filter(%taps, %signal, %out)
        : memref<?xf64>, memref<?xf64>, memref<?xf64>
  }
  return
}
