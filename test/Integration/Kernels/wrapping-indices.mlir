// Bounds checks hold where index arithmetic wraps, narrows or goes negative.
// RUN: %check %s

// The distance to the end does not fit 32 bits; every lane is padding.
// CASE: read_far_past_the_end
offload.kernel @read_far_past_the_end_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %seven = arith.constant 7 : i32
    %lanes = vector.transfer_read %x[%n], %seven : !ints, vector<4xi32>
    %v = vector.extract %lanes[1] : i32 from vector<4xi32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @read_far_past_the_end() {
  %known = arith.constant 1099511627776 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @read_far_past_the_end_kernel(%n, %x, %y) : index, !ints, !ints
  // CHECK: ( 7, 7, 7, 7, 7, 7, 7, 7 )
  call @show8(%y) : (!ints) -> ()
  return
}

// Three strides make 2^64 + 2.
// CASE: subview_stride_wraps
offload.kernel @subview_stride_wraps_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %c1 = arith.constant 1 : index
    %one = memref.load %x[%c1] : !ints
    %factor = arith.index_cast %one : i32 to index
    %stride = arith.muli %factor, %n : index
    // ERROR: a subview of 4 elements with stride 6148914691236517206 overflows [in-bounds]
    %part = memref.subview %x[0] [4] [%stride] : !ints to memref<4xi32, strided<[?]>>
    %v = memref.load %part[%c1] : memref<4xi32, strided<[?]>>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @subview_stride_wraps() {
  %known = arith.constant 6148914691236517206 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @subview_stride_wraps_kernel(%n, %x, %y) : index, !ints, !ints
  return
}

// The product of two negative sizes is positive.
// CASE: negative_sizes_collapse
offload.kernel @negative_sizes_collapse_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %c0 = arith.constant 0 : index
    %far = arith.constant 100000000000 : index
    %seven = arith.constant 7 : i32
    %bytes = memref.alloca() : memref<16xi8>
    %square = memref.view %bytes[%c0][%n, %n] : memref<16xi8> to !grid
    // ERROR: a buffer has the size -1000000 [in-bounds]
    %flat = memref.collapse_shape %square [[0, 1]] : !grid into !ints
    %at = arith.muli %i, %far : index
    memref.store %seven, %flat[%at] : !ints
    %v = memref.load %flat[%c0] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @negative_sizes_collapse() {
  %known = arith.constant -1000000 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @negative_sizes_collapse_kernel(%n, %x, %y) : index, !ints, !ints
  return
}

// The variable stays below its bound, but not above its start.
// CASE: negative_step
offload.kernel @negative_step_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    // ERROR: a loop to 1 in steps of -100000000000 would fall or wrap [in-bounds]
    scf.for %j = %c0 to %c1 step %n {
      %v = memref.load %x[%j] : !ints
      memref.store %v, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @negative_step() {
  %known = arith.constant -100000000000 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @negative_step_kernel(%n, %x, %y) : index, !ints, !ints
  return
}

// In i8, 100 + 100 is -56.
// CASE: loop_variable_wraps
offload.kernel @loop_variable_wraps_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %from = arith.constant 0 : i8
    %to = arith.constant 127 : i8
    %step = arith.index_cast %n : index to i8
    %scratch = memref.alloca() : memref<128xi32>
    %own = memref.load %x[%i] : !ints
    // ERROR: a loop to 127 in steps of 100 would fall or wrap [in-bounds]
    scf.for %j = %from to %to step %step : i8 {
      %at = arith.index_cast %j : i8 to index
      memref.store %own, %scratch[%at] : memref<128xi32>
    }
    %v = affine.load %scratch[0] : memref<128xi32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @loop_variable_wraps() {
  %known = arith.constant 100 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @loop_variable_wraps_kernel(%n, %x, %y) : index, !ints, !ints
  return
}

// The low three bits of 0x3333333333333333 are 3.
// CASE: narrowed_constant
offload.kernel @narrowed_constant_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %all_ones = arith.constant -1 : index
    %c5 = arith.constant 5 : index
    %fifth = arith.divui %all_ones, %c5 : index
    %narrow = arith.index_cast %fifth : index to i3
    %at = arith.index_cast %narrow : i3 to index
    %v = memref.load %x[%at] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @narrowed_constant() {
  %known = arith.constant 0 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @narrowed_constant_kernel(%n, %x, %y) : index, !ints, !ints
  // CHECK: ( 3, 3, 3, 3, 3, 3, 3, 3 )
  call @show8(%y) : (!ints) -> ()
  return
}

// y[i] = x[(i + 13) mod 8]
// CASE: narrowed_unsigned
offload.kernel @narrowed_unsigned_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %sum = arith.addi %i, %n : index
    %narrow = arith.index_castui %sum : index to i3
    %at = arith.index_castui %narrow : i3 to index
    %v = memref.load %x[%at] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @narrowed_unsigned() {
  %known = arith.constant 13 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @narrowed_unsigned_kernel(%n, %x, %y) : index, !ints, !ints
  // CHECK: ( 5, 6, 7, 0, 1, 2, 3, 4 )
  call @show8(%y) : (!ints) -> ()
  return
}

// A cast to i3 and back extends the sign of bit 2.
// CASE: narrowed_signed
offload.kernel @narrowed_signed_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %sum = arith.addi %i, %n : index
    %narrow = arith.index_cast %sum : index to i3
    %wide = arith.index_cast %narrow : i3 to index
    %v = arith.index_cast %wide : index to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @narrowed_signed() {
  %known = arith.constant 8 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @narrowed_signed_kernel(%n, %x, %y) : index, !ints, !ints
  // CHECK: ( 0, 1, 2, 3, -4, -3, -2, -1 )
  call @show8(%y) : (!ints) -> ()
  return
}

// To bound this index, the host rounds a negative quotient down.
// CASE: bound_with_negative_quotient
offload.kernel @bound_with_negative_quotient_kernel(%n: index, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %c5 = arith.constant 5 : index
    %few = arith.cmpi ult, %i, %c5 : index
    scf.if %few {
      %c8 = arith.constant 8 : index
      %zero = arith.shrsi %i, %c5 : index
      %at = arith.addi %c8, %zero : index
      // ERROR: index 8 is out of bounds for 'x', which has size 8 [in-bounds]
      %v = memref.load %x[%at] : !ints
      memref.store %v, %mine[] : memref<i32>
    }
  }
  offload.return
}

func.func @bound_with_negative_quotient() {
  %known = arith.constant 0 : index
  %n = call @opaque(%known) : (index) -> index
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @bound_with_negative_quotient_kernel(%n, %x, %y) : index, !ints, !ints
  return
}
