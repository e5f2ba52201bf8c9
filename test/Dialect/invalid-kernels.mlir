// RUN: offload-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{parameter 0: a memref must be ranked}}
offload.kernel @k(%x: memref<*xf32>) {
  offload.return
}

// -----

// expected-error @below {{parameter 1: 'tensor<4xf32>' cannot be passed to a kernel}}
offload.kernel @k(%a: f32, %x: tensor<4xf32>) {
  offload.return
}

// -----

// expected-error @below {{cannot be passed to a kernel}}
offload.kernel @k(%p: !llvm.ptr) {
  offload.return
}

// -----

// expected-error @below {{cannot be passed to a kernel}}
offload.kernel @k(%v: vector<[4]xf32>) {
  offload.return
}

// -----

// expected-error @below {{cannot be passed to a kernel}}
offload.kernel @k(%v: vector<1024xf32>) {
  offload.return
}

// -----

// expected-error @below {{must be in the default memory space}}
offload.kernel @k(%x: memref<4xf32, 1>) {
  offload.return
}

// -----

// expected-error @below {{its list, parameter 7, must be a memref of rank 1}}
offload.kernel @k(%y: !offload.region<?xf32, #offload.indexed<list = 7>>) {
  offload.return
}

// -----

// expected-error @below {{its list, parameter 0, must be a memref of rank 1}}
offload.kernel @k(%y: !offload.region<?xi32, #offload.indexed<list = 0>>) {
  offload.return
}

// -----

// expected-error @below {{of index, i32 or i64}}
offload.kernel @k(%l: memref<?xi16>,
    %y: !offload.region<?xf32, #offload.indexed<list = 0>>) {
  offload.return
}

// -----

// expected-error @below {{block must have one to three extents from 1 to 1024}}
offload.kernel @k() block(0) {
  offload.return
}

// -----

// expected-error @below {{block must have one to three extents from 1 to 1024}}
offload.kernel @k() block(1, 1, 1, 1) {
  offload.return
}

// -----

// expected-error @below {{workgroup buffers must have a static shape}}
offload.kernel @k() workgroup(%t: memref<4xf32>) {
  offload.return
}

// -----

// expected-error @below {{workgroup buffers must have a static shape}}
offload.kernel @k() workgroup(%t: memref<?xf32, #gpu.address_space<workgroup>>) {
  offload.return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op 'offload.kernel'}}
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{cannot view}}
  offload.view %v = %y[] : !out as memref<2xf32> {}
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{cannot view}}
  offload.view %v = %y[] : !out as memref<f64> {}
  offload.return
}

// -----

// A view wider than its tile would reach the next thread's.
!out = !offload.region<?xf32, #offload.tile<4>>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{cannot view}}
  offload.view %v = %y[] : !out as memref<5xf32> {}
  offload.return
}

// -----

// A tile's rows have gaps between them, which the identity layout denies.
!out = !offload.region<8x8xf32, #offload.tile<2x2>>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{cannot view}}
  offload.view %v = %y[] : !out as memref<2x2xf32> {}
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{binds 2 indices}}
  offload.view %v = %y[%i, %j] : !out as memref<f32> {}
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
!other = !offload.region<?xf32, #offload.stride<32>>
offload.kernel @k(%y: !out, %z: !other) {
  // expected-error @below {{views regions with different owners}}
  offload.view %v = %y[] : !out as memref<f32>, %w = %z[] : !other as memref<f32> {}
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<f32>, %y: !out) {
  // expected-error @below {{cannot yield a memref or a region [no-escape]}}
  %0 = offload.view %v = %y[] : !out as memref<f32> -> memref<f32> {
    offload.yield %v : memref<f32>
  } else {
    offload.yield %x : memref<f32>
  }
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{needs an 'else'}}
  %0 = offload.view %v = %y[] : !out as memref<f32> -> f32 {
    offload.yield %f : f32
  }
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{must yield the view's result types}}
    offload.yield %f : f32
  }
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{must bind a memref, and then indices, for each region}}
  "offload.view"(%y) ({ offload.yield }, {}) : (!out) -> ()
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{asks for dimension 1 of a region of rank 1}}
  %0 = offload.dim %y, 1 : !out
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{needs exactly one dimension}}
  %0 = "offload.dim"(%y) : (!out) -> index
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{needs one index and one offset for each of the 1 dimensions}}
  %0 = offload.neighbor %x[%n] offset [0, 0] clamp : memref<?xf32>
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{takes a value with 'constant', and only then}}
  %0 = offload.neighbor %x[%n] offset [0] constant : memref<?xf32>
  offload.return
}

// -----

!out = !offload.region<?xf32, #offload.linear>
offload.kernel @k(%x: memref<?xf32>, %y: !out, %f: f32, %n: index) {
  // expected-error @below {{takes a value with 'constant', and only then}}
  %0 = offload.neighbor %x[%n] offset [0] wrap(%f) : memref<?xf32>
  offload.return
}
