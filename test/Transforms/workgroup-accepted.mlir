// The race-free counterparts of workgroup-races.mlir are proved.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --split-input-file --verify-diagnostics

!shared = memref<128xf32, #gpu.address_space<workgroup>>

offload.kernel @barrier(%f: f32) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  memref.store %f, %s[%t] : !shared
  gpu.barrier
  %0 = memref.load %s[%u] : !shared
  gpu.printf "%f", %0 : f32
  offload.return
}

offload.kernel @two_barriers(%f: f32, %n: index) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %u = arith.addi %t, %c1 : index
  scf.for %k = %c0 to %n step %c1 {
    memref.store %f, %s[%t] : !shared
    gpu.barrier
    %0 = memref.load %s[%u] : !shared
    gpu.printf "%f", %0 : f32
    gpu.barrier
  }
  offload.return
}

offload.kernel @first_thread(%f: f32) block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %t = gpu.thread_id x
  %c = arith.cmpi eq, %t, %c0 : index
  scf.if %c {
    memref.store %f, %s[%c0] : !shared
  }
  offload.return
}

offload.kernel @atomics(%f: f32, %u: index) block(64) workgroup(%s: !shared) {
  %0 = memref.atomic_rmw addf %f, %s[%u] : (f32, !shared) -> f32
  offload.return
}

offload.kernel @waived(%f: f32, %t: index) block(64) workgroup(%s: !shared) unsafe {
  memref.store %f, %s[%t] : !shared
  offload.return
}

// With a constant block, each thread's index is tried.
offload.kernel @permuted() block(8, 8) workgroup(%s: memref<64xindex, #gpu.address_space<workgroup>>) {
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %column = arith.xori %x, %y : index
  %row = arith.xori %y, %c5 : index
  %first = arith.muli %row, %c8 : index
  %at = arith.ori %first, %column : index
  memref.store %x, %s[%at] : memref<64xindex, #gpu.address_space<workgroup>>
  offload.return
}
