// Subgroups of 32 lanes, and textbook kernels on workgroup memory. The digests come from NumPy.
// RUN: %check %s

// CASE: a_block_sums_in_two_rounds
!partials = memref<8xi32, #gpu.address_space<workgroup>>
!total = !offload.region<?xi32, #offload.atomic>
offload.kernel @block_sums(%x: !ints, %y: !total) block(256) workgroup(%partials: !partials) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %i = gpu.global_id x
  %lane = gpu.lane_id
  %subgroup = gpu.subgroup_id : index
  %leads = arith.cmpi eq, %lane, %c0 : index
  %v = memref.load %x[%i] : !ints
  %part = gpu.subgroup_reduce add %v : (i32) -> i32
  scf.if %leads {
    memref.store %part, %partials[%subgroup] : !partials
  }
  gpu.barrier
  %is_first = arith.cmpi eq, %subgroup, %c0 : index
  scf.if %is_first {
    %at = arith.andi %lane, %c7 : index
    %term = memref.load %partials[%at] : !partials
    %sum = gpu.subgroup_reduce add %term cluster(size = 8) : (i32) -> i32
    scf.if %leads {
      %block = gpu.block_id x
      offload.view %all = %y[] : !total as !ints {
        memref.store %sum, %all[%block] : !ints
      }
    }
  }
  offload.return
}
func.func @a_block_sums_in_two_rounds() {
  %c8 = arith.constant 8 : index
  %c256 = arith.constant 256 : index
  %n = arith.constant 2048 : index
  %x = call @noise(%n) : (index) -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @block_sums(%x, %y) grid(%c8) block(%c256) : !ints, !ints
  // CHECK: ( 12737, 12862, 12785, 12809, 12833, 12756, 12780, 12804 )
  call @show8(%y) : (!ints) -> ()
  return
}

// CASE: votes_in_a_block_of_80
// Each thread gets its subgroup's odd elements as bits, plus the first element.
offload.kernel @vote(%x: !ints, %y: !out) block(80) {
  %i = gpu.global_id x
  %v = memref.load %x[%i] : !ints
  %is_odd = arith.trunci %v : i32 to i1
  %bits = offload.ballot %is_odd
  %first = gpu.subgroup_broadcast %v, first_active_lane : i32
  %both = arith.addi %bits, %first : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %both, %mine[] : memref<i32>
  }
  offload.return
}
func.func @votes_in_a_block_of_80() {
  %n = arith.constant 240 : index
  %x = call @noise(%n) : (index) -> !ints
  %y = call @iota(%n) : (index) -> !ints
  offload.launch @vote(%x, %y) : !ints, !ints
  // CHECK: 1641972224
  call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: bitonic_sort_of_1024
!tile = memref<1024xi32, #gpu.address_space<workgroup>>
offload.kernel @bitonic(%x: !ints, %y: !out) block(1024) workgroup(%tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %t = gpu.thread_id x
  %i = gpu.global_id x
  %v = memref.load %x[%i] : !ints
  memref.store %v, %tile[%t] : !tile
  gpu.barrier
  scf.for %stage = %c1 to %c11 step %c1 {
    %size = arith.shli %c1, %stage : index
    %side = arith.andi %t, %size : index
    %rises = arith.cmpi eq, %side, %c0 : index
    scf.for %step = %c0 to %stage step %c1 {
      %shift = arith.addi %step, %c1 : index
      %stride = arith.shrui %size, %shift : index
      %partner = arith.xori %t, %stride : index
      %is_lower = arith.cmpi ult, %t, %partner : index
      scf.if %is_lower {
        %a = memref.load %tile[%t] : !tile
        %b = memref.load %tile[%partner] : !tile
        %falls = arith.cmpi sgt, %a, %b : i32
        %swaps = arith.cmpi eq, %falls, %rises : i1
        scf.if %swaps {
          memref.store %b, %tile[%t] : !tile
          memref.store %a, %tile[%partner] : !tile
        }
      }
      gpu.barrier
    }
  }
  %sorted = memref.load %tile[%t] : !tile
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %sorted, %mine[] : memref<i32>
  }
  offload.return
}
func.func @bitonic_sort_of_1024() {
  %n = arith.constant 2048 : index
  %x = call @noise(%n) : (index) -> !ints
  %y = call @iota(%n) : (index) -> !ints
  offload.launch @bitonic(%x, %y) : !ints, !ints
  // CHECK: -527651226
  call @show_digest(%y) : (!ints) -> ()
  return
}
