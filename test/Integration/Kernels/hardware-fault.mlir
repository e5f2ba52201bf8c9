// Without bounds checks, a wild store is still reported, at its launch.
// RUN: %check %s on=stream --no-bounds-checks

// CASE: wild_store
!raw = !offload.region<?xi32, #offload.unsafe>
offload.kernel @far(%at: index, %y: !raw) {
  %c0_i32 = arith.constant 0 : i32
  offload.view %all = %y[] : !raw as !ints {
    memref.store %c0_i32, %all[%at] : !ints
  }
  offload.return
}
func.func @wild_store() {
  %c1 = arith.constant 1 : index
  %c1125899906842624 = arith.constant 1125899906842624 : index
  %y = func.call @iota8() : () -> !ints
  %at = func.call @opaque(%c1125899906842624) : (index) -> index
  // ERROR: illegal
  offload.launch @far(%at, %y) threads(%c1) : index, !ints
  func.call @show8(%y) : (!ints) -> ()
  return
}
