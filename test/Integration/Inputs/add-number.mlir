// A library whose private kernel has the same name in each copy. Tests replace NUMBER.

!out = !offload.region<?xi32, #offload.linear>

offload.kernel private @work(%y: !out) {
  %number = arith.constant NUMBER : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %number : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

func.func @addNUMBER(%y: memref<?xi32>) {
  offload.launch @work(%y) : memref<?xi32>
  return
}
