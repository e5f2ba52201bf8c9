// Kernels check a long list on a GPU. The host fetches only one that they refuse.
// RUN: %check %s --emulate-gpu

!listed = !offload.region<?xi32, #offload.indexed<list = 0>>
offload.kernel @count(%list: !ints, %y: !listed) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y : !listed as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

// 5,000 entries: 7 + (step * i mod 9001). 9001 is prime, so they are distinct.
func.func private @make_list(%step: index) -> !ints {
  %n = arith.constant 5000 : index
  %prime = arith.constant 9001 : index
  %c7 = arith.constant 7 : index
  %list = func.call @iota(%n) : (index) -> !ints
  affine.for %i = 0 to 5000 {
    %far = arith.muli %i, %step : index
    %near = arith.remui %far, %prime : index
    %entry = arith.addi %near, %c7 : index
    %value = arith.index_cast %entry : index to i32
    memref.store %value, %list[%i] : !ints
  }
  return %list : !ints
}

// CASE: rising
// STATS: launches=3 to_device_bytes=40052 from_device_bytes=20052
func.func @rising() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  offload.launch @count(%list, %y) : !ints, !ints
  offload.launch @count(%list, %y) : !ints, !ints
  offload.from %list : !ints
  // CHECK: 1491533735
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: shuffled
// STATS: launches=5 to_device_bytes=56060 from_device_bytes=36060
func.func @shuffled() {
  %step = arith.constant 4001 : index
  %size = arith.constant 9008 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  offload.launch @count(%list, %y) : !ints, !ints
  offload.launch @count(%list, %y) : !ints, !ints
  offload.from %list : !ints
  // CHECK: 1171355672
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: past_the_end
func.func @past_the_end() {
  %step = arith.constant 1 : index
  %size = arith.constant 5006 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  // ERROR: entry 5006 at position 4999, but the region has 5006 elements [in-bounds]
  offload.launch @count(%list, %y) : !ints, !ints
  return
}

// CASE: negative
func.func @negative() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 0 : index
  %value = arith.constant -1 : i32
  memref.store %value, %list[%at] : !ints
  offload.to %list : !ints
  // ERROR: entry -1 at position 0, but the region has 5007 elements [in-bounds]
  offload.launch @count(%list, %y) : !ints, !ints
  return
}

// CASE: equal_neighbours
func.func @equal_neighbours() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 4999 : index
  %value = arith.constant 5005 : i32
  memref.store %value, %list[%at] : !ints
  offload.to %list : !ints
  // ERROR: element 5005 to both thread 4998 and thread 4999 [one-owner]
  offload.launch @count(%list, %y) : !ints, !ints
  return
}

// CASE: first_of_two_repeats
func.func @first_of_two_repeats() {
  %step = arith.constant 4001 : index
  %size = arith.constant 9008 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 3000 : index
  %value = arith.constant 8009 : i32
  memref.store %value, %list[%at] : !ints
  %at2 = arith.constant 4000 : index
  %value2 = arith.constant 7 : i32
  memref.store %value2, %list[%at2] : !ints
  offload.to %list : !ints
  // ERROR: element 8009 to both thread 2 and thread 3000 [one-owner]
  offload.launch @count(%list, %y) : !ints, !ints
  return
}

// CASE: smaller_region_later
func.func @smaller_region_later() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %small = func.call @iota8() : () -> !ints
  offload.to %list : !ints
  offload.launch @count(%list, %y) : !ints, !ints
  // ERROR: entry 8 at position 1, but the region has 8 elements [in-bounds]
  offload.launch @count(%list, %small) : !ints, !ints
  return
}

// CASE: repeat_beyond_the_launch
func.func @repeat_beyond_the_launch() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 4999 : index
  %value = arith.constant 7 : i32
  memref.store %value, %list[%at] : !ints
  %threads = arith.constant 4999 : index
  offload.to %list : !ints
  offload.launch @count(%list, %y) threads(%threads) partial : !ints, !ints
  // ERROR: element 7 to both thread 0 and thread 4999 [one-owner]
  offload.launch @count(%list, %y) : !ints, !ints
  return
}

// CASE: named_device
func.func @named_device() {
  %step = arith.constant 4001 : index
  %size = arith.constant 9008 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %c0 = arith.constant 0 : index
  offload.launch @count(%list, %y) device(%c0) : !ints, !ints
  // CHECK: -441619240
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

!strided = memref<?xi64, strided<[2]>>
offload.kernel @count_strided(%list: !strided, %y: !listed) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y : !listed as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: wide_entries_with_gaps
func.func @wide_entries_with_gaps() {
  %n = arith.constant 5000 : index
  %size = arith.constant 10000 : index
  %last = arith.constant 9998 : index
  %huge = arith.constant 4294977294 : i64
  %all = memref.alloc(%size) : memref<?xi64>
  affine.for %i = 0 to 10000 {
    %value = arith.index_cast %i : index to i64
    memref.store %value, %all[%i] : memref<?xi64>
  }
  memref.store %huge, %all[%last] : memref<?xi64>
  %list = memref.subview %all[0] [%n] [2] : memref<?xi64> to !strided
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %all : memref<?xi64>
  // ERROR: entry 4294977294 at position 4999, but the region has 10000 elements [in-bounds]
  offload.launch @count_strided(%list, %y) : !strided, !ints
  return
}
