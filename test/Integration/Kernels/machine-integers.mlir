// The proofs hold for what loops carry, for unsigned and wrapping counters, and behind guards.
// RUN: %check %s

// The carried index leaves the range of the loop's counter.
// CASE: carried_index
offload.kernel @every_third(%x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.for %k = %c0 to %c4 step %c1 iter_args(%at = %c0) -> index {
      // ERROR: index 9 is out of bounds for 'x', which has size 8 [in-bounds]
      %v = memref.load %x[%at] : !ints
      memref.store %v, %mine[] : memref<i32>
      %next = arith.addi %at, %c3 : index
      scf.yield %next : index
    }
  }
  offload.return
}

func.func @carried_index() {
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @every_third(%x, %y) : !ints, !ints
  call @show8(%y) : (!ints) -> ()
  return
}

// CASE: carried_index_on_the_host
func.func @carried_index_on_the_host() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %y = call @iota8() : () -> !ints
  offload.launch @bump(%y) : !ints
  // CHECK: 107
  // CHECK: 105
  scf.for %k = %c0 to %c2 step %c1 iter_args(%at = %c7) -> index {
    %v = memref.load %y[%at] : !ints
    vector.print %v : i32
    %next = arith.subi %at, %c2 : index
    scf.yield %next : index
  }
  return
}

// The host bounds the index, and must not divide where the kernel would not.
// CASE: guarded_division
offload.kernel @wrap_around(%n: index, %x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %divides = arith.cmpi ne, %n, %c0 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.if %divides {
      %rest = arith.remui %c9, %n : index
      %part = arith.divsi %c9, %n : index
      %at = arith.addi %rest, %part : index
      %v = memref.load %x[%at] : !ints
      memref.store %v, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @guarded_division() {
  %c0 = arith.constant 0 : index
  %n = call @opaque(%c0) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @wrap_around(%n, %x, %y) : index, !ints, !ints
  // CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
  call @show8(%y) : (!ints) -> ()
  return
}

// The step after the second would pass 2^63.
// CASE: counter_near_the_top
offload.kernel @sum_from(%first: index, %x: !ints, %y: !out) {
  %c4 = arith.constant 4 : index
  %top = arith.constant 0x7fffffffffffffff : index
  %ten = arith.constant 10 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %sum = scf.for %k = %first to %top step %c4 iter_args(%old = %ten) -> i32 {
      %at = arith.subi %k, %first : index
      %v = memref.load %x[%at] : !ints
      %new = arith.addi %old, %v : i32
      scf.yield %new : i32
    }
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

func.func @counter_near_the_top() {
  %known = arith.constant 0x7ffffffffffffff9 : index
  %first = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @sum_from(%first, %x, %y) : index, !ints, !ints
  // CHECK: ( 14, 14, 14, 14, 14, 14, 14, 14 )
  call @show8(%y) : (!ints) -> ()
  return
}

// The guard passes again when the counter is 126, since the sum wraps.
// CASE: unsigned_counter
offload.kernel @first_few(%x: !ints, %y: !out) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %ten = arith.constant 10 : i8
  %end = arith.constant 150 : i8
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.for unsigned %k = %zero to %end step %one : i8 {
      %ahead = arith.addi %k, %two : i8
      %early = arith.cmpi slt, %ahead, %ten : i8
      scf.if %early {
        %at = arith.index_castui %k : i8 to index
        // ERROR: index 126 is out of bounds for 'x', which has size 8 [in-bounds]
        %v = memref.load %x[%at] : !ints
        memref.store %v, %mine[] : memref<i32>
      }
    }
  }
  offload.return
}

func.func @unsigned_counter() {
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @first_few(%x, %y) : !ints, !ints
  call @show8(%y) : (!ints) -> ()
  return
}

// A promise that the sum does not wrap must not remove the check.
// CASE: false_promise
offload.kernel @promise(%x: !ints, %y: !out) {
  %top = arith.constant 0x7fffffff : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %c1 = arith.constant 1 : index
    %one = memref.load %x[%c1] : !ints
    %sum = arith.addi %top, %one overflow<nsw> : i32
    %at = arith.index_cast %sum : i32 to index
    // ERROR: index -2147483648 is out of bounds for 'x', which has size 8 [in-bounds]
    %v = memref.load %x[%at] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @false_promise() {
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @promise(%x, %y) : !ints, !ints
  call @show8(%y) : (!ints) -> ()
  return
}

// The bound is within a step of the top, but the counter stops short of it.
// CASE: narrow_counter_that_just_fits
offload.kernel @last_counter(%y: !out) {
  %zero = arith.constant 0 : i8
  %step = arith.constant 60 : i8
  %end = arith.constant 110 : i8
  offload.view %mine = %y[%i] : !out as memref<i32> {
    scf.for %k = %zero to %end step %step : i8 {
      %wide = arith.extsi %k : i8 to i32
      memref.store %wide, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @narrow_counter_that_just_fits() {
  %y = call @iota8() : () -> !ints
  offload.launch @last_counter(%y) : !ints
  // CHECK: ( 60, 60, 60, 60, 60, 60, 60, 60 )
  call @show8(%y) : (!ints) -> ()
  return
}

// The least 16-bit number is its own negation, which ptxas overlooks.
// CASE: negate_the_least_short
offload.kernel @negate(%x: memref<8xi16>, %y: !out) {
  %zero = arith.constant 0 : i16
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : memref<8xi16>
    %negated = arith.subi %zero, %v : i16
    %size = math.absi %v : i16
    %a = arith.extsi %negated : i16 to i32
    %b = arith.extsi %size : i16 to i32
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" constant @shorts : memref<8xi16> =
    dense<[-32768, -32767, -1, 0, 1, 5, 32767, -5]>

func.func @negate_the_least_short() {
  %x = memref.get_global @shorts : memref<8xi16>
  %y = call @iota8() : () -> !ints
  offload.launch @negate(%x, %y) : memref<8xi16>, !ints
  // CHECK: ( -65536, 65534, 2, 0, 0, 0, 0, 10 )
  call @show8(%y) : (!ints) -> ()
  return
}
