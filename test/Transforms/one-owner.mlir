// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --split-input-file --verify-diagnostics

// A region of rank 1 under a 2-D launch.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c2 = arith.constant 2 : index
  %c256 = arith.constant 256 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{threads (0, 0, 0) and (0, 1, 0) both own element [0]}}
  // expected-note @below {{the region's strategy ignores the y axis}}
  offload.launch @k(%y) threads(%c256, %c2) : memref<256xf32>
  return
}

// -----

// The second axis comes from the block.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{ignores the y axis}}
  offload.launch @k(%y) grid(%c8) block(%c32, %c2) : memref<256xf32>
  return
}

// -----

// `partial` excuses missing threads, never shared elements.
!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{ignores the z axis}}
  offload.launch @k(%y) threads(%c1, %c1, %c2) partial : memref<?xf32>
  return
}

// -----

// A region of rank 0 has one owner.
!out = !offload.region<f32, #offload.linear>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<f32>) {
  %c2 = arith.constant 2 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{ignores the x axis}}
  offload.launch @k(%y) threads(%c2) : memref<f32>
  return
}

// -----

// A block wider than the stride.
!out = !offload.region<?xf32, #offload.stride<32>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c8 = arith.constant 8 : index
  %c33 = arith.constant 33 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element [32]}}
  // expected-note @below {{leaves room for 32 threads along x, but the block has 33}}
  offload.launch @k(%y) grid(%c8) block(%c33) : memref<256xf32>
  return
}

// -----

// The same, with the block stated on the kernel.
!out = !offload.region<?xf32, #offload.stride<32>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{but the block has 64}}
  offload.launch @k(%y) : memref<256xf32>
  return
}

// -----

// Tiles wider than their pitch.
!out = !offload.region<?xf32, #offload.tile<4, pitch = 3>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<?xf32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element [3]}}
  offload.launch @k(%y) : memref<256xf32>
  return
}

// -----

// Tiles that overlap along one dimension only.
!out = !offload.region<?x?xf32, #offload.tile<2x2, pitch = 1x2>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<?x?xf32, strided<[?, 1]>> {}
  offload.return
}
func.func @f(%y: memref<8x8xf32>) {
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element [1, 0]}}
  offload.launch @k(%y) : memref<8x8xf32>
  return
}

// -----

// Two threads round to one element.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t floordiv 2 + b * 32)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c8 = arith.constant 8 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  offload.launch @k(%y) grid(%c8) : memref<256xf32>
  return
}

// -----

// The map wraps round.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> ((t + b * 64) mod 100)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c2 = arith.constant 2 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  offload.launch @k(%y) grid(%c2) : memref<256xf32>
  return
}

// -----

// The map forgets the block.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c2 = arith.constant 2 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{ignores the x axis}}
  offload.launch @k(%y) grid(%c2) : memref<256xf32>
  return
}

// -----

// Only the last thread of a block meets the first of the next.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t + b * 63)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c5 = arith.constant 5 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element [63]}}
  offload.launch @k(%y) grid(%c5) : memref<256xf32>
  return
}

// -----

// Accepted: one block cannot meet another.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t + b * 63)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c1 = arith.constant 1 : index
  
  offload.launch @k(%y) grid(%c1) partial : memref<256xf32>
  return
}

// -----

// Accepted: the overlap would lie outside the region.
!out = !offload.region<?xf32, #offload.tile<4, pitch = 3>>
offload.kernel @k(%y: !out) {
  offload.view %v = %y[] : !out as memref<?xf32> {}
  offload.return
}
func.func @f(%y: memref<3xf32>) {
  offload.launch @k(%y) : memref<3xf32>
  return
}

// -----

// Accepted: blocks interleave.
!out = !offload.region<?xf32, #offload.affine<(t, b) -> (t * 4 + b)>>
offload.kernel @k(%y: !out) block(64) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%y: memref<256xf32>) {
  %c4 = arith.constant 4 : index
  
  offload.launch @k(%y) grid(%c4) partial : memref<256xf32>
  return
}

// -----

// A list tells threads apart along x alone.
!out = !offload.region<?xf32, #offload.indexed<list = 0>>
offload.kernel @k(%list: memref<?xi32>, %y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {}
  offload.return
}
func.func @f(%list: memref<4xi32>, %y: memref<?xf32>) {
  %c4 = arith.constant 4 : index
  // expected-error @below {{launch gives two threads the same element of region 'y' [one-owner]}}
  // expected-note @below {{both own element}}
  // expected-note @below {{ignores the y axis}}
  offload.launch @k(%list, %y) threads(%c4, %c4) : memref<4xi32>, memref<?xf32>
  return
}
