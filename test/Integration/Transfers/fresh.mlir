// A new buffer is not copied to the device until something has written it.
// RUN: %check %s

!any = !offload.region<?xi32, #offload.unsafe>

// Writes one element, so the launch keeps the others.
offload.kernel private @set(%y: !any, %at: index) {
  %value = arith.index_cast %at : index to i32
  offload.view %all = %y : !any as !ints {
    memref.store %value, %all[%at] : !ints
  }
  offload.return
}

func.func private @set_range(%y: !ints, %from: index, %to: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %from to %to step %c1 {
    offload.launch @set(%y, %i) threads(%c1) : !ints, index
  }
  return
}

// CASE: written_in_a_loop
// STATS: to_device_bytes=0 from_device_bytes=32
func.func @written_in_a_loop() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %y = memref.alloc(%c8) : !ints
  func.call @set_range(%y, %c0, %c8) : (!ints, index, index) -> ()
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: written_in_halves
// STATS: to_device_bytes=0 from_device_bytes=32
func.func @written_in_halves() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c8 = arith.constant 8 : index
  %bytes = memref.alloc(%c32) : memref<?xi8>
  %low = memref.view %bytes[%c0] [%c4] : memref<?xi8> to !ints
  %high = memref.view %bytes[%c16] [%c4] : memref<?xi8> to !ints
  %y = memref.view %bytes[%c0] [%c8] : memref<?xi8> to !ints
  func.call @set_range(%high, %c0, %c4) : (!ints, index, index) -> ()
  func.call @set_range(%low, %c0, %c4) : (!ints, index, index) -> ()
  // CHECK: ( 0, 1, 2, 3, 0, 1, 2, 3 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: host_writes_before_the_first_launch_runs
func.func @host_writes_before_the_first_launch_runs() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %value = arith.constant 77 : i32
  %y = memref.alloc(%c8) : !ints
  func.call @set_range(%y, %c0, %c0) : (!ints, index, index) -> ()
  memref.store %value, %y[%c7] : !ints
  func.call @set_range(%y, %c0, %c7) : (!ints, index, index) -> ()
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 77 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

func.func private @memset(!llvm.ptr, i32, i64) -> !llvm.ptr

// CASE: unknown_code_writes_it
func.func @unknown_code_writes_it() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %ones = arith.constant 255 : i32
  %bytes = arith.constant 32 : i64
  %y = memref.alloc(%c8) : !ints
  %address = memref.extract_aligned_pointer_as_index %y : !ints -> index
  %number = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %number : i64 to !llvm.ptr
  %same = func.call @memset(%pointer, %ones, %bytes) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  func.call @set_range(%y, %c0, %c4) : (!ints, index, index) -> ()
  // CHECK: ( 0, 1, 2, 3, -1, -1, -1, -1 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: comes_back_and_goes_again
// STATS: to_device_bytes=32 from_device_bytes=64
func.func @comes_back_and_goes_again() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %y = memref.alloc(%c8) : !ints
  offload.to %y : !ints
  func.call @set_range(%y, %c0, %c4) : (!ints, index, index) -> ()
  offload.from %y : !ints
  func.call @set_range(%y, %c4, %c8) : (!ints, index, index) -> ()
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: address_is_used_again
func.func @address_is_used_again() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %unused = memref.alloc(%c8) : !ints
  func.call @set_range(%unused, %c0, %c0) : (!ints, index, index) -> ()
  memref.dealloc %unused : !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @bump(%y) : !ints
  // CHECK: ( 100, 101, 102, 103, 104, 105, 106, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
