// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --split-input-file --verify-diagnostics

// Too few threads.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c255 = arith.constant 255 : index
  // expected-error @below {{the launch has 255 threads along x, but region 'y' needs 256}}
  offload.launch @k(%y) threads(%c255) : memref<256xf32>
  return
}

// -----

// Too few blocks.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  // expected-error @below {{mark the launch 'partial'}}
  offload.launch @k(%y) grid(%c3) block(%c64) : memref<256xf32>
  return
}

// -----

// Only a partition gives a size.
!out = !offload.region<f32, #offload.reduce<addf>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<f32>) {
  // expected-error @below {{no region gives this launch its size}}
  offload.launch @k(%y) : memref<f32>
  return
}

// -----

// The block differs from the stated one.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c32 = arith.constant 32 : index
  // expected-error @below {{has 32 threads along x, but the kernel states 64 [workgroup]}}
  offload.launch @k(%y) block(%c32) : memref<256xf32>
  return
}

// -----

// The map sees the block, which nothing gives.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t + b * 64)>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  // expected-error @below {{must state one or be launched with one [workgroup]}}
  offload.launch @k(%y) : memref<256xf32>
  return
}

// -----

// Each extent fits, but not their product.
!out = !offload.region<f32, #offload.reduce<addf>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<f32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  // expected-error @below {{a block of (64, 32, 1) threads is over the device's limit}}
  offload.launch @k(%y) grid(%c1) block(%c64, %c32) : memref<f32>
  return
}

// -----

// The grid's x would wrap to 1 in 32 bits.
!out = !offload.region<f32, #offload.reduce<addf>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<f32>) {
  %c1 = arith.constant 1 : index
  %c4294967297 = arith.constant 4294967297 : index
  // expected-error @below {{a grid of (4294967297, 1, 1) blocks is over the device's limit}}
  offload.launch @k(%y) grid(%c4294967297) block(%c1) : memref<f32>
  return
}

// -----

// The product would wrap to 0 in 64 bits.
!out = !offload.region<f32, #offload.reduce<addf>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<f32>) {
  %c4294967296 = arith.constant 4294967296 : index
  // expected-error @below {{over the limit of 2^48}}
  offload.launch @k(%y) threads(%c4294967296, %c4294967296) : memref<f32>
  return
}

// -----

// No device has this much.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c300000 = arith.constant 300000 : index
  // expected-error @below {{bytes of dynamic shared memory is over the device's limit}}
  offload.launch @k(%y) shared_bytes(%c300000) : memref<256xf32>
  return
}
