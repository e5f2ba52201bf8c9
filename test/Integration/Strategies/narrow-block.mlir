// RUN: %check %s
// A block narrower than the stride leaves the rest of each stride alone, and the
// launch's size is still derived.

!out = !offload.region<?xi32, #offload.stride<32>>

offload.kernel @mark(%y: !out) block(7) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

func.func @mark_all(%y: memref<?xi32>) {
  offload.launch @mark(%y) : memref<?xi32>
  return
}

memref.global "private" @y : memref<67xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %y = memref.get_global @y : memref<67xi32>
  %any = memref.cast %y : memref<67xi32> to memref<?xi32>
  func.call @mark_all(%any) : (memref<?xi32>) -> ()
  %all = vector.load %y[%c0] : memref<67xi32>, vector<67xi32>
  %count = vector.reduction <add>, %all : vector<67xi32> into i32
  // CHECK: 17
  vector.print %count : i32
  return
}
