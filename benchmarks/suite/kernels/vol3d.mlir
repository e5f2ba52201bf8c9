// The volume of each hexahedral zone of a 3-D mesh.

!axis = memref<?xf64>
!range = memref<?xf64, strided<[1], offset: ?>>
!volumes = !offload.region<?xf64, strided<[1], offset: ?>, #offload.linear>

// One coordinate of the three vectors between the corners that are named.
func.func private @edges(
    %w: !axis, %n0: index, %n7: index, %a: index, %b: index, %m: index,
    %n: index) -> (f64, f64, f64) {
  %w0 = memref.load %w[%n0] : memref<?xf64>
  %w7 = memref.load %w[%n7] : memref<?xf64>
  %0 = memref.load %w[%a] : memref<?xf64>
  %1 = arith.subf %w7, %0 fastmath<contract> : f64
  %2 = memref.load %w[%b] : memref<?xf64>
  %3 = arith.subf %2, %w0 fastmath<contract> : f64
  %s = arith.addf %1, %3 fastmath<contract> : f64
  %4 = memref.load %w[%m] : memref<?xf64>
  %u = arith.subf %w7, %4 fastmath<contract> : f64
  %5 = memref.load %w[%n] : memref<?xf64>
  %v = arith.subf %5, %w0 fastmath<contract> : f64
  return %s, %u, %v : f64, f64, f64
}

func.func private @triple_product(
    %x: !axis, %y: !axis, %z: !axis, %n0: index, %n7: index, %a: index,
    %b: index, %m: index, %n: index) -> f64 {
  %sx, %ux, %vx = func.call @edges(%x, %n0, %n7, %a, %b, %m, %n)
      : (!axis, index, index, index, index, index, index) -> (f64, f64, f64)
  %sy, %uy, %vy = func.call @edges(%y, %n0, %n7, %a, %b, %m, %n)
      : (!axis, index, index, index, index, index, index) -> (f64, f64, f64)
  %sz, %uz, %vz = func.call @edges(%z, %n0, %n7, %a, %b, %m, %n)
      : (!axis, index, index, index, index, index, index) -> (f64, f64, f64)
  %0 = arith.mulf %uy, %vz fastmath<contract> : f64
  %1 = arith.mulf %uz, %vy fastmath<contract> : f64
  %2 = arith.subf %0, %1 fastmath<contract> : f64
  %3 = arith.mulf %sx, %2 fastmath<contract> : f64
  %4 = arith.mulf %uz, %vx fastmath<contract> : f64
  %5 = arith.mulf %ux, %vz fastmath<contract> : f64
  %6 = arith.subf %4, %5 fastmath<contract> : f64
  %7 = arith.mulf %sy, %6 fastmath<contract> : f64
  %8 = arith.addf %3, %7 fastmath<contract> : f64
  %9 = arith.mulf %ux, %vy fastmath<contract> : f64
  %10 = arith.mulf %uy, %vx fastmath<contract> : f64
  %11 = arith.subf %9, %10 fastmath<contract> : f64
  %12 = arith.mulf %sz, %11 fastmath<contract> : f64
  %product = arith.addf %8, %12 fastmath<contract> : f64
  return %product : f64
}

offload.kernel private @volume(
    %side: index, %first: index, %x: !axis, %y: !axis, %z: !axis,
    %vol: !volumes) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %vol[%i] : !volumes as memref<f64> {
    %plane = arith.muli %side, %side : index
    %n0 = arith.addi %first, %i : index
    %n1 = arith.addi %n0, %c1 : index
    %n2 = arith.addi %n0, %side : index
    %n3 = arith.addi %n2, %c1 : index
    %n4 = arith.addi %n0, %plane : index
    %n5 = arith.addi %n4, %c1 : index
    %n6 = arith.addi %n4, %side : index
    %n7 = arith.addi %n6, %c1 : index
    %a = func.call @triple_product(%x, %y, %z, %n0, %n7, %n1, %n6, %n2, %n3)
        : (!axis, !axis, !axis, index, index, index, index, index, index) -> f64
    %b = func.call @triple_product(%x, %y, %z, %n0, %n7, %n2, %n5, %n4, %n6)
        : (!axis, !axis, !axis, index, index, index, index, index, index) -> f64
    %c = func.call @triple_product(%x, %y, %z, %n0, %n7, %n4, %n3, %n1, %n5)
        : (!axis, !axis, !axis, index, index, index, index, index, index) -> f64
    %twelfth = arith.constant 0.083333333333333333 : f64
    %0 = arith.addf %a, %b fastmath<contract> : f64
    %1 = arith.addf %0, %c fastmath<contract> : f64
    %2 = arith.mulf %1, %twelfth fastmath<contract> : f64
    memref.store %2, %mine[] : memref<f64>
  }
  offload.return
}

func.func @vol3d(
    %reps: index, %x: !axis, %y: !axis, %z: !axis, %vol: !axis, %side: index,
    %first: index, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zones = memref.subview %vol[%first] [%count] [1] : !axis to !range
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @volume(%side, %first, %x, %y, %z, %zones)
        : index, index, !axis, !axis, !axis, !range
  }
  return
}
