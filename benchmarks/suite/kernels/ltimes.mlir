// phi[z, g, m] += the sum over d of ell[m, d] * psi[z, g, d].

!moments = !offload.region<?x?x?xf64, #offload.linear>

offload.kernel private @project(
    %ell: memref<?x?xf64>, %psi: memref<?x?x?xf64>, %phi: !moments) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.view %mine = %phi[%z, %g, %m] : !moments as memref<f64> {
    %directions = memref.dim %ell, %c1 : memref<?x?xf64>
    scf.for %d = %c0 to %directions step %c1 {
      %0 = memref.load %mine[] : memref<f64>
      %1 = memref.load %ell[%m, %d] : memref<?x?xf64>
      %2 = memref.load %psi[%z, %g, %d] : memref<?x?x?xf64>
      %3 = arith.mulf %1, %2 fastmath<contract> : f64
      %4 = arith.addf %0, %3 fastmath<contract> : f64
      memref.store %4, %mine[] : memref<f64>
    }
  }
  offload.return
}

func.func @ltimes(
    %reps: index, %phi: memref<?x?x?xf64>, %ell: memref<?x?xf64>,
    %psi: memref<?x?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @project(%ell, %psi, %phi)
        : memref<?x?xf64>, memref<?x?x?xf64>, memref<?x?x?xf64>
  }
  return
}
