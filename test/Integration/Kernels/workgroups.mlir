// Barriers, shuffles and shared memory, on CPUs too.
// RUN: %check %s

!shared = memref<4xi32, #gpu.address_space<workgroup>>

// Each round passes every value one thread down, within its block.
// CASE: barriers_in_a_loop
offload.kernel @rotate(%x: !ints, %rounds: index, %y: !out) block(4) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %id = gpu.global_id x
  %next = affine.apply affine_map<(t) -> ((t + 1) mod 4)>(%t)
  %start = memref.load %x[%id] : !ints
  %end = scf.for %i = %c0 to %rounds step %c1 iter_args(%v = %start) -> i32 {
    memref.store %v, %s[%t] : !shared
    gpu.barrier
    %other = memref.load %s[%next] : !shared
    gpu.barrier
    scf.yield %other : i32
  }
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %end, %mine[] : memref<i32>
  }
  offload.return
}
func.func @barriers_in_a_loop() {
  %c7 = arith.constant 7 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %rounds = func.call @opaque(%c7) : (index) -> index
  offload.launch @rotate(%x, %rounds, %y) : !ints, index, !ints
  // CHECK: ( 3, 0, 1, 2, 7, 4, 5, 6 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// Threads that own nothing still take part: the sum is over 0 to 31.
// CASE: butterfly_sum
offload.kernel @warp_sum(%y: !out) block(32) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c5_i32 = arith.constant 5 : i32
  %c32_i32 = arith.constant 32 : i32
  %t = gpu.thread_id x
  %start = arith.index_cast %t : index to i32
  %sum = scf.for %level = %c0_i32 to %c5_i32 step %c1_i32 iter_args(%v = %start) -> i32 : i32 {
    %mask = arith.shli %c1_i32, %level : i32
    %other, %valid = gpu.shuffle xor %v, %mask, %c32_i32 : i32
    %both = arith.addi %v, %other : i32
    scf.yield %both : i32
  }
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}
func.func @butterfly_sum() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @warp_sum(%y) : !ints
  // CHECK: ( 496, 496, 496, 496, 496, 496, 496, 496 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The results are used only in the view, into which the shuffles must not sink.
// CASE: shuffle_modes
offload.kernel @modes(%y: !out) block(32) {
  %c2_i32 = arith.constant 2 : i32
  %c10_i32 = arith.constant 10 : i32
  %c20_i32 = arith.constant 20 : i32
  %c32_i32 = arith.constant 32 : i32
  %c100_i32 = arith.constant 100 : i32
  %t = gpu.thread_id x
  %v = arith.index_cast %t : index to i32
  %down, %0 = gpu.shuffle down %v, %c10_i32, %c32_i32 : i32
  %picked, %1 = gpu.shuffle idx %v, %c20_i32, %c32_i32 : i32
  %up, %has_up = gpu.shuffle up %v, %c2_i32, %c32_i32 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    %scaled = arith.muli %down, %c100_i32 : i32
    %tail = arith.select %has_up, %up, %picked : i32
    %both = arith.addi %scaled, %tail : i32
    memref.store %both, %mine[] : memref<i32>
  }
  offload.return
}
func.func @shuffle_modes() {
  %y = func.call @iota8() : () -> !ints
  offload.launch @modes(%y) : !ints
  // CHECK: ( 1020, 1120, 1200, 1301, 1402, 1503, 1604, 1705 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: dynamic_shared_memory
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
offload.kernel @mirror(%at: index, %y: !out) block(4) {
  %c3 = arith.constant 3 : index
  %t = gpu.thread_id x
  %id = gpu.global_id x
  %v = arith.index_cast %id : index to i32
  %bytes = gpu.dynamic_shared_memory : !bytes
  %s = memref.view %bytes[%at] [] : !bytes to !shared
  memref.store %v, %s[%t] : !shared
  gpu.barrier
  %opposite = arith.subi %c3, %t : index
  %other = memref.load %s[%opposite] : !shared
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %other, %mine[] : memref<i32>
  }
  offload.return
}
func.func @dynamic_shared_memory() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c60000 = arith.constant 60000 : index
  %c60016 = arith.constant 60016 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @mirror(%c0, %y) shared_bytes(%c16) : index, !ints
  // CHECK: ( 3, 2, 1, 0, 7, 6, 5, 4 )
  func.call @show8(%y) : (!ints) -> ()
  // More than the 48 KiB that a GPU gives unasked.
  %z = func.call @iota8() : () -> !ints
  offload.launch @mirror(%c60000, %z) shared_bytes(%c60016) : index, !ints
  // CHECK: ( 3, 2, 1, 0, 7, 6, 5, 4 )
  func.call @show8(%z) : (!ints) -> ()
  return
}

// CASE: too_little_shared_memory
offload.kernel @overrun(%y: !out) block(4) {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %t = gpu.thread_id x
  %bytes = gpu.dynamic_shared_memory : !bytes
  // ERROR: does not fit in 12 bytes [in-bounds]
  %s = memref.view %bytes[%c0] [] : !bytes to !shared
  memref.store %c1_i32, %s[%t] : !shared
  offload.return
}
func.func @too_little_shared_memory() {
  %c12 = arith.constant 12 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @overrun(%y) shared_bytes(%c12) : !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The other threads must not wait for the failed one for ever.
// CASE: failure_before_a_barrier
offload.kernel @stuck(%x: !ints, %y: !out) block(4) workgroup(%s: !shared) {
  %c0 = arith.constant 0 : index
  %t = gpu.thread_id x
  %entry = memref.load %x[%t] : !ints
  %place = arith.index_cast %entry : i32 to index
  // ERROR: index 50 ... 8 ... [in-bounds]
  %v = memref.load %x[%place] : !ints
  memref.store %v, %s[%t] : !shared
  gpu.barrier
  %first = memref.load %s[%c0] : !shared
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %first, %mine[] : memref<i32>
  }
  offload.return
}
func.func @failure_before_a_barrier() {
  %c2 = arith.constant 2 : index
  %c50_i32 = arith.constant 50 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  memref.store %c50_i32, %x[%c2] : !ints
  offload.launch @stuck(%x, %y) : !ints, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
