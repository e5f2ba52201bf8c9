// A thread owns the element that its entry names. The list is checked at the launch.
// RUN: %check %s

!listed = !offload.region<?xi32, #offload.indexed<list = 0>>
offload.kernel @mark(%list: !ints, %y: !listed) {
  offload.view %mine = %y[%place, %k] : !listed as memref<i32> {
    %both = affine.apply affine_map<(p, k) -> (100 * (k + 1) + p)>(%place, %k)
    %v = arith.index_cast %both : index to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: keeps_unlisted_elements
func.func @keeps_unlisted_elements() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c7_i32 = arith.constant 7 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  memref.store %c7_i32, %list[%c0] : !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @mark(%list, %y) : !ints, !ints
  // CHECK: ( 0, 201, 302, 3, 4, 5, 6, 107 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: empty_list
func.func @empty_list() {
  %c0 = arith.constant 0 : index
  %list = func.call @iota(%c0) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @mark(%list, %y) : !ints, !ints
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

// CASE: repeated_entry
func.func @repeated_entry() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c2_i32 = arith.constant 2 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  memref.store %c2_i32, %list[%c0] : !ints
  %y = func.call @iota8() : () -> !ints
  // ERROR: element 2 to both thread 0 and thread 2 [one-owner]
  offload.launch @mark(%list, %y) : !ints, !ints
  return
}

// CASE: negative_entry
func.func @negative_entry() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %cm1_i32 = arith.constant -1 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  memref.store %cm1_i32, %list[%c1] : !ints
  %y = func.call @iota8() : () -> !ints
  // ERROR: entry -1 at position 1, but the region has 8 elements [in-bounds]
  offload.launch @mark(%list, %y) : !ints, !ints
  return
}

// CASE: same_list_for_smaller_region
func.func @same_list_for_smaller_region() {
  %c7 = arith.constant 7 : index
  %list = func.call @iota8() : () -> !ints
  %y = func.call @iota8() : () -> !ints
  %small = func.call @iota(%c7) : (index) -> !ints
  offload.to %list : !ints
  offload.launch @mark(%list, %y) : !ints, !ints
  // ERROR: entry 7 at position 7, but the region has 7 elements [in-bounds]
  offload.launch @mark(%list, %small) : !ints, !ints
  offload.from %list : !ints
  return
}

// CASE: host_changes_resident_list
func.func @host_changes_resident_list() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c2_i32 = arith.constant 2 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %list : !ints
  offload.launch @mark(%list, %y) : !ints, !ints
  memref.store %c2_i32, %list[%c0] : !ints
  offload.update to %list : !ints
  // ERROR: element 2 to both thread 0 and thread 2 [one-owner]
  offload.launch @mark(%list, %y) : !ints, !ints
  offload.from %list : !ints
  return
}

// CASE: host_changes_list_in_loop
func.func @host_changes_list_in_loop() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c2_i32 = arith.constant 2 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  affine.for %round = 0 to 2 {
    // ERROR: element 2 to both thread 0 and thread 2 [one-owner]
    offload.launch @mark(%list, %y) : !ints, !ints
    memref.store %c2_i32, %list[%c0] : !ints
  }
  return
}

// CASE: kernel_changes_list
func.func @kernel_changes_list() {
  %c3 = arith.constant 3 : index
  %list = func.call @iota(%c3) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.to %list : !ints
  offload.launch @mark(%list, %y) : !ints, !ints
  offload.launch @bump(%list) : !ints
  // ERROR: entry 100 at position 0, but the region has 8 elements [in-bounds]
  offload.launch @mark(%list, %y) : !ints, !ints
  offload.from %list : !ints
  return
}
