// A C function runs between kernels, on the device's copies.
// RUN: clang -c -fPIC %S/../Inputs/external.c -o %t.o
// RUN: %check %s on=host --link=%t.o

func.func private @scale(!llvm.ptr, i32, i64, !llvm.ptr, !llvm.ptr)

// CASE: between_kernels
// STATS: to_device_bytes=64 from_device_bytes=64
func.func @between_kernels() {
  %c3_i32 = arith.constant 3 : i32
  %c8_i64 = arith.constant 8 : i64
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %x, %y : !ints, !ints
  offload.launch @bump(%x) : !ints
  offload.launch_external @scale ins(%c3_i32, %c8_i64, %x : i32, i64, !ints) outs(%y : !ints)
  offload.launch @bump(%y) : !ints
  offload.from %x, %y : !ints, !ints
  // CHECK: ( 400, 403, 406, 409, 412, 415, 418, 421 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// The function writes only three of the four elements that it is given.
// CASE: subviews_that_are_not_resident
func.func @subviews_that_are_not_resident() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c2_i32 = arith.constant 2 : i32
  %c3_i64 = arith.constant 3 : i64
  %y = func.call @iota8() : () -> !ints
  %low = func.call @slice(%y, %c1, %c3, %c1) : (!ints, index, index, index) -> !part
  %high = func.call @slice(%y, %c4, %c4, %c1) : (!ints, index, index, index) -> !part
  offload.launch @bump(%y) : !ints
  offload.launch_external @scale ins(%c2_i32, %c3_i64, %low : i32, i64, !part) outs(%high : !part)
  // CHECK: ( 100, 101, 102, 103, 202, 204, 206, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
