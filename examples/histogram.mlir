// Counts the last digits of the squares below 10^8. All threads share the bins
// of an `atomic` region, and may touch them only with atomic ops.

!bins = !offload.region<?xi32, #offload.atomic>

offload.kernel @count(%counts: !bins) {
  %c10 = arith.constant 10 : index
  %c1_i32 = arith.constant 1 : i32
  offload.view %all = %counts[%i] : !bins as memref<?xi32> {
    %0 = arith.muli %i, %i : index
    %digit = arith.remui %0, %c10 : index
    %before = memref.atomic_rmw addi %c1_i32, %all[%digit]
        : (i32, memref<?xi32>) -> i32
  }
  offload.return
}

memref.global "private" @counts : memref<10xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c10000 = arith.constant 10000 : index
  %counts = memref.get_global @counts : memref<10xi32>
  offload.launch @count(%counts) threads(%c10000) : memref<10xi32>
  %result = vector.load %counts[%c0] : memref<10xi32>, vector<10xi32>
  // CHECK: ( 1000, 2000, 0, 0, 2000, 1000, 2000, 0, 0, 2000 )
  vector.print %result : vector<10xi32>
  return
}
