// Outlined kernels: two modules use the same names, and each launch must get its own.
// RUN: %check %s --auto

!ints = memref<8xi32>

module attributes {gpu.container_module} {
  gpu.module @first {
    func.func @change(%x: i32, %by: i32) -> i32 {
      %0 = arith.addi %x, %by : i32
      return %0 : i32
    }
    gpu.func @work(%y: !ints, %by: i32) kernel {
      %i = gpu.global_id x
      %old = memref.load %y[%i] : !ints
      %new = func.call @change(%old, %by) : (i32, i32) -> i32
      memref.store %new, %y[%i] : !ints
      gpu.return
    }
  }

  gpu.module @second {
    func.func @change(%x: i32, %by: i32) -> i32 {
      %0 = arith.muli %x, %by : i32
      return %0 : i32
    }
    // Reverses the buffer, through dynamic shared memory.
    gpu.func @work(%y: !ints, %by: i32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c7 = arith.constant 7 : index
      %i = gpu.thread_id x
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %shared = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>>
          to memref<8xi32, #gpu.address_space<workgroup>>
      %mine = memref.load %y[%i] : !ints
      memref.store %mine, %shared[%i] : memref<8xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %mirror = arith.subi %c7, %i : index
      %old = memref.load %shared[%mirror] : memref<8xi32, #gpu.address_space<workgroup>>
      %new = func.call @change(%old, %by) : (i32, i32) -> i32
      memref.store %new, %y[%i] : !ints
      gpu.return
    }
  }

  memref.global "private" @y : !ints = dense<[0, 1, 2, 3, 4, 5, 6, 7]>

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %ten = arith.constant 10 : i32
    %bytes = arith.constant 32 : i32
    %y = memref.get_global @y : !ints
    gpu.launch_func @first::@work blocks in (%c2, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%y : !ints, %ten : i32)
    gpu.launch_func @second::@work blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%y : !ints, %ten : i32)
    gpu.launch_func @first::@work blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%y : !ints, %ten : i32)
    %result = vector.load %y[%c0] : !ints, vector<8xi32>
    // CHECK: ( 180, 170, 150, 140, 130, 120, 110, 100 )
    // STATS: launches=3 to_device_bytes=32 from_device_bytes=32
    vector.print %result : vector<8xi32>
    return
  }
}
