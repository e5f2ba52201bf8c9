// Overlaps that are plain in the source. The runtime finds the others.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --split-input-file --verify-diagnostics

// An in-place stencil.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out) {
  offload.view %v = %y[%i] : !out as memref<f32> {
    %0 = offload.neighbor %x[%i] offset [1] clamp : memref<?xf32>
    memref.store %0, %v[] : memref<f32>
  }
  offload.return
}
func.func @f(%a: memref<8xf32>) {
  // expected-error @below {{launch passes one buffer as both region 'y' and 'x' [no-alias]}}
  offload.launch @k(%a, %a) : memref<8xf32>, memref<8xf32>
  %b = memref.cast %a : memref<8xf32> to memref<?xf32>
  // expected-error @below {{launch passes one buffer as both region 'y' and 'x' [no-alias]}}
  offload.launch @k(%b, %a) : memref<?xf32>, memref<8xf32>
  return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out, %z: !out) { offload.return }
func.func @f(%a: memref<8xf32>, %empty: memref<0xf32>) {
  // expected-error @below {{launch passes one buffer as both region 'y' and 'z' [no-alias]}}
  offload.launch @k(%a, %a) : memref<8xf32>, memref<8xf32>
  // Accepted: there is no element to share.
  offload.launch @k(%empty, %empty) : memref<0xf32>, memref<0xf32>
  return
}

// -----

// Accepted: inputs may overlap.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%w: memref<8xf32>, %x: memref<8xf32>, %y: !out) { offload.return }
func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
  offload.launch @k(%a, %a, %b) : memref<8xf32>, memref<8xf32>, memref<8xf32>
  return
}

// -----

// A constant is shared with every reader of it.
!out = !offload.region<?xf32, #offload.linear>
memref.global "private" constant @table : memref<8xf32> = dense<0.0>
offload.kernel @k(%y: !out) { offload.return }
func.func @f() {
  %a = memref.get_global @table : memref<8xf32>
  %b = memref.subview %a[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  // expected-error @below {{launch passes the constant @table as region 'y'}}
  offload.launch @k(%b) : memref<4xf32, strided<[1]>>
  return
}
