// Barriers and shuffles need uniform control flow.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --split-input-file --verify-diagnostics

!out = !offload.region<?xf32, #offload.linear>

offload.kernel @branch(%n: index) block(64) {
  %t = gpu.thread_id x
  %c = arith.cmpi slt, %t, %n : index
  // expected-note @below {{threads may take different paths here}}
  scf.if %c {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @trip_count() block(64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  // expected-note @below {{threads may take different paths here}}
  scf.for %k = %c0 to %t step %c1 {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @in_view(%y: !out) block(64) {
  // expected-note @below {{threads that own nothing skip this view}}
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @view_result(%y: !out, %yes: i1, %no: i1) block(64) {
  %c = offload.view %v = %y[] : !out as memref<f32> -> i1 {
    offload.yield %yes : i1
  } else {
    offload.yield %no : i1
  }
  // expected-note @below {{threads may take different paths here}}
  scf.if %c {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @loaded(%x: memref<?xi1>) block(64) {
  %t = gpu.thread_id x
  %c = memref.load %x[%t] : memref<?xi1>
  // expected-note @below {{threads may take different paths here}}
  scf.if %c {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @through_memory(%n: index) block(64) {
  %t = gpu.thread_id x
  %own = memref.alloca() : memref<index>
  memref.store %t, %own[] : memref<index>
  %0 = memref.load %own[] : memref<index>
  %c = arith.cmpi slt, %0, %n : index
  // expected-note @below {{threads may take different paths here}}
  scf.if %c {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

// The condition is uniform in the first iteration alone.
offload.kernel @loop_carried(%n: index) block(64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  scf.for %k = %c0 to %n step %c1 iter_args(%v = %c0) -> index {
    %c = arith.cmpi slt, %v, %n : index
    // expected-note @below {{threads may take different paths here}}
    scf.if %c {
      // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
      gpu.barrier
    }
    scf.yield %t : index
  }
  offload.return
}

offload.kernel @while(%n: index) block(64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  // expected-note @below {{threads may take different paths here}}
  scf.while (%k = %t) : (index) -> index {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
    %c = arith.cmpi slt, %k, %n : index
    scf.condition(%c) %k : index
  } do {
  ^bb0(%k: index):
    %0 = arith.addi %k, %c1 : index
    scf.yield %0 : index
  }
  offload.return
}

offload.kernel @early_return(%n: index) block(64) {
  %t = gpu.thread_id x
  %c = arith.cmpi slt, %t, %n : index
  // expected-note @below {{threads may take different paths here}}
  cf.cond_br %c, ^leave, ^wait
^leave:
  offload.return
^wait:
  // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
  gpu.barrier
  offload.return
}

offload.kernel @shuffle_result(%w: i32) block(64) {
  %0:2 = gpu.shuffle up %w, %w, %w : i32
  // expected-note @below {{threads may take different paths here}}
  scf.if %0#1 {
    // expected-error @below {{'gpu.barrier' must be reached by every thread of a block [workgroup]}}
    gpu.barrier
  }
  offload.return
}

offload.kernel @shuffle(%n: index, %w: i32) block(64) {
  %t = gpu.thread_id x
  %c = arith.cmpi slt, %t, %n : index
  // expected-note @below {{threads may take different paths here}}
  scf.if %c {
    // expected-error @below {{'gpu.shuffle' must be reached by every thread of a subgroup [workgroup]}}
    %0:2 = gpu.shuffle xor %w, %w, %w : i32
    gpu.printf "%d", %0#0 : i32
  }
  offload.return
}

// Accepted: a block's threads agree on its id, and on an input's element there.
offload.kernel @uniform(%x: memref<?xi1>) block(64) {
  %b = gpu.block_id x
  %c = memref.load %x[%b] : memref<?xi1>
  scf.if %c {
    gpu.barrier
  }
  offload.return
}

offload.kernel @waived(%x: memref<?xi1>) block(64) unsafe {
  %t = gpu.thread_id x
  %c = memref.load %x[%t] : memref<?xi1>
  scf.if %c {
    gpu.barrier
  }
  offload.return
}
