// Array ops pass their results on without a copy, and take no copy of what they overwrite.
// RUN: %check %s

memref.global "private" @keys : memref<8xi32> = dense<[3, 0, 2, 3, 0, 5, 3, 1]>

// CASE: stays_on_the_device
// STATS: to_device_bytes=32 from_device_bytes=32
func.func @stays_on_the_device() {
  %keys = memref.get_global @keys : memref<8xi32>
  %sorted = memref.alloc() : memref<8xi32>
  %counts = memref.alloc() : memref<8xi32>
  %starts = memref.alloc() : memref<8xi32>
  %found = memref.alloc() : memref<8xi32>
  offload.sort ins(%keys : memref<8xi32>) outs(%sorted : memref<8xi32>)
  offload.bincount keys(%sorted : memref<8xi32>) outs(%counts : memref<8xi32>)
  offload.scan [#offload.reduce<addi>] ins(%counts : memref<8xi32>)
      outs(%starts : memref<8xi32>) exclusive
  offload.search_sorted sorted(%starts : memref<8xi32>) ins(%keys : memref<8xi32>)
      outs(%found : memref<8xi32>) right
  %all = affine.vector_load %found[0] : memref<8xi32>, vector<8xi32>
  // CHECK: ( 3, 1, 2, 3, 1, 4, 3, 1 )
  vector.print %all : vector<8xi32>
  memref.dealloc %sorted : memref<8xi32>
  memref.dealloc %counts : memref<8xi32>
  memref.dealloc %starts : memref<8xi32>
  memref.dealloc %found : memref<8xi32>
  return
}

// CASE: on_another_device on=discrete,O0,emulated
func.func @on_another_device() {
  %c1 = arith.constant 1 : index
  %x = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %count = memref.alloca() : memref<i64>
  offload.to %x, %y device(%c1) : !ints, !ints
  offload.compact mask(%x : !ints) count(%count : memref<i64>) ins(%x : !ints) outs(%y : !ints)
      device(%c1)
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  offload.from %x, %y device(%c1) : !ints, !ints
  // CHECK: ( 1, 2, 3, 4, 5, 6, 7, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

func.func private @times(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %product = complex.mul %a, %b : complex<f32>
  return %product : complex<f32>
}
func.func private @lower(%a: complex<f32>, %b: complex<f32>) -> i1 {
  %x = complex.im %a : complex<f32>
  %y = complex.im %b : complex<f32>
  %less = arith.cmpf olt, %x, %y : f32
  return %less : i1
}
!numbers = memref<4xcomplex<f32>>
memref.global "private" @factors : !numbers = dense<(1.0, 1.0)>

// CASE: complex_numbers
func.func @complex_numbers() {
  %x = memref.get_global @factors : !numbers
  %y = memref.alloca() : !numbers
  offload.scan [#offload.combine<@times, identity = [1.0 : f32, 0.0 : f32]>]
      ins(%x : !numbers) outs(%y : !numbers)
  offload.sort ins(%y : !numbers) outs(%y : !numbers) by(@lower)
  // CHECK: -4
  // CHECK: 1
  // CHECK: 0
  // CHECK: -2
  affine.for %i = 0 to 4 {
    %z = memref.load %y[%i] : !numbers
    %real = complex.re %z : complex<f32>
    vector.print %real : f32
  }
  return
}

// Nine million elements make more than 1024 tiles, so every level of the look-back has a part.
// CASE: long_scan on=discrete,emulated,gpu
func.func @long_scan() {
  %n = arith.constant 9000000 : index
  %x = func.call @iota(%n) : (index) -> !ints
  %y = memref.alloc(%n) : !ints
  offload.scan [#offload.reduce<xori>] ins(%x : !ints) outs(%y : !ints)
  // Each four elements from 4k give 4k, 1, 4k + 3 and 0.
  // CHECK: 20250000000000
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

// A CPU writes outputs of this size past its cache, in lines that start where the cache's do.
// CASE: long_sort on=discrete,cpu,gpu
func.func @long_sort() {
  %n = arith.constant 2097152 : index
  %room = arith.constant 2097160 : index
  %odd = arith.constant 40503 : i32
  %low = arith.constant 2097151 : i32
  %zero = arith.constant 0 : i32
  %values = func.call @iota(%n) : (index) -> !ints
  %keys = memref.alloc(%n) : !ints
  affine.for %i = 0 to %n {
    %value = memref.load %values[%i] : !ints
    %product = arith.muli %value, %odd : i32
    %key = arith.andi %product, %low : i32
    memref.store %key, %keys[%i] : !ints
  }
  %first = memref.alloc(%room) : !ints
  %second = memref.alloc(%room) : !ints
  %sorted = memref.subview %first[1] [%n] [1] : !ints to memref<?xi32, strided<[1], offset: 1>>
  %moved = memref.subview %second[6] [%n] [1] : !ints to memref<?xi32, strided<[1], offset: 6>>
  offload.sort ins(%keys, %values : !ints, !ints) outs(%sorted, %moved
      : memref<?xi32, strided<[1], offset: 1>>, memref<?xi32, strided<[1], offset: 6>>)
  // The keys are a permutation, so each must end up at its own place, and its value too.
  %errors = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
    %key = memref.load %keys[%i] : !ints
    %value = memref.load %values[%i] : !ints
    %place = arith.index_cast %key : i32 to index
    %new_key = memref.load %sorted[%place] : memref<?xi32, strided<[1], offset: 1>>
    %new_value = memref.load %moved[%place] : memref<?xi32, strided<[1], offset: 6>>
    %key_error = arith.xori %key, %new_key : i32
    %value_error = arith.xori %value, %new_value : i32
    %error = arith.ori %key_error, %value_error : i32
    %next = arith.ori %so_far, %error : i32
    affine.yield %next : i32
  }
  // CHECK: 0
  vector.print %errors : i32
  return
}
