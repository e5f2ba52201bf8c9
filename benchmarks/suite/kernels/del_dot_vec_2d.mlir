// The divergence of a vector field on the zones of a 2-D mesh.

!nodes = memref<?xf64>
!zones = !offload.region<?xf64, #offload.indexed<list = 1>>

// The differences across a zone along each mesh direction, and its corners' sum.
func.func private @corners(%a: !nodes, %i: index, %side: index)
    -> (f64, f64, f64) {
  %c1 = arith.constant 1 : index
  %f0_5 = arith.constant 0.5 : f64
  %above = arith.addi %i, %side : index
  %sw = memref.load %a[%i] : memref<?xf64>
  %0 = arith.addi %i, %c1 : index
  %se = memref.load %a[%0] : memref<?xf64>
  %nw = memref.load %a[%above] : memref<?xf64>
  %1 = arith.addi %above, %c1 : index
  %ne = memref.load %a[%1] : memref<?xf64>
  %2 = arith.addf %se, %ne fastmath<contract> : f64
  %3 = arith.subf %2, %nw fastmath<contract> : f64
  %4 = arith.subf %3, %sw fastmath<contract> : f64
  %di = arith.mulf %f0_5, %4 fastmath<contract> : f64
  %5 = arith.addf %ne, %nw fastmath<contract> : f64
  %6 = arith.subf %5, %sw fastmath<contract> : f64
  %7 = arith.subf %6, %se fastmath<contract> : f64
  %dj = arith.mulf %f0_5, %7 fastmath<contract> : f64
  %8 = arith.addf %se, %ne fastmath<contract> : f64
  %9 = arith.addf %8, %nw fastmath<contract> : f64
  %sum = arith.addf %9, %sw fastmath<contract> : f64
  return %di, %dj, %sum : f64, f64, f64
}

offload.kernel private @divergence(
    %side: index, %list: memref<?xindex>, %x: !nodes, %y: !nodes, %u: !nodes,
    %v: !nodes, %div: !zones) {
  %f1 = arith.constant 1.0 : f64
  %f1em20 = arith.constant 1.0e-20 : f64
  offload.view %zone = %div[%i] : !zones as memref<f64> {
    %xi, %xj, %xs = func.call @corners(%x, %i, %side)
        : (!nodes, index, index) -> (f64, f64, f64)
    %yi, %yj, %ys = func.call @corners(%y, %i, %side)
        : (!nodes, index, index) -> (f64, f64, f64)
    %ui, %uj, %us = func.call @corners(%u, %i, %side)
        : (!nodes, index, index) -> (f64, f64, f64)
    %vi, %vj, %vs = func.call @corners(%v, %i, %side)
        : (!nodes, index, index) -> (f64, f64, f64)
    %0 = arith.mulf %xi, %yj fastmath<contract> : f64
    %1 = arith.mulf %xj, %yi fastmath<contract> : f64
    %2 = arith.subf %0, %1 fastmath<contract> : f64
    %3 = arith.addf %2, %f1em20 fastmath<contract> : f64
    %per_area = arith.divf %f1, %3 : f64
    %4 = arith.mulf %ui, %yj fastmath<contract> : f64
    %5 = arith.mulf %uj, %yi fastmath<contract> : f64
    %6 = arith.subf %4, %5 fastmath<contract> : f64
    %dudx = arith.mulf %per_area, %6 fastmath<contract> : f64
    %7 = arith.mulf %vj, %xi fastmath<contract> : f64
    %8 = arith.mulf %vi, %xj fastmath<contract> : f64
    %9 = arith.subf %7, %8 fastmath<contract> : f64
    %dvdy = arith.mulf %per_area, %9 fastmath<contract> : f64
    %10 = arith.addf %dudx, %dvdy fastmath<contract> : f64
    %11 = arith.divf %vs, %ys : f64
    %12 = arith.addf %10, %11 fastmath<contract> : f64
    memref.store %12, %zone[] : memref<f64>
  }
  offload.return
}

func.func @del_dot_vec_2d(
    %reps: index, %list: memref<?xindex>, %x: !nodes, %y: !nodes, %u: !nodes,
    %v: !nodes, %div: !nodes, %side: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @divergence(%side, %list, %x, %y, %u, %v, %div)
        : index, memref<?xindex>, !nodes, !nodes, !nodes, !nodes, !nodes
  }
  return
}
