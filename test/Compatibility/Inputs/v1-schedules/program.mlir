// Schedules, and the ops that became public with them.

!matrix = memref<9x9xi32>
!product = !offload.region<9x9xi32, #offload.linear>
!sum = !offload.region<i32, #offload.reduce<addi>>

#tiles = #offload.schedule<{
  gpu = [#offload.promote, #offload.block_tile<rows = 4, columns = 2>, #offload.occupancy<3>,
         #offload.early_start],
  any = [#offload.promote, #offload.load_early, #offload.coarsen<axis = y, items = 3, apart = 2>,
         #offload.vectorize<0, 1>, #offload.narrow, #offload.distribute<block = [8, 2], max_blocks = 5>,
         #offload.stage<input = 0, bytes = 512>, #offload.zigzag]}>

offload.kernel @square(%a: !matrix, %c: !product) attributes {offload.schedule = #tiles} {
  offload.view %mine = %c[%i, %j] : !product as memref<i32> {
    affine.for %k = 0 to 9 {
      %left = memref.load %a[%i, %k] : !matrix
      %right = memref.load %a[%k, %j] : !matrix
      %old = memref.load %mine[] : memref<i32>
      %term = arith.muli %left, %right : i32
      %new = arith.addi %old, %term : i32
      memref.store %new, %mine[] : memref<i32>
    }
  }
  offload.return
}

offload.kernel @count(%n: index, %sum: !sum) attributes {
    offload.schedule = #offload.schedule<{cpu = [#offload.distribute<threads = 64, spread = 4>]}>} {
  %inside = offload.cover(%n) "'n'"
  %one = arith.extui %inside : i1 to i32
  offload.view %mine = %sum[] : !sum as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @count_blocks(%n: index, %sum: !sum) block(32) {
  %inside = offload.cover(%n) "'n'" whole_blocks
  %one = arith.constant 1 : i32
  offload.view %mine = %sum[] : !sum as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" constant @twos : !matrix = dense<2>
memref.global "private" @ones : !matrix = dense<1>
memref.global "private" @total : memref<i32> = dense<0>

// It gives 1 + 9 * 4, plus 100 threads, plus 128.
func.func @main() -> i32 {
  %a = memref.get_global @twos : !matrix
  %c = memref.get_global @ones : !matrix
  %total = memref.get_global @total : memref<i32>
  %n = arith.constant 100 : index
  offload.launch @square(%a, %c) : !matrix, !matrix
  offload.launch @count(%n, %total) : index, memref<i32>
  offload.launch @count_blocks(%n, %total) : index, memref<i32>
  %corner = affine.load %c[8, 8] : !matrix
  %threads = memref.load %total[] : memref<i32>
  %both = arith.addi %corner, %threads : i32
  %found = arith.index_cast %both : i32 to index
  %expected = arith.constant 265 : index
  %right = arith.cmpi eq, %found, %expected : index
  offload.require %right, "found {}, not {}"(%found, %expected)
  %failed = offload.has_failed
  %status = arith.extui %failed : i1 to i32
  return %status : i32
}
