// What --sanitize finds in the host's use of resident buffers.
// RUN: %check %s on=discrete,O0 --sanitize

// CASE: stale_host_copy
func.func @stale_host_copy() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  offload.launch @bump(%y) : !ints
  // ERROR: the host reads a stale element: the launch at @-2 ... [residency]
  %v = memref.load %y[%c3] : !ints
  vector.print %v : i32
  offload.from %y : !ints
  return
}

// CASE: stale_device_copy
offload.kernel @copy(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    // ERROR: thread (3, 0, 0) reads a stale element of 'x': the host wrote it at ... [residency]
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @stale_device_copy() {
  %c3 = arith.constant 3 : index
  %c0_i32 = arith.constant 0 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %x : !ints
  memref.store %c0_i32, %x[%c3] : !ints
  offload.launch @copy(%x, %y) : !ints, !ints
  offload.from %x : !ints
  return
}

// CASE: updates_keep_both_fresh
func.func @updates_keep_both_fresh() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.update from %y : !ints
  %v = memref.load %y[%c3] : !ints
  memref.store %v, %y[%c0] : !ints
  offload.update to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.from %y : !ints
  // CHECK: ( 203, 201, 202, 203, 204, 205, 206, 207 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: read_after_uninit
offload.kernel @twice(%y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    // ERROR: left undefined [undefined]
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @read_after_uninit() {
  %y = func.call @iota8() : () -> !ints
  offload.to uninit %y : !ints
  offload.launch @twice(%y) : !ints
  offload.from %y : !ints
  return
}

// CASE: read_after_discard
func.func @read_after_discard() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  offload.launch @bump(%y) : !ints
  offload.from discard %y : !ints
  // ERROR: the host reads an element that @-2 ... left undefined [undefined]
  %v = memref.load %y[%c3] : !ints
  vector.print %v : i32
  return
}

// CASE: free_while_resident
func.func @free_while_resident() {
  %y = func.call @iota8() : () -> !ints
  offload.to %y : !ints
  // ERROR: the host frees a buffer that is resident ... [residency]
  memref.dealloc %y : !ints
  return
}
