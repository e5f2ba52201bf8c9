// The proof follows the indices, and the launch checks what it assumes.
// RUN: %check %s

!free = !offload.region<?xi32, #offload.disjoint>

offload.kernel @flatten(%pitch: index, %y: !free) {
  offload.view %all = %y[%i, %j] : !free as !ints {
    %row = arith.muli %i, %pitch : index
    %at = arith.addi %row, %j : index
    %v = arith.index_cast %i : index to i32
    // CASE: rows_that_overlap
    // ERROR: two threads may reach one element of ... [one-owner]
    memref.store %v, %all[%at] : !ints
  }
  offload.return
}
func.func private @three_rows(%given: index) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %pitch = func.call @opaque(%given) : (index) -> index
  %y = func.call @iota8() : () -> !ints
  offload.launch @flatten(%pitch, %y) threads(%c2, %c3) : index, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
func.func @rows_that_overlap() {
  %c1 = arith.constant 1 : index
  func.call @three_rows(%c1) : (index) -> ()
  return
}

// CASE: rows_with_gaps
func.func @rows_with_gaps() {
  %c3 = arith.constant 3 : index
  // CHECK: ( 0, 0, 2, 1, 1, 5, 2, 2 )
  func.call @three_rows(%c3) : (index) -> ()
  return
}

offload.kernel @rotate(%shift: index, %period: index, %y: !free) {
  offload.view %all = %y[%i] : !free as !ints {
    %moved = arith.addi %i, %shift : index
    %at = arith.remui %moved, %period : index
    %v = arith.index_cast %i : index to i32
    // CASE: a_dividend_that_wraps
    // ERROR: a periodic index of ... wraps between -1 and 1 [one-owner]
    memref.store %v, %all[%at] : !ints
  }
  offload.return
}
func.func private @three_places(%given: index) {
  %c3 = arith.constant 3 : index
  %shift = func.call @opaque(%given) : (index) -> index
  %y = func.call @iota8() : () -> !ints
  offload.launch @rotate(%shift, %c3, %y) threads(%c3) : index, index, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
// Without a sign, -1 and 0 have the same remainder by 3.
func.func @a_dividend_that_wraps() {
  %cm1 = arith.constant -1 : index
  func.call @three_places(%cm1) : (index) -> ()
  return
}

// CASE: a_periodic_shift
func.func @a_periodic_shift() {
  %c4 = arith.constant 4 : index
  // CHECK: ( 2, 0, 1, 3, 4, 5, 6, 7 )
  func.call @three_places(%c4) : (index) -> ()
  return
}

// CASE: one_element_for_each_block
offload.kernel @mark(%y: !free) {
  %c0 = arith.constant 0 : index
  %minus = arith.constant -1 : i32
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %first = arith.cmpi eq, %t, %c0 : index
  offload.view %all = %y[] : !free as !ints {
    scf.if %first {
      memref.store %minus, %all[%b] : !ints
    }
  }
  offload.return
}
func.func @one_element_for_each_block() {
  %c3 = arith.constant 3 : index
  %y = func.call @iota8() : () -> !ints
  offload.launch @mark(%y) grid(%c3) block(%c3) : !ints
  // CHECK: ( -1, -1, -1, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
