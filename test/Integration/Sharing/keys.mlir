// Keyed reductions, with 1 to 100,003 keys that the compiler cannot count. The digests come from NumPy.
// RUN: %check %s

!sizes = memref<5xindex>
memref.global "private" constant @sizes : !sizes = dense<[1, 10, 256, 4096, 100003]>

// Key i is i * i mod `bins`.
func.func private @squares(%n: index, %bins: index) -> !ints {
  %keys = call @iota(%n) : (index) -> !ints
  affine.for %i = 0 to %n {
    %square = arith.muli %i, %i : index
    %rest = arith.remui %square, %bins : index
    %key = arith.index_cast %rest : index to i32
    memref.store %key, %keys[%i] : !ints
  }
  return %keys : !ints
}

!counts = !offload.region<?xi32, #offload.reduce<addi>>
offload.kernel @count(%keys: !ints, %y: !counts) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i] : !counts as !ints {
    %key = memref.load %keys[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    // CASE: a_key_past_the_end
    // ERROR: index 2000 is out of bounds
    %old = memref.load %mine[%at] : !ints
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[%at] : !ints
  }
  offload.return
}
// CASE: counts_by_reduce
func.func @counts_by_reduce() {
  // CHECK: 50000
  // CHECK: -1027973883
  // CHECK: -255485056
  // CHECK: -787496192
  // CHECK: 1735020831
  %n = arith.constant 50000 : index
  %sizes = memref.get_global @sizes : !sizes
  affine.for %k = 0 to 5 {
    %bins = affine.load %sizes[%k] : !sizes
    %keys = func.call @squares(%n, %bins) : (index, index) -> !ints
    %y = func.call @iota(%bins) : (index) -> !ints
    offload.launch @count(%keys, %y) threads(%n) : !ints, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

!shared = !offload.region<?xi32, #offload.atomic>
offload.kernel @tally(%keys: !ints, %y: !shared) {
  %one = arith.constant 1 : i32
  offload.view %all = %y[%i] : !shared as !ints {
    %key = memref.load %keys[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    // CASE: a_negative_key
    // ERROR: index -1 is out of bounds
    %old = memref.atomic_rmw addi %one, %all[%at] : (i32, !ints) -> i32
  }
  offload.return
}
// CASE: counts_by_atomics
func.func @counts_by_atomics() {
  // CHECK: 50000
  // CHECK: -1027973883
  // CHECK: -255485056
  // CHECK: -787496192
  // CHECK: 1735020831
  %n = arith.constant 50000 : index
  %sizes = memref.get_global @sizes : !sizes
  affine.for %k = 0 to 5 {
    %bins = affine.load %sizes[%k] : !sizes
    %keys = func.call @squares(%n, %bins) : (index, index) -> !ints
    %y = func.call @iota(%bins) : (index) -> !ints
    offload.launch @tally(%keys, %y) threads(%n) : !ints, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

// CASE: the_last_thread_of_each_key
func.func private @later(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_none = arith.cmpi eq, %b, %zero : i32
  %last = arith.select %is_none, %a, %b : i32
  return %last : i32
}
!lasts = !offload.region<?xi32, #offload.combine<@later, identity = 0 : i32>>
offload.kernel @last(%keys: !ints, %y: !lasts) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i] : !lasts as !ints {
    %key = memref.load %keys[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    %thread = arith.index_cast %i : index to i32
    %term = arith.addi %thread, %one : i32
    %old = memref.load %mine[%at] : !ints
    %new = func.call @later(%old, %term) : (i32, i32) -> i32
    memref.store %new, %mine[%at] : !ints
  }
  offload.return
}
func.func @the_last_thread_of_each_key() {
  // CHECK: 50000
  // CHECK: -157488409
  // CHECK: 1072371356
  // CHECK: -2095674684
  // CHECK: -136219414
  %n = arith.constant 50000 : index
  %sizes = memref.get_global @sizes : !sizes
  affine.for %k = 0 to 5 {
    %bins = affine.load %sizes[%k] : !sizes
    %keys = func.call @squares(%n, %bins) : (index, index) -> !ints
    %y = func.call @iota(%bins) : (index) -> !ints
    offload.launch @last(%keys, %y) threads(%n) : !ints, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

offload.kernel @scatter(%keys: !ints, %y: !shared) {
  %zero = arith.constant 0 : i32
  offload.view %all = %y[%i] : !shared as !ints {
    %key = memref.load %keys[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    %negated = arith.subi %zero, %key : i32
    // CASE: a_store_past_the_end
    // ERROR: index 2000 is out of bounds
    memref.store %negated, %all[%at] : !ints
  }
  offload.return
}
// CASE: scattered_stores
func.func @scattered_stores() {
  // CHECK: 0
  // CHECK: -753654405
  // CHECK: -120980928
  // CHECK: -871855104
  // CHECK: -790307145
  %n = arith.constant 50000 : index
  %sizes = memref.get_global @sizes : !sizes
  affine.for %k = 0 to 5 {
    %bins = affine.load %sizes[%k] : !sizes
    %keys = func.call @squares(%n, %bins) : (index, index) -> !ints
    %y = func.call @iota(%bins) : (index) -> !ints
    offload.launch @scatter(%keys, %y) threads(%n) : !ints, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

// CASE: nothing_tears
// Each thread stores a word with equal halves, and counts a load that gives any other.
!word = !offload.region<i64, #offload.atomic>
offload.kernel @overwrite(%word: !word, %torn: !counts) {
  %c0 = arith.constant 0 : index
  %twice = arith.constant 0x100000001 : i64
  %zero = arith.constant 0 : i64
  offload.view %all = %word[%i] : !word as memref<i64>, %mine = %torn[] : !counts as !ints {
    %thread = arith.index_cast %i : index to i64
    %halves = arith.muli %thread, %twice : i64
    memref.store %halves, %all[] : memref<i64>
    %seen = memref.load %all[] : memref<i64>
    %rest = arith.remui %seen, %twice : i64
    %is_torn = arith.cmpi ne, %rest, %zero : i64
    %term = arith.extui %is_torn : i1 to i32
    %old = memref.atomic_rmw addi %term, %mine[%c0] : (i32, !ints) -> i32
  }
  offload.return
}
func.func @nothing_tears() {
  %n = arith.constant 1000000 : index
  %word = memref.alloca() : memref<i64>
  %torn = call @iota8() : () -> !ints
  offload.launch @overwrite(%word, %torn) threads(%n) : memref<i64>, !ints
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  call @show8(%torn) : (!ints) -> ()
  return
}

// CASE: float_sums_repeat
!floats = memref<?xf32>
!sums = !offload.region<?xf32, #offload.reduce<addf>>
offload.kernel @weigh(%keys: !ints, %y: !sums) {
  %third = arith.constant 0.333 : f32
  offload.view %mine = %y[%i] : !sums as !floats {
    %key = memref.load %keys[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    %thread = arith.index_cast %i : index to i32
    %real = arith.sitofp %thread : i32 to f32
    %weight = arith.mulf %real, %third : f32
    %old = memref.atomic_rmw addf %weight, %mine[%at] : (f32, !floats) -> f32
  }
  offload.return
}
func.func private @sum_bits(%keys: !ints, %n: index, %bins: index) -> i32 {
  %zero = arith.constant 0.0 : f32
  %none = arith.constant 0 : i32
  %y = memref.alloc(%bins) : !floats
  affine.for %k = 0 to %bins {
    memref.store %zero, %y[%k] : !floats
  }
  offload.launch @weigh(%keys, %y) threads(%n) : !ints, !floats
  %total = affine.for %k = 0 to %bins iter_args(%so_far = %none) -> i32 {
    %sum = memref.load %y[%k] : !floats
    %bits = arith.bitcast %sum : f32 to i32
    %next = arith.addi %so_far, %bits : i32
    affine.yield %next : i32
  }
  return %total : i32
}
func.func @float_sums_repeat() {
  %n = arith.constant 1000000 : index
  %most = arith.constant 1024 : index
  %bins = call @opaque(%most) : (index) -> index
  %keys = call @squares(%n, %bins) : (index, index) -> !ints
  %first = call @sum_bits(%keys, %n, %bins) : (!ints, index, index) -> i32
  affine.for %turn = 0 to 3 {
    %again = func.call @sum_bits(%keys, %n, %bins) : (!ints, index, index) -> i32
    %difference = arith.subi %again, %first : i32
    // CHECK: 0
    // CHECK: 0
    // CHECK: 0
    vector.print %difference : i32
  }
  return
}

// Keys for 2,000 bins, of which one is `key`.
func.func private @spoiled(%key: i32) -> (!ints, !ints, index) {
  %n = arith.constant 50000 : index
  %bins = arith.constant 2000 : index
  %keys = call @squares(%n, %bins) : (index, index) -> !ints
  affine.store %key, %keys[33333] : !ints
  %y = call @iota(%bins) : (index) -> !ints
  return %keys, %y, %n : !ints, !ints, index
}
func.func @a_key_past_the_end() {
  %key = arith.constant 2000 : i32
  %keys, %y, %n = call @spoiled(%key) : (i32) -> (!ints, !ints, index)
  offload.launch @count(%keys, %y) threads(%n) : !ints, !ints
  call @show_digest(%y) : (!ints) -> ()
  return
}
func.func @a_negative_key() {
  %key = arith.constant -1 : i32
  %keys, %y, %n = call @spoiled(%key) : (i32) -> (!ints, !ints, index)
  offload.launch @tally(%keys, %y) threads(%n) : !ints, !ints
  call @show_digest(%y) : (!ints) -> ()
  return
}
func.func @a_store_past_the_end() {
  %key = arith.constant 2000 : i32
  %keys, %y, %n = call @spoiled(%key) : (i32) -> (!ints, !ints, index)
  offload.launch @scatter(%keys, %y) threads(%n) : !ints, !ints
  call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: a_histogram_for_each_channel
!channels = !offload.region<3x101xi32, #offload.atomic>
offload.kernel @by_channel(%x: memref<67x129xi32>, %y: !channels) {
  %one = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  offload.view %all = %y[%i, %j] : !channels as memref<3x101xi32> {
    %key = memref.load %x[%i, %j] : memref<67x129xi32>
    %at = arith.index_cast %key : i32 to index
    %channel = arith.remui %j, %c3 : index
    %old = memref.atomic_rmw addi %one, %all[%channel, %at] : (i32, memref<3x101xi32>) -> i32
  }
  offload.return
}
func.func @a_histogram_for_each_channel() {
  %height = arith.constant 67 : index
  %width = arith.constant 129 : index
  %bins = arith.constant 303 : index
  %n = arith.muli %height, %width : index
  %pixels = call @noise(%n) : (index) -> !ints
  %counts = call @iota(%bins) : (index) -> !ints
  %x = memref.reinterpret_cast %pixels to offset: [0], sizes: [67, 129], strides: [129, 1]
      : !ints to memref<67x129xi32>
  %y = memref.reinterpret_cast %counts to offset: [0], sizes: [3, 101], strides: [101, 1]
      : !ints to memref<3x101xi32>
  offload.launch @by_channel(%x, %y) threads(%width, %height) : memref<67x129xi32>, memref<3x101xi32>
  // CHECK: -291286344
  call @show_digest(%counts) : (!ints) -> ()
  return
}
