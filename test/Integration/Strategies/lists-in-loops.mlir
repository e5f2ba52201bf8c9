// A loop checks a list again only if it may have changed. A check is one launch or three.
// RUN: %check %s --emulate-gpu on=discrete,gpu
// RUN: %check %s --emulate-gpu on=discrete -O0
// RUN: %if omptarget %{ %check %s --emulate-gpu on=discrete --runtime=omptarget %}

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

// CASE: unchanged
// STATS: launches=11
func.func @unchanged() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  affine.for %round = 0 to 10 {
    offload.launch @count(%list, %y) : !ints, !ints
  }
  offload.from %list : !ints
  // CHECK: 1866417063
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: shuffled
// STATS: launches=13
func.func @shuffled() {
  %step = arith.constant 4001 : index
  %size = arith.constant 9008 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  affine.for %round = 0 to 10 {
    offload.launch @count(%list, %y) : !ints, !ints
  }
  offload.from %list : !ints
  // CHECK: 1190253080
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: another_buffer_changes
// STATS: launches=21
func.func @another_buffer_changes() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %other = func.call @iota8() : () -> !ints
  offload.to %list : !ints
  affine.for %round = 0 to 10 {
    offload.launch @count(%list, %y) : !ints, !ints
    offload.launch @bump(%other) : !ints
  }
  offload.from %list : !ints
  // CHECK: 1866417063
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: kernel_changes_it
func.func @kernel_changes_it() {
  %step = arith.constant 1 : index
  %size = arith.constant 5300 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %list : !ints
  affine.for %round = 0 to 10 {
    // ERROR: entry 5300 at position 4993, but the region has 5300 elements [in-bounds]
    offload.launch @count(%list, %y) : !ints, !ints
    offload.launch @bump(%list) : !ints
  }
  return
}

// CASE: host_changes_it
func.func @host_changes_it() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 9 : index
  %value = arith.constant 7 : i32
  affine.for %round = 0 to 10 {
    // ERROR: element 7 to both thread 0 and thread 9 [one-owner]
    offload.launch @count(%list, %y) : !ints, !ints
    memref.store %value, %list[%at] : !ints
  }
  return
}

// CASE: changes_between_inner_loops
func.func @changes_between_inner_loops() {
  %step = arith.constant 1 : index
  %size = arith.constant 5007 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %at = arith.constant 9 : index
  %value = arith.constant 7 : i32
  offload.to %list : !ints
  affine.for %round = 0 to 10 {
    affine.for %inner = 0 to 2 {
      // ERROR: element 7 to both thread 0 and thread 9 [one-owner]
      offload.launch @count(%list, %y) : !ints, !ints
    }
    memref.store %value, %list[%at] : !ints
    offload.update to %list : !ints
  }
  return
}

// CASE: loop_never_runs
func.func @loop_never_runs() {
  %step = arith.constant 0 : index
  %size = arith.constant 8 : index
  %list = func.call @make_list(%step) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  %c0 = arith.constant 0 : index
  %rounds = func.call @opaque(%c0) : (index) -> index
  affine.for %round = 0 to %rounds {
    offload.launch @count(%list, %y) : !ints, !ints
  }
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
