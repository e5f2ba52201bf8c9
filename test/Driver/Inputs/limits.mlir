// Launches whose dynamic shared memory, or whose number of threads, the caller chooses.

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<64xindex, #gpu.address_space<workgroup>>
!out = !offload.region<64xindex, #offload.linear>

offload.kernel @reverse(%y: !out) block(64) {
  %c0 = arith.constant 0 : index
  %c63 = arith.constant 63 : index
  %t = gpu.thread_id x
  %bytes = gpu.dynamic_shared_memory : !bytes
  %shared = memref.view %bytes[%c0] [] : !bytes to !words
  memref.store %t, %shared[%t] : !words
  gpu.barrier
  %other = arith.subi %c63, %t : index
  %value = memref.load %shared[%other] : !words
  offload.view %mine = %y[] : !out as memref<index> {
    memref.store %value, %mine[] : memref<index>
  }
  offload.return
}

func.func @reverse_with(%bytes: index, %y: memref<64xindex>) {
  offload.launch @reverse(%y) shared_bytes(%bytes) : memref<64xindex>
  return
}

offload.kernel @idle() block(64) {
  offload.return
}

func.func @idle_in(%threads: index) {
  offload.launch @idle() threads(%threads)
  return
}
