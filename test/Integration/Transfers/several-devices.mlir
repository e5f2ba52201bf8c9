// Residency is per device.
// RUN: %check %s on=host on=own-memory

// CASE: data_follows_the_launch
func.func @data_follows_the_launch() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = func.call @iota8() : () -> !ints
  %count = offload.device_count
  %last = arith.subi %count, %c1 : index
  %several = arith.cmpi sgt, %count, %c1 : index
  // CHECK: 1
  vector.print %several : i1
  affine.for %i = 0 to 2 {
    offload.launch @bump(%y) device(%c0) : !ints
    offload.launch @bump(%y) device(%last) : !ints
  }
  offload.sync device(%last)
  // CHECK: ( 400, 401, 402, 403, 404, 405, 406, 407 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: one_input_on_two_devices
// STATS: launches=2 to_device_bytes=64 from_device_bytes=64
func.func @one_input_on_two_devices() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %z = func.call @iota8() : () -> !ints
  offload.to %x device(%c0) : !ints
  offload.to %x device(%c1) : !ints
  offload.launch @add(%x, %x, %y) device(%c0) : !ints, !ints, !ints
  offload.launch @add(%x, %x, %z) device(%c1) : !ints, !ints, !ints
  offload.from %x device(%c1) : !ints
  offload.from %x device(%c0) : !ints
  // CHECK: 56
  func.call @show_sum(%y) : (!ints) -> ()
  // CHECK: 56
  func.call @show_sum(%z) : (!ints) -> ()
  return
}

// CASE: from_on_another_device
func.func @from_on_another_device() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = func.call @iota8() : () -> !ints
  offload.to %y device(%c0) : !ints
  // ERROR: this 'from' has no 'to' [residency]
  offload.from %y device(%c1) : !ints
  return
}

// CASE: past_the_last_device
func.func @past_the_last_device() {
  %y = func.call @iota8() : () -> !ints
  %count = offload.device_count
  // ERROR: there is no device
  offload.launch @bump(%y) device(%count) : !ints
  return
}
