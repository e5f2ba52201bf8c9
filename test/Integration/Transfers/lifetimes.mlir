// Device copies follow allocations that are freed or kept by indirect means.
// RUN: %check %s

func.func private @filled(%v: i32) -> memref<100xi32> {
  %y = memref.alloc() : memref<100xi32>
  affine.for %i = 0 to 100 {
    affine.store %v, %y[%i] : memref<100xi32>
  }
  return %y : memref<100xi32>
}

// The base has rank 0, but freeing it frees everything. The second buffer may reuse the address.
// CASE: freed_through_its_base
func.func @freed_through_its_base() {
  %c10 = arith.constant 10 : i32
  %c50 = arith.constant 50 : i32
  %a = call @filled(%c10) : (i32) -> memref<100xi32>
  offload.launch @bump(%a) : memref<100xi32>
  %first = affine.load %a[9] : memref<100xi32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %a
      : memref<100xi32> -> memref<i32>, index, index, index
  memref.dealloc %base : memref<i32>
  %b = call @filled(%c50) : (i32) -> memref<100xi32>
  offload.launch @bump(%b) : memref<100xi32>
  %second = affine.load %b[9] : memref<100xi32>
  // CHECK: 110
  vector.print %first : i32
  // CHECK: 150
  vector.print %second : i32
  return
}

func.func private @make_in(%slot: memref<memref<4xi32>>) {
  %c7 = arith.constant 7 : i32
  %y = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    affine.store %c7, %y[%i] : memref<4xi32>
  }
  memref.store %y, %slot[] : memref<memref<4xi32>>
  offload.launch @bump(%y) : memref<4xi32>
  return
}

// CASE: stored_in_another_buffer
func.func @stored_in_another_buffer() {
  %slot = memref.alloca() : memref<memref<4xi32>>
  call @make_in(%slot) : (memref<memref<4xi32>>) -> ()
  %y = memref.load %slot[] : memref<memref<4xi32>>
  %v = affine.load %y[0] : memref<4xi32>
  // CHECK: 107
  vector.print %v : i32
  return
}

// CASE: cached_is_not_resident on=own-memory
func.func @cached_is_not_resident() {
  %y = call @iota8() : () -> !ints
  offload.launch @bump(%y) : !ints
  // ERROR: region 'y' is not resident on ... [residency]
  offload.launch @bump(%y) resident : !ints
  return
}
