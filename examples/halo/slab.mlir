// One slab of a Jacobi grid, on one device. main.c splits the grid and moves the halos.
// A slab's first and last rows are its halos: copies of its neighbours' edges.

!slab = memref<?x?xf64>
!inside = memref<?x?xf64, strided<[?, 1], offset: ?>>
!row = memref<?xf64, strided<[1], offset: ?>>
!next = !offload.region<?x?xf64, strided<[?, 1], offset: ?>, #offload.linear>

offload.kernel private @relax(%old: !slab, %new: !next) {
  %quarter = arith.constant 0.25 : f64
  offload.view %mine = %new[%i, %j] : !next as memref<f64> {
    %north = affine.load %old[%i, %j + 1] : !slab
    %south = affine.load %old[%i + 2, %j + 1] : !slab
    %west = affine.load %old[%i + 1, %j] : !slab
    %east = affine.load %old[%i + 1, %j + 2] : !slab
    %0 = arith.addf %north, %south : f64
    %1 = arith.addf %west, %east : f64
    %2 = arith.addf %0, %1 : f64
    %mean = arith.mulf %2, %quarter : f64
    memref.store %mean, %mine[] : memref<f64>
  }
  offload.return
}

// The rows at this distance from the top and from the bottom.
func.func private @rowsAt(%slab: !slab, %distance: index) -> (!row, !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %slab, %c0 : !slab
  %columns = memref.dim %slab, %c1 : !slab
  %last = affine.apply affine_map<()[n, d] -> (n - 1 - d)>()[%rows, %distance]
  %top = memref.subview %slab[%distance, 0] [1, %columns] [1, 1] : !slab to !row
  %bottom = memref.subview %slab[%last, 0] [1, %columns] [1, 1] : !slab to !row
  return %top, %bottom : !row, !row
}

func.func @countDevices() -> index {
  %count = offload.device_count
  return %count : index
}

func.func @hold(%slab: !slab, %device: index) {
  offload.to %slab device(%device) : !slab
  return
}

func.func @release(%slab: !slab, %device: index) {
  offload.from %slab device(%device) : !slab
  return
}

func.func @sweep(%old: !slab, %new: !slab, %device: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = memref.dim %new, %c0 : !slab
  %1 = memref.dim %new, %c1 : !slab
  %rows = arith.subi %0, %c2 : index
  %columns = arith.subi %1, %c2 : index
  %inside = memref.subview %new[1, 1] [%rows, %columns] [1, 1] : !slab to !inside
  offload.launch @relax(%old, %inside) device(%device) : !slab, !inside
  return
}

// Brings the two rows that the neighbours need to the host.
func.func @fetchEdges(%slab: !slab, %device: index) {
  %c1 = arith.constant 1 : index
  %top, %bottom = call @rowsAt(%slab, %c1) : (!slab, index) -> (!row, !row)
  offload.update from %top, %bottom device(%device) : !row, !row
  return
}

// Takes the two rows that the neighbours sent to the device.
func.func @pushHalos(%slab: !slab, %device: index) {
  %c0 = arith.constant 0 : index
  %top, %bottom = call @rowsAt(%slab, %c0) : (!slab, index) -> (!row, !row)
  offload.update to %top, %bottom device(%device) : !row, !row
  return
}
