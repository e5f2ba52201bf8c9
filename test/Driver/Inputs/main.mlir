// On each device in turn: a loop that becomes a graph, and then a reduction.

!ints = memref<100xi32>
!out = !offload.region<100xi32, #offload.linear>
!total = !offload.region<i32, #offload.reduce<addi>>

offload.kernel @increment(%y: !out) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @sum(%x: !ints, %total: !total) {
  offload.view %mine = %total[%i] : !total as memref<i32> {
    %value = memref.load %x[%i] : !ints
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" @x : !ints = dense<0>
memref.global "private" @total : memref<i32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %c300 = arith.constant 300 : index
  %x = memref.get_global @x : !ints
  %total = memref.get_global @total : memref<i32>
  %count = offload.device_count
  scf.for %device = %c0 to %count step %c1 {
    scf.for %step = %c0 to %c300 step %c1 {
      offload.launch @increment(%x) device(%device) : !ints
    }
    offload.launch @sum(%x, %total) threads(%c100) device(%device)
        : !ints, memref<i32>
    %result = memref.load %total[] : memref<i32>
    vector.print %result : i32
  }
  return
}
