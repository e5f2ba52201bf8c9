// The energy update of a hydrodynamics code, in six steps.

!in = memref<?xf64>
!out = !offload.region<?xf64, #offload.linear>

func.func private @viscosity(
    %e: f64, %v: f64, %p: f64, %bvc: f64, %pbvc: f64, %ql: f64, %qq: f64,
    %rho: f64) -> f64 {
  %f1_111111em37 = arith.constant 1.111111e-37 : f64
  %f3_333333em19 = arith.constant 3.333333e-19 : f64
  %0 = arith.mulf %pbvc, %e fastmath<contract> : f64
  %1 = arith.mulf %v, %v fastmath<contract> : f64
  %2 = arith.mulf %1, %bvc fastmath<contract> : f64
  %3 = arith.mulf %2, %p fastmath<contract> : f64
  %4 = arith.addf %0, %3 fastmath<contract> : f64
  %c2 = arith.divf %4, %rho : f64
  %tiny = arith.cmpf ole, %c2, %f1_111111em37 : f64
  %speed = scf.if %tiny -> f64 {
    scf.yield %f3_333333em19 : f64
  } else {
    %root = math.sqrt %c2 : f64
    scf.yield %root : f64
  }
  %5 = arith.mulf %speed, %ql fastmath<contract> : f64
  %q = arith.addf %5, %qq fastmath<contract> : f64
  return %q : f64
}

func.func private @flush(%a: f64, %cut: f64) -> f64 {
  %f0 = arith.constant 0.0 : f64
  %0 = math.absf %a : f64
  %1 = arith.cmpf olt, %0, %cut : f64
  %result = arith.select %1, %f0, %a : f64
  return %result : f64
}

func.func private @at_least(%a: f64, %least: f64) -> f64 {
  %0 = arith.cmpf olt, %a, %least : f64
  %result = arith.select %0, %least, %a : f64
  return %result : f64
}

