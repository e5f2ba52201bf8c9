// What --sanitize finds in kernels.
// RUN: %check %s on=discrete,O0 --sanitize

!raw = !offload.region<?xi32, #offload.unsafe>
!shared = memref<2xi32, #gpu.address_space<workgroup>>

// CASE: two_writes
offload.kernel @pairs(%y: !raw) {
  %c2 = arith.constant 2 : index
  %c1_i32 = arith.constant 1 : i32
  offload.view %all = %y[%i] : !raw as !ints {
    %half = arith.divui %i, %c2 : index
    // ERROR: thread (1, 0, 0) writes ... 'y' that thread (0, 0, 0) writes at @+0 ... [one-owner]
    memref.store %c1_i32, %all[%half] : !ints
  }
  offload.return
}
func.func @two_writes() {
  %c2 = arith.constant 2 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @pairs(%y) threads(%c2) : !ints
  return
}

// CASE: in_place_stencil
offload.kernel @shift(%y: !raw) {
  %c1 = arith.constant 1 : index
  offload.view %all = %y[%i] : !raw as !ints {
    %right = arith.addi %i, %c1 : index
    %v = memref.load %all[%right] : !ints
    // ERROR: thread (1, 0, 0) writes ... thread (0, 0, 0) reads at @-2 ... [one-owner]
    memref.store %v, %all[%i] : !ints
  }
  offload.return
}
func.func @in_place_stencil() {
  %c2 = arith.constant 2 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @shift(%y) threads(%c2) : !ints
  return
}

// CASE: launches_order_accesses
offload.kernel @put(%at: index, %y: !raw) {
  offload.view %all = %y[%i] : !raw as !ints {
    %place = arith.addi %i, %at : index
    %v = arith.index_cast %i : index to i32
    memref.store %v, %all[%place] : !ints
  }
  offload.return
}
func.func @launches_order_accesses() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @put(%c1, %y) threads(%c4) : index, !ints
  offload.launch @put(%c3, %y) threads(%c4) : index, !ints
  // CHECK: ( 0, 0, 1, 0, 1, 2, 3, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: out_of_bounds
offload.kernel @past(%y: !raw) {
  %c1_i32 = arith.constant 1 : i32
  offload.view %all = %y[%i] : !raw as !ints {
    // ERROR: index 8 ... 8 [in-bounds]
    memref.store %c1_i32, %all[%i] : !ints
  }
  offload.return
}
func.func @out_of_bounds() {
  %c9 = arith.constant 9 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @past(%y) threads(%c9) : !ints
  return
}

// CASE: missing_barrier
offload.kernel @hasty(%y: !out) block(2) workgroup(%s: !shared) unsafe {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %t = gpu.thread_id x
  memref.store %c1_i32, %s[%t] : !shared
  // ERROR: thread (1, 0, 0) reads ... thread (0, 0, 0) writes at @-2 ... [workgroup]
  %v = memref.load %s[%c0] : !shared
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @missing_barrier() {
  %c2 = arith.constant 2 : index
  %y = func.call @iota(%c2) : (index) -> !ints
  offload.launch @hasty(%y) : !ints
  return
}

// CASE: unwritten_workgroup_memory
offload.kernel @early(%y: !out) block(2) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  // ERROR: that no thread has written [undefined]
  %v = memref.load %s[%c0] : !shared
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @unwritten_workgroup_memory() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @early(%y) : !ints
  return
}

// CASE: unwritten_private_memory
offload.kernel @forgetful(%y: !out) {
  %own = memref.alloca() : memref<i32>
  offload.view %mine = %y[] : !out as memref<i32> {
    // ERROR: [undefined]
    %v = memref.load %own[] : memref<i32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @unwritten_private_memory() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @forgetful(%y) : !ints
  return
}

// CASE: divergent_barrier
offload.kernel @split() block(2) unsafe {
  %c0 = arith.constant 0 : index
  %t = gpu.thread_id x
  %first = arith.cmpi eq, %t, %c0 : index
  scf.if %first {
    // ERROR: thread (0, 0, 0) waits at this barrier, but thread (1, 0, 0) has ended [workgroup]
    gpu.barrier
  }
  offload.return
}
func.func @divergent_barrier() {
  %c1 = arith.constant 1 : index
  offload.launch @split() grid(%c1)
  return
}

// CASE: missing_lane
offload.kernel @from_above(%y: !out) block(8) {
  %four = arith.constant 4 : i32
  %width = arith.constant 32 : i32
  // ERROR: thread 4 shuffles from thread 8, but the block has only 8 threads [workgroup]
  %v, %valid = gpu.shuffle down %four, %four, %width : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @missing_lane() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @from_above(%y) : !ints
  return
}
