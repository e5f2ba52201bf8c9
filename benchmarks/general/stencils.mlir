// Jacobi 2-D, heat 3-D and FDTD 2-D. Each updates the inside of its grids.

!grid = memref<?x?xf64>
!part = memref<?x?xf64, strided<[?, 1], offset: ?>>
!cells = !offload.region<?x?xf64, strided<[?, 1], offset: ?>, #offload.linear>
!cube = memref<?x?x?xf64>
!core = memref<?x?x?xf64, strided<[?, ?, 1], offset: ?>>
!voxels = !offload.region<?x?x?xf64, strided<[?, ?, 1], offset: ?>,
                          #offload.linear>

offload.kernel private @jacobi_step(
    %a: !grid, %inside: !cells) {
  %c1 = arith.constant 1 : index
  %f0_2 = arith.constant 0.2 : f64
  offload.view %mine = %inside[%up, %left] : !cells as memref<f64> {
    %i = arith.addi %up, %c1 : index
    %j = arith.addi %left, %c1 : index
    %0 = memref.load %a[%i, %j] : memref<?x?xf64>
    %1 = memref.load %a[%i, %left] : memref<?x?xf64>
    %2 = arith.addf %0, %1 fastmath<contract> : f64
    %3 = arith.addi %j, %c1 : index
    %4 = memref.load %a[%i, %3] : memref<?x?xf64>
    %5 = arith.addf %2, %4 fastmath<contract> : f64
    %6 = arith.addi %i, %c1 : index
    %7 = memref.load %a[%6, %j] : memref<?x?xf64>
    %8 = arith.addf %5, %7 fastmath<contract> : f64
    %9 = memref.load %a[%up, %j] : memref<?x?xf64>
    %10 = arith.addf %8, %9 fastmath<contract> : f64
    %11 = arith.mulf %f0_2, %10 fastmath<contract> : f64
    memref.store %11, %mine[] : memref<f64>
  }
  offload.return
}

func.func @jacobi2d(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>, %a: !grid,
    %b: !grid) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = memref.load %sizes[%c0] : memref<?xindex>
  %n = arith.subi %0, %c2 : index
  %in_a = memref.subview %a[%c1, %c1] [%n, %n] [1, 1] : !grid to !part
  %in_b = memref.subview %b[%c1, %c1] [%n, %n] [1, 1] : !grid to !part
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @jacobi_step(%a, %in_b)
        : !grid, !part
    offload.launch @jacobi_step(%b, %in_a)
        : !grid, !part
  }
  return
}

offload.kernel private @heat_step(
    %a: !cube, %inside: !voxels) {
  %c1 = arith.constant 1 : index
  %f0_125 = arith.constant 0.125 : f64
  %f6 = arith.constant 6.0 : f64
  offload.view %mine = %inside[%front, %up, %left] : !voxels as memref<f64> {
    %i = arith.addi %front, %c1 : index
    %j = arith.addi %up, %c1 : index
    %k = arith.addi %left, %c1 : index
    %here = memref.load %a[%i, %j, %k] : memref<?x?x?xf64>
    %0 = memref.load %a[%front, %j, %k] : memref<?x?x?xf64>
    %1 = arith.addi %i, %c1 : index
    %2 = memref.load %a[%1, %j, %k] : memref<?x?x?xf64>
    %3 = arith.addf %0, %2 fastmath<contract> : f64
    %4 = memref.load %a[%i, %up, %k] : memref<?x?x?xf64>
    %5 = arith.addf %3, %4 fastmath<contract> : f64
    %6 = arith.addi %j, %c1 : index
    %7 = memref.load %a[%i, %6, %k] : memref<?x?x?xf64>
    %8 = arith.addf %5, %7 fastmath<contract> : f64
    %9 = memref.load %a[%i, %j, %left] : memref<?x?x?xf64>
    %10 = arith.addf %8, %9 fastmath<contract> : f64
    %11 = arith.addi %k, %c1 : index
    %12 = memref.load %a[%i, %j, %11] : memref<?x?x?xf64>
    %around = arith.addf %10, %12 fastmath<contract> : f64
    %13 = arith.mulf %f6, %here fastmath<contract> : f64
    %14 = arith.subf %around, %13 fastmath<contract> : f64
    %15 = arith.mulf %f0_125, %14 fastmath<contract> : f64
    %16 = arith.addf %here, %15 fastmath<contract> : f64
    memref.store %16, %mine[] : memref<f64>
  }
  offload.return
}

