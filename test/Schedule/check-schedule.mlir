// What a faulty step might make is refused.
// RUN: offload-opt --offload-check-schedule --split-input-file --verify-diagnostics %s

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// Each of the others is this one with a fault.
offload.kernel @sound(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  %c63 = arith.constant 63 : index
  %other = arith.subi %c63, %t : index
  memref.store %v, %s[%t] : !shared
  gpu.barrier
  %w = memref.load %s[%other] : !shared
  memref.store %w, %s[%other] : !shared
  offload.return
}

// -----

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// Two threads write one element.
// expected-note @+1 {{add a gpu.barrier}}
offload.kernel @race(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  %c2 = arith.constant 2 : index
  %half = arith.divui %t, %c2 : index
  // expected-error @+2 {{two threads may touch the same element of 's' with no barrier between them}}
  // expected-note @+1 {{may write it here}}
  memref.store %v, %s[%half] : !shared
  offload.return
}

// -----

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// A thread reads what another may not have written yet.
// expected-note @+1 {{add a gpu.barrier}}
offload.kernel @missing_barrier(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  %c63 = arith.constant 63 : index
  %other = arith.subi %c63, %t : index
  // expected-note @+1 {{may write it here}}
  memref.store %v, %s[%t] : !shared
  // expected-error @+1 {{two threads may touch the same element of 's' with no barrier between them}}
  %w = memref.load %s[%other] : !shared
  gpu.barrier
  memref.store %w, %s[%other] : !shared
  offload.return
}

// -----

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// Half the block would wait for ever.
offload.kernel @divergent_barrier(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  %c32 = arith.constant 32 : index
  %low = arith.cmpi ult, %t, %c32 : index
  // expected-note @+1 {{threads may take different paths here}}
  scf.if %low {
    // expected-error @+1 {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

// -----

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// The last thread goes one past the end.
offload.kernel @out_of_bounds(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  %c1 = arith.constant 1 : index
  %next = arith.addi %t, %c1 : index
  // expected-error @+1 {{the schedule's index into 's' may be out of bounds [in-bounds]}}
  memref.store %v, %s[%next] : !shared
  offload.return
}

// -----

!shared = memref<64xi32, #gpu.address_space<workgroup>>
#lowered = #offload.reached<stage = lowered, axes = 1>
#blocks = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>,
                           blocks = <block = [64]>, added_buffers = 1>

// The store goes to the input in place of its copy.
offload.kernel @written_input(%x: memref<64xi32>, %v: i32) workgroup(%s: !shared)
    attributes {offload.reached = #lowered, offload.mapping = #blocks} {
  %t = gpu.thread_id x
  // expected-error @+1 {{the schedule writes 'x', which is an input [no-escape]}}
  memref.store %v, %x[%t] : memref<64xi32>
  offload.return
}
