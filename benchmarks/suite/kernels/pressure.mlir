// The pressure update of a hydrodynamics code, in two steps.

!field = memref<?xf64>
!result = !offload.region<?xf64, #offload.linear>

offload.kernel private @pressure1(
    %cls: f64, %compression: !field, %bvc: !result) {
  %f1 = arith.constant 1.0 : f64
  offload.view %mine = %bvc[%i] : !result as memref<f64> {
    %0 = memref.load %compression[%i] : memref<?xf64>
    %1 = arith.addf %0, %f1 fastmath<contract> : f64
    %2 = arith.mulf %cls, %1 fastmath<contract> : f64
    memref.store %2, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @pressure2(
    %p_cut: f64, %p_min: f64, %vol_max: f64, %bvc: !field, %e_old: !field,
    %vol: !field, %p: !result) {
  %f0 = arith.constant 0.0 : f64
  offload.view %mine = %p[%i] : !result as memref<f64> {
    %0 = memref.load %bvc[%i] : memref<?xf64>
    %1 = memref.load %e_old[%i] : memref<?xf64>
    %raw = arith.mulf %0, %1 fastmath<contract> : f64
    %2 = math.absf %raw : f64
    %3 = arith.cmpf olt, %2, %p_cut : f64
    %flushed = arith.select %3, %f0, %raw : f64
    %4 = memref.load %vol[%i] : memref<?xf64>
    %5 = arith.cmpf oge, %4, %vol_max : f64
    %limited = arith.select %5, %f0, %flushed : f64
    %6 = arith.cmpf olt, %limited, %p_min : f64
    %7 = arith.select %6, %p_min, %limited : f64
    memref.store %7, %mine[] : memref<f64>
  }
  offload.return
}

func.func @pressure(
    %reps: index, %compression: !field, %bvc: !field, %p: !field,
    %e_old: !field, %vol: !field, %cls: f64, %p_cut: f64, %p_min: f64,
    %vol_max: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @pressure1(%cls, %compression, %bvc)
        : f64, !field, !field
    offload.launch @pressure2(%p_cut, %p_min, %vol_max, %bvc, %e_old, %vol, %p)
        : f64, f64, f64, !field, !field, !field, !field
  }
  return
}
