// Two threads may not touch one element between barriers, if either writes.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --verify-diagnostics=only-expected
// RUN: not offload-opt %s --offload-prepare-kernels --offload-check-kernels 2>&1 \
// RUN:   | FileCheck %s

// CHECK: error: two threads may touch the same element of 's'
// CHECK: note: thread {{.*}} may write it here while thread {{.*}} writes it
// CHECK: note: add a gpu.barrier
// CHECK: , in an earlier iteration,

!shared = memref<128xf32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!doubles = memref<64xf64, #gpu.address_space<workgroup>>

offload.kernel @same_element(%f: f32) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%c0] : !shared
  offload.return
}

offload.kernel @missing_barrier(%f: f32) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  memref.store %f, %s[%t] : !shared
  // expected-error @below {{with no barrier between them [workgroup]}}
  %0 = memref.load %s[%u] : !shared
  gpu.printf "%f", %0 : f32
  offload.return
}

offload.kernel @next_iteration(%f: f32, %n: index) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  scf.for %k = %c0 to %n step %c1 {
    // expected-error @below {{with no barrier between them [workgroup]}}
    memref.store %f, %s[%t] : !shared
    gpu.barrier
    %0 = memref.load %s[%u] : !shared
    gpu.printf "%f", %0 : f32
  }
  offload.return
}

offload.kernel @barrier_may_be_skipped(%f: f32, %c: i1) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  memref.store %f, %s[%t] : !shared
  scf.if %c {
    gpu.barrier
  }
  // expected-error @below {{with no barrier between them [workgroup]}}
  %0 = memref.load %s[%u] : !shared
  gpu.printf "%f", %0 : f32
  offload.return
}

offload.kernel @loop_may_not_run(%f: f32, %n: index) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  memref.store %f, %s[%t] : !shared
  scf.for %k = %c0 to %n step %c1 {
    gpu.barrier
  }
  // expected-error @below {{with no barrier between them [workgroup]}}
  %0 = memref.load %s[%u] : !shared
  gpu.printf "%f", %0 : f32
  offload.return
}

offload.kernel @second_axis(%f: f32) block(32, 2) workgroup(%s: !shared) {
  %t = gpu.thread_id x
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%t] : !shared
  offload.return
}

offload.kernel @index_from_data(%f: f32, %x: memref<?xindex>) block(64) workgroup(%s: !shared) {
  %i = gpu.thread_id x
  %t = memref.load %x[%i] : memref<?xindex>
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%t] : !shared
  offload.return
}

offload.kernel @select_buffer(%f: f32, %c: i1) block(64)
    workgroup(%s: !shared, %z: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  %v = arith.select %c, %s, %z : !shared
  memref.store %f, %z[%u] : !shared
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %v[%t] : !shared
  offload.return
}

offload.kernel @else_branch(%f: f32) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %c = arith.cmpi eq, %t, %c0 : index
  scf.if %c {} else {
    // expected-error @below {{with no barrier between them [workgroup]}}
    memref.store %f, %s[%c0] : !shared
  }
  offload.return
}

// Lane ids repeat from warp to warp.
offload.kernel @lane(%f: f32) block(64) workgroup(%s: !shared) {
  %t = gpu.lane_id
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%t] : !shared
  offload.return
}

offload.kernel @wide_store(%v: vector<2xf32>) block(64) workgroup(%s: !shared) {
  %t = gpu.thread_id x
  // expected-error @below {{with no barrier between them [workgroup]}}
  vector.store %v, %s[%t] : !shared, vector<2xf32>
  offload.return
}

// Narrow arithmetic wraps: threads 0 and 32 get the same index.
offload.kernel @wrapping_index(%f: f32) block(64) workgroup(%s: !shared) {
  %c8 = arith.constant 8 : i8
  %i = gpu.thread_id x
  %0 = arith.index_cast %i : index to i8
  %1 = arith.muli %0, %c8 : i8
  %t = arith.index_castui %1 : i8 to index
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%t] : !shared
  offload.return
}

offload.kernel @through_subview(%f: f32) block(64) workgroup(%s: !shared) {
  %t = gpu.thread_id x
  %v = memref.subview %s[1] [64] [1]
      : !shared to memref<64xf32, strided<[1], offset: 1>, #gpu.address_space<workgroup>>
  memref.store %f, %s[%t] : !shared
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %v[%t]
      : memref<64xf32, strided<[1], offset: 1>, #gpu.address_space<workgroup>>
  offload.return
}

offload.kernel @atomic_then_load(%f: f32) block(64) workgroup(%s: !shared) {
  %u = arith.constant 0 : index
  %old = memref.atomic_rmw addf %f, %s[%u] : (f32, !shared) -> f32
  // expected-error @below {{with no barrier between them [workgroup]}}
  %0 = memref.load %s[%u] : !shared
  gpu.printf "%f", %0 : f32
  offload.return
}

// Each dynamic_shared_memory is the same memory, whatever type views it.
offload.kernel @dynamic(%f: f32, %d: f64) block(64) {
  %c0 = arith.constant 0 : index
  %t = gpu.thread_id x
  %a = gpu.dynamic_shared_memory : !bytes
  %b = gpu.dynamic_shared_memory : !bytes
  %s = memref.view %a[%c0][] : !bytes to !shared
  %w = memref.view %b[%c0][] : !bytes to !doubles
  memref.store %f, %s[%t] : !shared
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %d, %w[%t] : !doubles
  offload.return
}

offload.kernel @alloca() block(64) {
  // expected-error @below {{declare shared memory with workgroup(...) on the kernel [workgroup]}}
  %s = memref.alloca() : !shared
  offload.return
}

// expected-error @below {{workgroup buffers may take 49152 bytes}}
offload.kernel @too_large() block(64)
    workgroup(%s: memref<12289xf32, #gpu.address_space<workgroup>>) {
  offload.return
}

// 2^64 - 1 leaves 63 when divided by 96, so threads 0 and 64 meet.
offload.kernel @unsigned_remainder_of_negative(%f: f32) block(96) workgroup(%s: !shared) {
  %c1 = arith.constant 1 : index
  %c96 = arith.constant 96 : index
  %t = gpu.thread_id x
  %left = arith.subi %t, %c1 : index
  %at = arith.remui %left, %c96 : index
  // expected-error @below {{with no barrier between them [workgroup]}}
  memref.store %f, %s[%at] : !shared
  offload.return
}

// The condition holds from 118 up.
offload.kernel @condition_that_wraps(%f: f32, %n: index) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i8
  %byte = arith.index_cast %n : index to i8
  %more = arith.addi %byte, %ten : i8
  %wraps = arith.cmpi slt, %more, %byte : i8
  scf.if %wraps {
    // expected-error @below {{with no barrier between them [workgroup]}}
    memref.store %f, %s[%c0] : !shared
  }
  offload.return
}

// -----

// expected-note @+1 {{add a gpu.barrier}}
offload.kernel @folded() block(8, 8) workgroup(%s: memref<64xindex, #gpu.address_space<workgroup>>) {
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %at = arith.xori %x, %y : index
  // expected-error @+2 {{two threads may touch the same element of 's'}}
  // expected-note @+1 {{may write it here}}
  memref.store %x, %s[%at] : memref<64xindex, #gpu.address_space<workgroup>>
  offload.return
}
