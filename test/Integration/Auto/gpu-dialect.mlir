// Programs in upstream's gpu dialect. Stock MLIR cannot run these without a GPU.
// RUN: %check %s --auto
// RUN: %check %s --auto --sanitize on=discrete

// CASE: registered_host_memory
func.func @registered_host_memory() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c10_i32 = arith.constant 10 : i32
  %c3_i32 = arith.constant 3 : i32
  %y = func.call @iota8() : () -> !ints
  %any = memref.cast %y : !ints to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  affine.for %round = 0 to 2 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %first = arith.muli %bx, %sx : index
      %i = arith.addi %first, %tx : index
      %0 = memref.load %y[%i] : !ints
      %1 = arith.muli %0, %c10_i32 : i32
      memref.store %1, %y[%i] : !ints
      gpu.terminator
    }
    memref.store %c3_i32, %y[%c0] : !ints
  }
  gpu.host_unregister %any : memref<*xi32>
  // CHECK: ( 3, 100, 200, 300, 400, 500, 600, 700 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: device_memory
func.func @device_memory() {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9_i32 = arith.constant 9 : i32
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %t0 = gpu.wait async
  %in, %t1 = gpu.alloc async [%t0] (%c8) : !ints
  %out, %t2 = gpu.alloc async [%t1] (%c8) : !ints
  %t3 = gpu.memcpy async [%t2] %in, %x : !ints, !ints
  %t4 = gpu.memset async [%t3] %out, %c9_i32 : !ints, i32
  %t5 = gpu.launch async [%t4] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                               threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) {
    %mirror = arith.subi %c7, %tx : index
    %0 = memref.load %in[%mirror] : !ints
    memref.store %0, %out[%tx] : !ints
    gpu.terminator
  }
  %t6 = gpu.memcpy async [%t5] %y, %out : !ints, !ints
  %t7 = gpu.dealloc async [%t6] %in : !ints
  %t8 = gpu.dealloc async [%t7] %out : !ints
  gpu.wait [%t8]
  // CHECK: ( 7, 6, 5, 4, 3, 2, 9, 9 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: three_dimensions
func.func @three_dimensions() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c0_i32 = arith.constant 0 : i32
  %count = gpu.alloc host_shared () : memref<i32>
  memref.store %c0_i32, %count[] : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c3, %gz = %c4)
             threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c6, %sz = %c7) {
    %0 = arith.muli %bz, %ty : index
    %1 = arith.addi %0, %gy : index
    %2 = arith.index_cast %1 : index to i32
    %old = memref.atomic_rmw addi %2, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %sum = memref.load %count[] : memref<i32>
  // 5040 threads add 1.5 * 2.5 + 3 on average.
  // CHECK: 34020
  vector.print %sum : i32
  return
}

!shared = memref<8xi32, #gpu.address_space<workgroup>>
!own = memref<1xi32, #gpu.address_space<private>>

// CASE: workgroup_and_private_memory
func.func @workgroup_and_private_memory() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %y = func.call @iota8() : () -> !ints
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1)
             workgroup(%shared : !shared) private(%own : !own) {
    %0 = memref.load %y[%tx] : !ints
    memref.store %0, %shared[%tx] : !shared
    memref.store %0, %own[%c0] : !own
    gpu.barrier
    %mirror = arith.subi %c7, %tx : index
    %1 = memref.load %shared[%mirror] : !shared
    %2 = memref.load %own[%c0] : !own
    %3 = arith.subi %1, %2 : i32
    memref.store %3, %y[%tx] : !ints
    gpu.terminator
  }
  // CHECK: ( 7, 5, 3, 1, -1, -3, -5, -7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: all_reduce
func.func @all_reduce() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c49 = arith.constant 49 : index
  %c50 = arith.constant 50 : index
  %y = func.call @iota8() : () -> !ints
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c50, %sy = %c1, %sz = %c1) {
    %0 = arith.muli %tx, %bx : index
    %1 = arith.index_cast %0 : index to i32
    %sum = gpu.all_reduce add %1 uniform {} : (i32) -> i32
    %last = arith.cmpi eq, %tx, %c49 : index
    scf.if %last {
      memref.store %sum, %y[%bx] : !ints
    }
    gpu.terminator
  }
  // CHECK: ( 0, 1225, 2450, 3675, 4900, 6125, 7350, 8575 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

func.func @copy_half(%from: !part, %to: !part) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10_i32 = arith.constant 10 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %0 = memref.load %from[%tx] : !part
    %1 = arith.addi %0, %c10_i32 : i32
    memref.store %1, %to[%tx] : !part
    gpu.terminator
  }
  return
}

// The gpu dialect lets an output be an input too.
// CASE: one_buffer_as_two_arguments
func.func @one_buffer_as_two_arguments() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %y = func.call @iota8() : () -> !ints
  %odd = func.call @slice(%y, %c1, %c4, %c2) : (!ints, index, index, index) -> !part
  func.call @copy_half(%odd, %odd) : (!part, !part) -> ()
  // CHECK: ( 0, 11, 2, 13, 4, 15, 6, 17 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: out_of_bounds
func.func @out_of_bounds() {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @iota8() : () -> !ints
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c9, %sy = %c1, %sz = %c1) {
    // ERROR: index 8 is out of bounds
    memref.store %c1_i32, %y[%tx] : !ints
    gpu.terminator
  }
  func.call @show8(%y) : (!ints) -> ()
  return
}
