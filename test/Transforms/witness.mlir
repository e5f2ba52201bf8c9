// A refusal names threads that do meet: an odd thread never writes here.
// RUN: not offload-opt %s --offload-prepare-kernels --offload-check-kernels 2>&1 | FileCheck %s

!shared = memref<64xi32, #gpu.address_space<workgroup>>

// CHECK: note: thread ({{[0-9]*[02468]}}, 0, 0) may read it here while thread ({{[0-9]*[02468]}}, 0, 0) writes it
offload.kernel @tree() block(64) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %t = gpu.thread_id x
  scf.for %level = %c0 to %c6 step %c1 {
    %apart = arith.shli %c1, %level : index
    %span = arith.addi %apart, %apart : index
    %rest = arith.remui %t, %span : index
    %adds = arith.cmpi eq, %rest, %c0 : index
    scf.if %adds {
      %other = arith.addi %t, %apart : index
      %value = memref.load %s[%other] : !shared
      memref.store %value, %s[%t] : !shared
    }
  }
  offload.return
}
