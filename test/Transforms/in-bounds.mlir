// Sizes that are known to be wrong. hoist-checks.mlir has the other cases.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --split-input-file --verify-diagnostics

// The last tile has two elements.
!out = !offload.region<?xf32, #offload.tile<4>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<4xf32> {}
  offload.return
}
func.func @f(%y: memref<10xf32>) {
  // expected-error @below {{has size 10 in dimension 0, which clips a tile whose view has the static size 4 [in-bounds]}}
  offload.launch @k(%y) : memref<10xf32>
  return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out, %z: !out) {
  offload.view %v = %y[] : !out as memref<f32>, %w = %z[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<8xf32>, %z: memref<7xf32>) {
  // expected-error @below {{regions 'y' and 'z' are viewed together, but have the sizes 8 and 7 [in-bounds]}}
  offload.launch @k(%y, %z) : memref<8xf32>, memref<7xf32>
  return
}

// -----

!rows = memref<?x?xf32, strided<[?, 1]>>
offload.kernel @k(%x: !rows) {
  // expected-error @below {{may have gaps between them [in-bounds]}}
  %0 = memref.collapse_shape %x [[0, 1]] : !rows into memref<?xf32, strided<[?]>>
  offload.return
}
