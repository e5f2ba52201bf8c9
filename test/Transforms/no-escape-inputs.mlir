// Every way to write an input is refused.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --split-input-file --verify-diagnostics

!in = memref<8xf32>
!part = memref<4xf32, strided<[1], offset: 2>>

offload.kernel @store(%x: !in, %f: f32, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %x[%i] : !in
  offload.return
}

offload.kernel @affine_store(%x: !in, %f: f32, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  affine.store %f, %x[0] : !in
  offload.return
}

offload.kernel @subview(%x: !in, %f: f32, %i: index) {
  // expected-note @below {{this may be a view of it}}
  %v = memref.subview %x[2] [4] [1] : !in to !part
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !part
  offload.return
}

offload.kernel @cast(%x: !in, %f: f32, %i: index) {
  // expected-note @below {{this may be a view of it}}
  %v = memref.cast %x : !in to memref<?xf32>
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : memref<?xf32>
  offload.return
}

offload.kernel @reshape(%x: !in, %f: f32, %i: index) {
  // expected-note @below {{this may be a view of it}}
  %v = memref.expand_shape %x [[0, 1]] output_shape [2, 4] : !in into memref<2x4xf32>
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i, %i] : memref<2x4xf32>
  offload.return
}

offload.kernel @select(%x: !in, %f: f32, %i: index, %c: i1) {
  %own = memref.alloca() : !in
  // expected-note @below {{this may be a view of it}}
  %v = arith.select %c, %own, %x : !in
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !in
  offload.return
}

offload.kernel @branch_result(%x: !in, %f: f32, %i: index, %c: i1) {
  %own = memref.alloca() : !in
  // expected-note @below {{this may be a view of it}}
  %v = scf.if %c -> !in {
    scf.yield %own : !in
  } else {
    scf.yield %x : !in
  }
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !in
  offload.return
}

// The input arrives only in the second iteration.
offload.kernel @loop_carried(%x: !in, %f: f32, %i: index, %n: index) {
  %own = memref.alloca() : !in
  // expected-note @below {{this may be a view of it}}
  scf.for %k = %i to %n step %i iter_args(%v = %own) -> !in {
    // expected-error @below {{'x' is an input, which all threads share}}
    memref.store %f, %v[%i] : !in
    scf.yield %x : !in
  }
  offload.return
}

offload.kernel @while_carried(%x: !in, %f: f32, %i: index, %c: i1) {
  %own = memref.alloca() : !in
  // expected-note @below {{this may be a view of it}}
  %v = scf.while (%a = %own) : (!in) -> !in {
    scf.condition(%c) %a : !in
  } do {
  ^bb0(%b: !in):
    scf.yield %x : !in
  }
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !in
  offload.return
}

offload.kernel @switch(%x: !in, %f: f32, %i: index) {
  %own = memref.alloca() : !in
  // expected-note @below {{this may be a view of it}}
  %v = scf.index_switch %i -> !in
  case 1 { scf.yield %x : !in }
  default { scf.yield %own : !in }
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !in
  offload.return
}

offload.kernel @bytes(%x: memref<8xi8>, %f: f32, %i: index) {
  // expected-note @below {{this may be a view of it}}
  %v = memref.view %x[%i][] : memref<8xi8> to memref<f32>
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[] : memref<f32>
  offload.return
}

offload.kernel @vector_store(%x: !in, %v: vector<4xf32>, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  vector.store %v, %x[%i] : !in, vector<4xf32>
  offload.return
}

offload.kernel @masked_store(%x: !in, %v: vector<4xf32>, %m: vector<4xi1>, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  vector.maskedstore %x[%i], %m, %v : !in, vector<4xi1>, vector<4xf32>
  offload.return
}

offload.kernel @transfer_write(%x: !in, %v: vector<4xf32>, %i: index) {
  // expected-error @below {{[no-escape]}}
  vector.transfer_write %v, %x[%i] {in_bounds = [true]} : vector<4xf32>, !in
  offload.return
}

offload.kernel @scatter(%x: !in, %v: vector<4xf32>, %m: vector<4xi1>, %at: vector<4xi32>,
    %i: index) {
  // expected-error @below {{[no-escape]}}
  vector.scatter %x[%i] [%at], %m, %v : !in, vector<4xi32>, vector<4xi1>, vector<4xf32>
  offload.return
}

offload.kernel @atomic(%x: !in, %f: f32, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  %0 = memref.atomic_rmw addf %f, %x[%i] : (f32, !in) -> f32
  offload.return
}

offload.kernel @generic_atomic(%x: !in, %f: f32, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  %0 = memref.generic_atomic_rmw %x[%i] : !in {
  ^bb0(%old: f32):
    memref.atomic_yield %f : f32
  }
  offload.return
}

offload.kernel @copy(%x: !in, %z: !in) {
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.copy %z, %x : !in to !in
  offload.return
}

// `unsafe` waives only the proofs about workgroup memory.
offload.kernel @unsafe(%x: !in, %f: f32, %i: index) unsafe {
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %x[%i] : !in
  offload.return
}

func.func private @write(%v: !in, %f: f32, %i: index) {
  // expected-error @below {{'x' is an input, which all threads share}}
  memref.store %f, %v[%i] : !in
  return
}

offload.kernel @callee(%x: !in, %f: f32, %i: index) {
  func.call @write(%x, %f, %i) : (!in, f32, index) -> ()
  offload.return
}
