// The ways in which a host thread can use a device, for the C programs beside this file.

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

offload.kernel private @add(%x: !ints, %factor: i32, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %xi = memref.load %x[%i] : !ints
    %old = memref.load %mine[] : memref<i32>
    %product = arith.muli %factor, %xi : i32
    %new = arith.addi %old, %product : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel private @hello() {
  gpu.printf "hello\n"
  offload.return
}

func.func @speak(%device: index) {
  %c1 = arith.constant 1 : index
  offload.launch @hello() threads(%c1) device(%device)
  return
}

// y += x, with the transfers left to the launch.
func.func @addOnce(%x: !ints, %y: !ints, %device: index) {
  %one = arith.constant 1 : i32
  offload.launch @add(%x, %one, %y) device(%device) : !ints, i32, !ints
  return
}

// y += (first + ... + (end - 1)) x, in a loop of launches.
func.func @addInLoop(%x: !ints, %y: !ints, %first: i32, %end: i32, %device: index) {
  %one = arith.constant 1 : i32
  scf.for %factor = %first to %end step %one : i32 {
    offload.launch @add(%x, %factor, %y) device(%device) : !ints, i32, !ints
  }
  return
}

// y += x, with every host op.
func.func @addInPhases(%x: !ints, %y: !ints, %device: index) {
  %one = arith.constant 1 : i32
  offload.to %x, %y device(%device) : !ints, !ints
  offload.launch @add(%x, %one, %y) device(%device) : !ints, i32, !ints
  offload.sync device(%device)
  offload.update from %y device(%device) : !ints
  offload.update to %y device(%device) : !ints
  offload.from %x, %y device(%device) : !ints, !ints
  return
}