offload.kernel private @energy1(
    %e_old: !in, %dv: !in, %p_old: !in, %q_old: !in, %work: !in, %e: !out) {
  %f0_5 = arith.constant 0.5 : f64
  offload.view %mine = %e[%i] : !out as memref<f64> {
    %0 = memref.load %e_old[%i] : memref<?xf64>
    %1 = memref.load %dv[%i] : memref<?xf64>
    %2 = arith.mulf %f0_5, %1 fastmath<contract> : f64
    %3 = memref.load %p_old[%i] : memref<?xf64>
    %4 = memref.load %q_old[%i] : memref<?xf64>
    %5 = arith.addf %3, %4 fastmath<contract> : f64
    %6 = arith.mulf %2, %5 fastmath<contract> : f64
    %7 = arith.subf %0, %6 fastmath<contract> : f64
    %8 = memref.load %work[%i] : memref<?xf64>
    %9 = arith.mulf %f0_5, %8 fastmath<contract> : f64
    %10 = arith.addf %7, %9 fastmath<contract> : f64
    memref.store %10, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @energy2(
    %rho: f64, %dv: !in, %comp: !in, %p_half: !in, %e: !in, %bvc: !in,
    %pbvc: !in, %ql: !in, %qq: !in, %q: !out) {
  %f0 = arith.constant 0.0 : f64
  %f1 = arith.constant 1.0 : f64
  offload.view %mine = %q[%i] : !out as memref<f64> {
    %0 = memref.load %dv[%i] : memref<?xf64>
    %expands = arith.cmpf ogt, %0, %f0 : f64
    scf.if %expands {
      memref.store %f0, %mine[] : memref<f64>
    } else {
      %1 = memref.load %comp[%i] : memref<?xf64>
      %2 = arith.addf %f1, %1 fastmath<contract> : f64
      %v = arith.divf %f1, %2 : f64
      %3 = memref.load %e[%i] : memref<?xf64>
      %4 = memref.load %p_half[%i] : memref<?xf64>
      %5 = memref.load %bvc[%i] : memref<?xf64>
      %6 = memref.load %pbvc[%i] : memref<?xf64>
      %7 = memref.load %ql[%i] : memref<?xf64>
      %8 = memref.load %qq[%i] : memref<?xf64>
      %9 = func.call @viscosity(%3, %v, %4, %5, %6, %7, %8, %rho) : (f64, f64, f64, f64, f64, f64, f64, f64) -> f64
      memref.store %9, %mine[] : memref<f64>
    }
  }
  offload.return
}

offload.kernel private @energy3(
    %dv: !in, %p_old: !in, %q_old: !in, %p_half: !in, %q: !in, %e: !out) {
  %f3 = arith.constant 3.0 : f64
  %f4 = arith.constant 4.0 : f64
  %f0_5 = arith.constant 0.5 : f64
  offload.view %mine = %e[%i] : !out as memref<f64> {
    %0 = memref.load %p_old[%i] : memref<?xf64>
    %1 = memref.load %q_old[%i] : memref<?xf64>
    %2 = arith.addf %0, %1 fastmath<contract> : f64
    %3 = arith.mulf %f3, %2 fastmath<contract> : f64
    %4 = memref.load %p_half[%i] : memref<?xf64>
    %5 = memref.load %q[%i] : memref<?xf64>
    %6 = arith.addf %4, %5 fastmath<contract> : f64
    %7 = arith.mulf %f4, %6 fastmath<contract> : f64
    %change = arith.subf %3, %7 fastmath<contract> : f64
    %8 = memref.load %mine[] : memref<f64>
    %9 = memref.load %dv[%i] : memref<?xf64>
    %10 = arith.mulf %f0_5, %9 fastmath<contract> : f64
    %11 = arith.mulf %10, %change fastmath<contract> : f64
    %12 = arith.addf %8, %11 fastmath<contract> : f64
    memref.store %12, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @energy4(
    %e_cut: f64, %e_min: f64, %work: !in, %e: !out) {
  %f0_5 = arith.constant 0.5 : f64
  offload.view %mine = %e[%i] : !out as memref<f64> {
    %0 = memref.load %mine[] : memref<f64>
    %1 = memref.load %work[%i] : memref<?xf64>
    %2 = arith.mulf %f0_5, %1 fastmath<contract> : f64
    %3 = arith.addf %0, %2 fastmath<contract> : f64
    %4 = func.call @flush(%3, %e_cut) : (f64, f64) -> f64
    %5 = func.call @at_least(%4, %e_min) : (f64, f64) -> f64
    memref.store %5, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @energy5(
    %rho: f64, %e_cut: f64, %e_min: f64, %dv: !in, %pbvc: !in, %vol: !in,
    %bvc: !in, %p: !in, %ql: !in, %qq: !in, %p_old: !in, %q_old: !in,
    %p_half: !in, %q: !in, %e: !out) {
  %f0 = arith.constant 0.0 : f64
  %f7 = arith.constant 7.0 : f64
  %f8 = arith.constant 8.0 : f64
  %f6 = arith.constant 6.0 : f64
  offload.view %mine = %e[%i] : !out as memref<f64> {
    %old = memref.load %mine[] : memref<f64>
    %dvi = memref.load %dv[%i] : memref<?xf64>
    %pi = memref.load %p[%i] : memref<?xf64>
    %expands = arith.cmpf ogt, %dvi, %f0 : f64
    %q_tilde = scf.if %expands -> f64 {
      scf.yield %f0 : f64
    } else {
      %0 = memref.load %vol[%i] : memref<?xf64>
      %1 = memref.load %bvc[%i] : memref<?xf64>
      %2 = memref.load %pbvc[%i] : memref<?xf64>
      %3 = memref.load %ql[%i] : memref<?xf64>
      %4 = memref.load %qq[%i] : memref<?xf64>
      %value = func.call @viscosity(%old, %0, %pi, %1, %2, %3, %4, %rho) : (f64, f64, f64, f64, f64, f64, f64, f64) -> f64
      scf.yield %value : f64
    }
    %5 = memref.load %p_old[%i] : memref<?xf64>
    %6 = memref.load %q_old[%i] : memref<?xf64>
    %7 = arith.addf %5, %6 fastmath<contract> : f64
    %8 = arith.mulf %f7, %7 fastmath<contract> : f64
    %9 = memref.load %p_half[%i] : memref<?xf64>
    %10 = memref.load %q[%i] : memref<?xf64>
    %11 = arith.addf %9, %10 fastmath<contract> : f64
    %12 = arith.mulf %f8, %11 fastmath<contract> : f64
    %13 = arith.subf %8, %12 fastmath<contract> : f64
    %14 = arith.addf %pi, %q_tilde fastmath<contract> : f64
    %change = arith.addf %13, %14 fastmath<contract> : f64
    %15 = arith.mulf %change, %dvi fastmath<contract> : f64
    %16 = arith.divf %15, %f6 : f64
    %17 = arith.subf %old, %16 fastmath<contract> : f64
    %18 = func.call @flush(%17, %e_cut) : (f64, f64) -> f64
    %19 = func.call @at_least(%18, %e_min) : (f64, f64) -> f64
    memref.store %19, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @energy6(
    %rho: f64, %q_cut: f64, %dv: !in, %pbvc: !in, %e: !in, %vol: !in, %bvc: !in,
    %p: !in, %ql: !in, %qq: !in, %q: !out) {
  %f0 = arith.constant 0.0 : f64
  offload.view %mine = %q[%i] : !out as memref<f64> {
    %0 = memref.load %dv[%i] : memref<?xf64>
    %compresses = arith.cmpf ole, %0, %f0 : f64
    scf.if %compresses {
      %1 = memref.load %e[%i] : memref<?xf64>
      %2 = memref.load %vol[%i] : memref<?xf64>
      %3 = memref.load %p[%i] : memref<?xf64>
      %4 = memref.load %bvc[%i] : memref<?xf64>
      %5 = memref.load %pbvc[%i] : memref<?xf64>
      %6 = memref.load %ql[%i] : memref<?xf64>
      %7 = memref.load %qq[%i] : memref<?xf64>
      %8 = func.call @viscosity(%1, %2, %3, %4, %5, %6, %7, %rho) : (f64, f64, f64, f64, f64, f64, f64, f64) -> f64
      %9 = func.call @flush(%8, %q_cut) : (f64, f64) -> f64
      memref.store %9, %mine[] : memref<f64>
    }
  }
  offload.return
}

func.func @energy(
    %reps: index, %e: !in, %e_old: !in, %dv: !in, %p: !in, %p_old: !in,
    %q: !in, %q_old: !in, %work: !in, %comp: !in, %p_half: !in, %bvc: !in,
    %pbvc: !in, %ql: !in, %qq: !in, %vol: !in, %rho: f64, %e_cut: f64,
    %e_min: f64, %q_cut: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @energy1(%e_old, %dv, %p_old, %q_old, %work, %e)
        : !in, !in, !in, !in, !in, !in
    offload.launch @energy2(%rho, %dv, %comp, %p_half, %e, %bvc, %pbvc, %ql,
        %qq, %q)
        : f64, !in, !in, !in, !in, !in, !in, !in, !in, !in
    offload.launch @energy3(%dv, %p_old, %q_old, %p_half, %q, %e)
        : !in, !in, !in, !in, !in, !in
    offload.launch @energy4(%e_cut, %e_min, %work, %e)
        : f64, f64, !in, !in
    offload.launch @energy5(%rho, %e_cut, %e_min, %dv, %pbvc, %vol, %bvc, %p,
        %ql, %qq, %p_old, %q_old, %p_half, %q, %e)
        : f64, f64, f64, !in, !in, !in, !in, !in, !in, !in, !in, !in, !in, !in,
          !in
    offload.launch @energy6(%rho, %q_cut, %dv, %pbvc, %e, %vol, %bvc, %p, %ql,
        %qq, %q)
        : f64, f64, !in, !in, !in, !in, !in, !in, !in, !in, !in
  }
  return
}
