// A guard round a whole kernel, and a remainder that is mostly its dividend.
// RUN: %check %s

offload.kernel private @unsigned(%y: !out, %n: index) {
  %seven = arith.constant 77 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %past = arith.cmpi ugt, %i, %n : index
    scf.if %past {
    } else {
      memref.store %seven, %mine[] : memref<i32>
    }
  }
  offload.return
}
offload.kernel private @signed(%y: !out, %n: index) {
  %seven = arith.constant 77 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %inside = arith.cmpi sge, %n, %i : index
    scf.if %inside {
      memref.store %seven, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func private @both(%bound: index) {
  %n = func.call @opaque(%bound) : (index) -> index
  %a = func.call @iota8() : () -> !ints
  %b = func.call @iota8() : () -> !ints
  offload.launch @unsigned(%a, %n) : !ints, index
  offload.launch @signed(%b, %n) : !ints, index
  func.call @show8(%a) : (!ints) -> ()
  func.call @show8(%b) : (!ints) -> ()
  return
}

// CASE: bounds
func.func @bounds() {
  %c2 = arith.constant 2 : index
  %cm1 = arith.constant -1 : index
  %most = arith.constant 9223372036854775807 : index
  // CHECK: ( 77, 77, 77, 3, 4, 5, 6, 7 )
  // CHECK: ( 77, 77, 77, 3, 4, 5, 6, 7 )
  func.call @both(%c2) : (index) -> ()
  // CHECK: ( 77, 77, 77, 77, 77, 77, 77, 77 )
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  func.call @both(%cm1) : (index) -> ()
  // CHECK: ( 77, 77, 77, 77, 77, 77, 77, 77 )
  // CHECK: ( 77, 77, 77, 77, 77, 77, 77, 77 )
  func.call @both(%most) : (index) -> ()
  return
}

// (i + n - 3) rem n, with each sign.
offload.kernel private @remainders(%s: !out, %u: !out, %n: i32) {
  %c3 = arith.constant 3 : i32
  offload.view %signed = %s[%i] : !out as memref<i32>,
      %unsigned = %u[%j] : !out as memref<i32> {
    %own = arith.index_cast %i : index to i32
    %later = arith.addi %own, %n : i32
    %at = arith.subi %later, %c3 : i32
    %0 = arith.remsi %at, %n : i32
    %1 = arith.remui %at, %n : i32
    memref.store %0, %signed[] : memref<i32>
    memref.store %1, %unsigned[] : memref<i32>
  }
  offload.return
}
func.func private @with_period(%period: index) {
  %hidden = func.call @opaque(%period) : (index) -> index
  %n = arith.index_cast %hidden : index to i32
  %a = func.call @iota8() : () -> !ints
  %b = func.call @iota8() : () -> !ints
  offload.launch @remainders(%a, %b, %n) : !ints, !ints, i32
  func.call @show8(%a) : (!ints) -> ()
  func.call @show8(%b) : (!ints) -> ()
  return
}

// CASE: periods
func.func @periods() {
  %c2 = arith.constant 2 : index
  %cm4 = arith.constant -4 : index
  %most = arith.constant 2147483647 : index
  // CHECK: ( -1, 0, 1, 0, 1, 0, 1, 0 )
  // CHECK: ( 1, 0, 1, 0, 1, 0, 1, 0 )
  func.call @with_period(%c2) : (index) -> ()
  // CHECK: ( -3, -2, -1, 0, -3, -2, -1, 0 )
  // CHECK: ( -7, -6, -5, 0, 1, 2, 3, 0 )
  func.call @with_period(%cm4) : (index) -> ()
  // CHECK: ( 2147483644, 2147483645, 2147483646, 0, -1, 0, -2147483646, -2147483645 )
  // CHECK: ( 2147483644, 2147483645, 2147483646, 0, 1, 2, 3, 4 )
  func.call @with_period(%most) : (index) -> ()
  return
}
