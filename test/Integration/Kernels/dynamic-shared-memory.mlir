// Dynamic shared memory is as large as the launch says, and overlaps no other workgroup memory.
// RUN: %check %s

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<64xi32, #gpu.address_space<workgroup>>

// Thread t gets 1000 + 2 * (63 - t).
// CASE: beside_a_buffer
offload.kernel @beside(%y: !out) block(64) workgroup(%fixed: !words) {
  %c0 = arith.constant 0 : index
  %c63 = arith.constant 63 : index
  %c1000_i32 = arith.constant 1000 : i32
  %t = gpu.thread_id x
  %v = arith.index_cast %t : index to i32
  %w = arith.addi %v, %c1000_i32 : i32
  %bytes = gpu.dynamic_shared_memory : !bytes
  %dynamic = memref.view %bytes[%c0] [] : !bytes to !words
  memref.store %v, %fixed[%t] : !words
  memref.store %w, %dynamic[%t] : !words
  gpu.barrier
  %other = arith.subi %c63, %t : index
  %a = memref.load %fixed[%other] : !words
  %b = memref.load %dynamic[%other] : !words
  %sum = arith.addi %a, %b : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}
func.func @beside_a_buffer() {
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %y = call @iota(%c64) : (index) -> !ints
  offload.launch @beside(%y) shared_bytes(%c256) : !ints
  // CHECK: ( 1126, 1124, 1122, 1120, 1118, 1116, 1114, 1112 )
  call @show8(%y) : (!ints) -> ()
  // CHECK: 68032
  call @show_sum(%y) : (!ints) -> ()
  return
}

// An optimiser that takes the memory to be empty forwards the first store to the load.
// CASE: two_stores_to_one_place
offload.kernel @twice(%p: index, %q: index, %y: !out) block(1) {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %bytes = gpu.dynamic_shared_memory : !bytes
  %dynamic = memref.view %bytes[%c0] [] : !bytes to !words
  memref.store %c1_i32, %dynamic[%p] : !words
  memref.store %c2_i32, %dynamic[%q] : !words
  %v = memref.load %dynamic[%p] : !words
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @two_stores_to_one_place() {
  %c5 = arith.constant 5 : index
  %c256 = arith.constant 256 : index
  %p = call @opaque(%c5) : (index) -> index
  %q = call @opaque(%c5) : (index) -> index
  %y = call @iota8() : () -> !ints
  offload.launch @twice(%p, %q, %y) shared_bytes(%c256) : index, index, !ints
  // CHECK: ( 2, 2, 2, 2, 2, 2, 2, 2 )
  call @show8(%y) : (!ints) -> ()
  return
}

// A reduction has workgroup memory of its own. The sum is over 0 to 63.
// CASE: beside_a_reduction
!sum = !offload.region<i32, #offload.reduce<addi>>
offload.kernel @summed(%total: !sum) block(64) {
  %c0 = arith.constant 0 : index
  %c63 = arith.constant 63 : index
  %t = gpu.thread_id x
  %v = arith.index_cast %t : index to i32
  %bytes = gpu.dynamic_shared_memory : !bytes
  %dynamic = memref.view %bytes[%c0] [] : !bytes to !words
  memref.store %v, %dynamic[%t] : !words
  gpu.barrier
  %opposite = arith.subi %c63, %t : index
  %other = memref.load %dynamic[%opposite] : !words
  offload.view %mine = %total[] : !sum as memref<i32> {
    memref.store %other, %mine[] : memref<i32>
  }
  offload.return
}
func.func @beside_a_reduction() {
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %c0_i32 = arith.constant 0 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %c0_i32, %total[] : memref<i32>
  offload.launch @summed(%total) threads(%c64) shared_bytes(%c256) : memref<i32>
  %result = memref.load %total[] : memref<i32>
  // CHECK: 2016
  vector.print %result : i32
  return
}
