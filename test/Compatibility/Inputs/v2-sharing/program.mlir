// Work that threads share. It is the first code of runtime ABI version 2.

!ints = memref<6xi32>
!places = memref<6xindex>
!grid = memref<2x3xi32>
!starts = memref<3xindex>
!sums = !offload.region<2xi32, #offload.linear>
!bins = !offload.region<6xi32, #offload.atomic>
!last = !offload.region<i32, #offload.combine<@later, identity = 0 : i32>>
!most = !offload.region<i32, #offload.combine<@larger, identity = 0 : i32, commutative>>

func.func private @later(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_empty = arith.cmpi eq, %b, %zero : i32
  %result = arith.select %is_empty, %a, %b : i32
  return %result : i32
}

func.func private @larger(%a: i32, %b: i32) -> i32 {
  %result = arith.maxsi %a, %b : i32
  return %result : i32
}

func.func private @is_greater(%a: i32, %b: i32) -> i1 {
  %result = arith.cmpi sgt, %a, %b : i32
  return %result : i1
}

offload.kernel @rows(%x: !grid, %y: !sums) attributes {offload.schedule = #offload.schedule<{
    any = [#offload.team<layout = rows, items = 2, width = 4, threads = 64, lanes = 8, blocks = 3>],
    gpu = [#offload.team<layout = columns>]}>} {
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !sums as memref<i32> {
    %sum = affine.for %k = 0 to 3 iter_args(%so_far = %zero) -> i32 {
      %term = memref.load %x[%i, %k] : !grid
      %next = arith.addi %so_far, %term : i32
      affine.yield %next : i32
    }
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @tally(%x: !ints, %bins: !bins) attributes {
    offload.schedule = #offload.schedule<{any = [#offload.privatize<1>]}>} {
  %one = arith.constant 1 : i32
  offload.view %all = %bins[%i] : !bins as !ints {
    %key = memref.load %x[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    %old = memref.atomic_rmw addi %one, %all[%at] : (i32, !ints) -> i32
  }
  offload.return
}

offload.kernel @fold(%x: !ints, %last: !last, %most: !most) block(6) {
  %i = gpu.global_id x
  %value = memref.load %x[%i] : !ints
  %is_odd = arith.trunci %value : i32 to i1
  %odd = offload.ballot %is_odd
  offload.view %a = %last[] : !last as memref<i32> {
    memref.store %value, %a[] : memref<i32>
  }
  offload.view %b = %most[] : !most as memref<i32> {
    memref.store %odd, %b[] : memref<i32>
  }
  offload.return
}

memref.global "private" constant @numbers : !ints = dense<[5, 0, 3, 4, 0, 1]>
memref.global "private" constant @matrix : !grid = dense<[[3, 1, 2], [-1, 7, 4]]>
memref.global "private" constant @segments : !starts = dense<[0, 2, 6]>

// Reads the elements as the digits of a number in base 16.
func.func private @expect(%buffer: memref<?xi32>, %wanted: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %size = memref.dim %buffer, %c0 : memref<?xi32>
  %found = affine.for %k = 0 to %size iter_args(%so_far = %c0) -> index {
    %element = affine.load %buffer[%k] : memref<?xi32>
    %digit = arith.index_cast %element : i32 to index
    %shifted = arith.muli %so_far, %c16 : index
    %next = arith.addi %shifted, %digit : index
    affine.yield %next : index
  }
  %same = arith.cmpi eq, %found, %wanted : index
  offload.require %same, "found {}, not {}"(%found, %wanted)
  return
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %c6 = arith.constant 6 : index
  %x = memref.get_global @numbers : !ints
  %m = memref.get_global @matrix : !grid
  %starts = memref.get_global @segments : !starts
  %y = memref.alloca() : !ints
  %all = memref.cast %y : !ints to memref<?xi32>
  %grid = memref.reinterpret_cast %y to offset: [0], sizes: [2, 3], strides: [3, 1] : !ints to !grid
  %pair = memref.reinterpret_cast %y to offset: [0], sizes: [2], strides: [1] : !ints to memref<2xi32>
  %two = memref.cast %pair : memref<2xi32> to memref<?xi32>
  %order = memref.alloca() : !places
  %count = memref.alloca() : memref<index>

  offload.launch @rows(%m, %pair) : !grid, memref<2xi32>
  %row_sums = arith.constant 0x6A : index
  call @expect(%two, %row_sums) : (memref<?xi32>, index) -> ()

  offload.bincount keys(%x : !ints) outs(%y : !ints) unsigned
  offload.launch @tally(%x, %y) threads(%c6) : !ints, !ints
  %tallies = arith.constant 0x420222 : index
  call @expect(%all, %tallies) : (memref<?xi32>, index) -> ()

  %last = memref.alloca() : memref<i32>
  %most = memref.alloca() : memref<i32>
  memref.store %zero, %last[] : memref<i32>
  memref.store %zero, %most[] : memref<i32>
  offload.launch @fold(%x, %last, %most) threads(%c6) : !ints, memref<i32>, memref<i32>
  %a = memref.load %last[] : memref<i32>
  %b = memref.load %most[] : memref<i32>
  affine.store %a, %y[0] : !ints
  affine.store %b, %y[1] : !ints
  %folded = arith.constant 53 : index
  call @expect(%two, %folded) : (memref<?xi32>, index) -> ()

  offload.scan [#offload.reduce<addi>] ins(%x : !ints) outs(%y : !ints)
      segments(%starts : !starts) exclusive
  %scanned = arith.constant 0x050377 : index
  call @expect(%all, %scanned) : (memref<?xi32>, index) -> ()
  offload.scan [#offload.combine<@larger, identity = 0 : i32>] ins(%m : !grid) outs(%grid : !grid)
      axis(1) unsigned
  %maxima = arith.constant 0x33 : index
  call @expect(%two, %maxima) : (memref<?xi32>, index) -> ()

  offload.sort ins(%m : !grid) outs(%grid : !grid) axis(1) unsigned
  %by_rows = arith.constant 0x12346F : index
  call @expect(%all, %by_rows) : (memref<?xi32>, index) -> ()
  offload.sort ins(%x : !ints) outs(%y : !ints) segments(%starts : !starts) by(@is_greater)
  %by_segments = arith.constant 0x504310 : index
  call @expect(%all, %by_segments) : (memref<?xi32>, index) -> ()
  offload.sort ins(%x : !ints) outs(%y : !ints) positions(%order : !places) descending
  %descending = arith.constant 0x543100 : index
  call @expect(%all, %descending) : (memref<?xi32>, index) -> ()

  offload.compact mask(%x : !ints) count(%count : memref<index>) ins(%x : !ints) outs(%y : !ints)
  %packed = arith.constant 0x53 : index
  call @expect(%two, %packed) : (memref<?xi32>, index) -> ()

  %sorted = memref.alloca() : !ints
  offload.sort ins(%x : !ints) outs(%sorted : !ints)
  offload.search_sorted sorted(%sorted : !ints) ins(%x : !ints) outs(%y : !ints) right
  %after = arith.constant 0x624523 : index
  call @expect(%all, %after) : (memref<?xi32>, index) -> ()
  offload.search_sorted sorted(%sorted : !ints) ins(%x : !ints) outs(%y : !ints) unsigned
  %before = arith.constant 0x503402 : index
  call @expect(%all, %before) : (memref<?xi32>, index) -> ()
  return %zero : i32
}