func.func @heat3d(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>, %a: !cube,
    %b: !cube) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = memref.load %sizes[%c0] : memref<?xindex>
  %n = arith.subi %0, %c2 : index
  %in_a = memref.subview %a[1, 1, 1] [%n, %n, %n] [1, 1, 1] : !cube to !core
  %in_b = memref.subview %b[1, 1, 1] [%n, %n, %n] [1, 1, 1] : !cube to !core
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @heat_step(%a, %in_b)
        : !cube, !core
    offload.launch @heat_step(%b, %in_a)
        : !cube, !core
  }
  return
}

offload.kernel private @fdtd_ey(
    %hz: !grid, %ey: !cells) {
  %f0_5 = arith.constant 0.5 : f64
  %c1 = arith.constant 1 : index
  offload.view %mine = %ey[%up, %j] : !cells as memref<f64> {
    %0 = memref.load %mine[] : memref<f64>
    %1 = arith.addi %up, %c1 : index
    %2 = memref.load %hz[%1, %j] : memref<?x?xf64>
    %3 = memref.load %hz[%up, %j] : memref<?x?xf64>
    %4 = arith.subf %2, %3 fastmath<contract> : f64
    %5 = arith.mulf %f0_5, %4 fastmath<contract> : f64
    %6 = arith.subf %0, %5 fastmath<contract> : f64
    memref.store %6, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @fdtd_ex(
    %hz: !grid, %ex: !cells) {
  %f0_5 = arith.constant 0.5 : f64
  %c1 = arith.constant 1 : index
  offload.view %mine = %ex[%i, %left] : !cells as memref<f64> {
    %0 = memref.load %mine[] : memref<f64>
    %1 = arith.addi %left, %c1 : index
    %2 = memref.load %hz[%i, %1] : memref<?x?xf64>
    %3 = memref.load %hz[%i, %left] : memref<?x?xf64>
    %4 = arith.subf %2, %3 fastmath<contract> : f64
    %5 = arith.mulf %f0_5, %4 fastmath<contract> : f64
    %6 = arith.subf %0, %5 fastmath<contract> : f64
    memref.store %6, %mine[] : memref<f64>
  }
  offload.return
}

offload.kernel private @fdtd_hz(
    %ex: !grid, %ey: !grid, %hz: !cells) {
  %f0_7 = arith.constant 0.7 : f64
  %c1 = arith.constant 1 : index
  offload.view %mine = %hz[%i, %j] : !cells as memref<f64> {
    %0 = memref.load %mine[] : memref<f64>
    %1 = arith.addi %j, %c1 : index
    %2 = memref.load %ex[%i, %1] : memref<?x?xf64>
    %3 = memref.load %ex[%i, %j] : memref<?x?xf64>
    %4 = arith.subf %2, %3 fastmath<contract> : f64
    %5 = arith.addi %i, %c1 : index
    %6 = memref.load %ey[%5, %j] : memref<?x?xf64>
    %7 = arith.addf %4, %6 fastmath<contract> : f64
    %8 = memref.load %ey[%i, %j] : memref<?x?xf64>
    %9 = arith.subf %7, %8 fastmath<contract> : f64
    %10 = arith.mulf %f0_7, %9 fastmath<contract> : f64
    %11 = arith.subf %0, %10 fastmath<contract> : f64
    memref.store %11, %mine[] : memref<f64>
  }
  offload.return
}

func.func @fdtd2d(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>, %ex: !grid,
    %ey: !grid, %hz: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %sizes[%c0] : memref<?xindex>
  %m = arith.subi %n, %c1 : index
  %in_ey = memref.subview %ey[%c1, %c0] [%m, %n] [1, 1] : !grid to !part
  %in_ex = memref.subview %ex[%c0, %c1] [%n, %m] [1, 1] : !grid to !part
  %in_hz = memref.subview %hz[%c0, %c0] [%m, %m] [1, 1] : !grid to !part
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @fdtd_ey(%hz, %in_ey)
        : !grid, !part
    offload.launch @fdtd_ex(%hz, %in_ex)
        : !grid, !part
    offload.launch @fdtd_hz(%ex, %ey, %in_hz)
        : !grid, !grid, !part
  }
  return
}
