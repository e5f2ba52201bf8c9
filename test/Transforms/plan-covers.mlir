// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --canonicalize --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// With exactly the threads that it asks for, a kernel needs no test.
// CHECK-LABEL: offload.kernel @exact
// CHECK-NEXT: gpu.printf
// CHECK-NEXT: offload.return
// CHECK: offload.launch @exact({{.*}}) threads(%c7, %c5, %c1)
offload.kernel @exact(%x: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %size = memref.dim %x, %c0 : memref<?xf32>
  %width = arith.subi %size, %c2 : index
  %inside = offload.cover(%width, %n) "'x'"
  scf.if %inside {
    gpu.printf "inside"
  }
  offload.return
}
func.func @f(%x: memref<9xf32>) {
  %c5 = arith.constant 5 : index
  offload.launch @exact(%x, %c5) : memref<9xf32>, index
  return
}

// -----

// CHECK-LABEL: offload.kernel @beside
// CHECK: gpu.global_id x
// CHECK: scf.if
// CHECK: offload.launch @beside({{.*}}) threads(%c25, %c1, %c1)
// CHECK-NEXT: offload.launch @beside({{.*}}) threads(%c40, %c1, %c1)
offload.kernel @beside(%y: !offload.region<?xf32, #offload.tile<4>>, %n: index) {
  %inside = offload.cover(%n) "the loop"
  scf.if %inside {
    gpu.printf "inside"
  }
  offload.return
}
func.func @f(%y: memref<97xf32>) {
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  offload.launch @beside(%y, %c3) : memref<97xf32>, index
  offload.launch @beside(%y, %c40) : memref<97xf32>, index
  return
}

// -----

// The proof of `workgroup` knows that one thread is inside.
// CHECK-LABEL: offload.kernel @one_writer
offload.kernel @one_writer() block(32)
    workgroup(%shared: memref<index, #gpu.address_space<workgroup>>) {
  %c1 = arith.constant 1 : index
  %id = gpu.thread_id x
  %inside = offload.cover(%c1) "the loop"
  scf.if %inside {
    memref.store %id, %shared[] : memref<index, #gpu.address_space<workgroup>>
  }
  offload.return
}

// -----

offload.kernel @loaded(%x: memref<index>) {
  // expected-note @below {{the host cannot compute this value}}
  %n = memref.load %x[] : memref<index>
  // expected-error @below {{must follow from parameters and their sizes by arithmetic}}
  %inside = offload.cover(%n) "the loop"
  offload.return
}

// -----

offload.kernel @of_an_id() {
  // expected-note @below {{the host cannot compute this value}}
  %id = gpu.global_id x
  %n = arith.addi %id, %id : index
  // expected-error @below {{must follow from parameters and their sizes by arithmetic}}
  %inside = offload.cover(%n) "the loop"
  offload.return
}
