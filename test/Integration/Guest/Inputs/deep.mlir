// Adds 1 to each element, by way of 240 KB of the thread's own memory.
!out = !offload.region<?xi32, #offload.linear>

offload.kernel @deep(%y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 60000 : index
  %own = memref.alloca() : memref<60000xi32>
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.for %k = %c0 to %size step %c1 {
      %next = arith.addi %k, %c1 : index
      %value = arith.index_cast %next : index to i32
      memref.store %value, %own[%k] : memref<60000xi32>
    }
    %old = memref.load %mine[] : memref<i32>
    %at = arith.index_cast %old : i32 to index
    %new = memref.load %own[%at] : memref<60000xi32>
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

func.func @increment(%y: memref<?xi32>) {
  offload.launch @deep(%y) : memref<?xi32>
  return
}
