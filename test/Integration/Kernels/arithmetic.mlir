// Ops that no one instruction implements give the same exact values on every device.
// RUN: %check %s

// A negative power rounds toward zero, and 3^21 = 2 * 2^32 + 1870418611.
memref.global "private" @integer_power_a : memref<8xi32> = dense<[
    3, -2, 7, 2, -1, 1, 0, 3]>
memref.global "private" @integer_power_b : memref<8xi32> = dense<[
    4, 5, 0, -1, -3, -5, 3, 21]>
offload.kernel @integer_power_kernel(%as: memref<8xi32>, %bs: memref<8xi32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xi32>
    %b = memref.load %bs[%i] : memref<8xi32>
    %v = math.ipowi %a, %b : i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: integer_power
func.func @integer_power() {
  %a = memref.get_global @integer_power_a : memref<8xi32>
  %b = memref.get_global @integer_power_b : memref<8xi32>
  %y = call @iota8() : () -> !ints
  offload.launch @integer_power_kernel(%a, %b, %y) : memref<8xi32>, memref<8xi32>, !ints
  // CHECK: ( 81, -32, 1, 0, -1, 1, 0, 1870418611 )
  call @show8(%y) : (!ints) -> ()
  return
}

// Clamps to [-2, 5]. The first and last inputs are the infinities.
memref.global "private" @clamp_a : memref<8xf32> = dense<[
    0xFF800000, -3.0, -2.0, 0.0, 4.0, 5.0, 6.0, 0x7F800000]>
offload.kernel @clamp_kernel(%as: memref<8xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xf32>
    %low = arith.constant -2.0 : f32
    %high = arith.constant 5.0 : f32
    %clamped = math.clampf %a to [%low, %high] : f32
    %v = arith.fptosi %clamped : f32 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: clamp
func.func @clamp() {
  %a = memref.get_global @clamp_a : memref<8xf32>
  %y = call @iota8() : () -> !ints
  offload.launch @clamp_kernel(%a, %y) : memref<8xf32>, !ints
  // CHECK: ( -2, -2, -2, 0, 4, 5, 5, 5 )
  call @show8(%y) : (!ints) -> ()
  return
}

// Zero, the largest subnormal, the least and largest normals, infinity, NaN, -1, a subnormal.
memref.global "private" @is_normal_a : memref<8xf32> = dense<[
    0.0, 0x007FFFFF, 0x00800000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000, -1.0, 0x80000001]>
offload.kernel @is_normal_kernel(%as: memref<8xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xf32>
    %normal = math.isnormal %a : f32
    %v = arith.extui %normal : i1 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: is_normal
func.func @is_normal() {
  %a = memref.get_global @is_normal_a : memref<8xf32>
  %y = call @iota8() : () -> !ints
  offload.launch @is_normal_kernel(%a, %y) : memref<8xf32>, !ints
  // CHECK: ( 0, 0, 1, 1, 0, 0, 1, 0 )
  call @show8(%y) : (!ints) -> ()
  return
}

// Prints the bits; 1.0 is 16256. Rounding through f32 would turn a near tie into a tie.
// The inputs: a tie, just above it, the next tie, just below it, minus the second, two that are
// out of range, and 1.5.
memref.global "private" @round_to_bf16_a : memref<8xf64> = dense<[
    0x3FF0100000000000, 0x3FF0100000001000, 0x3FF0300000000000, 0x3FF02FFFFFFFF000,
    0xBFF0100000001000, 1.0e300, 1.0e-300, 1.5]>
offload.kernel @round_to_bf16_kernel(%as: memref<8xf64>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xf64>
    %rounded = arith.truncf %a : f64 to bf16
    %bits = arith.bitcast %rounded : bf16 to i16
    %v = arith.extui %bits : i16 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: round_to_bf16
func.func @round_to_bf16() {
  %a = memref.get_global @round_to_bf16_a : memref<8xf64>
  %y = call @iota8() : () -> !ints
  offload.launch @round_to_bf16_kernel(%a, %y) : memref<8xf64>, !ints
  // CHECK: ( 16256, 16257, 16258, 16257, 49025, 32640, 0, 16320 )
  call @show8(%y) : (!ints) -> ()
  return
}

// Divides a * 2^64 by b * 2^64. Adds 100 times the high word, so a quotient of -1 prints as -101.
memref.global "private" @wide_floor_division_a : memref<8xi32> = dense<[
    -5, 7, -7, 7, -7, -8, 0, 5]>
memref.global "private" @wide_floor_division_b : memref<8xi32> = dense<[
    32, 2, 2, -2, -2, 2, -3, 32]>
offload.kernel @wide_floor_division_kernel(%as: memref<8xi32>, %bs: memref<8xi32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xi32>
    %b = memref.load %bs[%i] : memref<8xi32>
    %c64 = arith.constant 64 : i128
    %wide_a = arith.extsi %a : i32 to i128
    %wide_b = arith.extsi %b : i32 to i128
    %n = arith.shli %wide_a, %c64 : i128
    %d = arith.shli %wide_b, %c64 : i128
    %q = arith.floordivsi %n, %d : i128
    %high = arith.shrsi %q, %c64 : i128
    %c100 = arith.constant 100 : i128
    %hundreds = arith.muli %high, %c100 : i128
    %both = arith.addi %hundreds, %q : i128
    %v = arith.trunci %both : i128 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: wide_floor_division
func.func @wide_floor_division() {
  %a = memref.get_global @wide_floor_division_a : memref<8xi32>
  %b = memref.get_global @wide_floor_division_b : memref<8xi32>
  %y = call @iota8() : () -> !ints
  offload.launch @wide_floor_division_kernel(%a, %b, %y) : memref<8xi32>, memref<8xi32>, !ints
  // CHECK: ( -101, 3, -104, -104, 3, -104, 0, 0 )
  call @show8(%y) : (!ints) -> ()
  return
}

// The same, rounding up.
memref.global "private" @wide_ceiling_division_a : memref<8xi32> = dense<[
    -5, 7, -7, 7, -7, -8, 0, 5]>
memref.global "private" @wide_ceiling_division_b : memref<8xi32> = dense<[
    32, 2, 2, -2, -2, 2, -3, 32]>
offload.kernel @wide_ceiling_division_kernel(%as: memref<8xi32>, %bs: memref<8xi32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = memref.load %as[%i] : memref<8xi32>
    %b = memref.load %bs[%i] : memref<8xi32>
    %c64 = arith.constant 64 : i128
    %wide_a = arith.extsi %a : i32 to i128
    %wide_b = arith.extsi %b : i32 to i128
    %n = arith.shli %wide_a, %c64 : i128
    %d = arith.shli %wide_b, %c64 : i128
    %q = arith.ceildivsi %n, %d : i128
    %high = arith.shrsi %q, %c64 : i128
    %c100 = arith.constant 100 : i128
    %hundreds = arith.muli %high, %c100 : i128
    %both = arith.addi %hundreds, %q : i128
    %v = arith.trunci %both : i128 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: wide_ceiling_division
func.func @wide_ceiling_division() {
  %a = memref.get_global @wide_ceiling_division_a : memref<8xi32>
  %b = memref.get_global @wide_ceiling_division_b : memref<8xi32>
  %y = call @iota8() : () -> !ints
  offload.launch @wide_ceiling_division_kernel(%a, %b, %y) : memref<8xi32>, memref<8xi32>, !ints
  // CHECK: ( 0, 4, -103, -103, 4, -104, 0, 1 )
  call @show8(%y) : (!ints) -> ()
  return
}

// -3 * 2 * 3 * ... * 9
offload.kernel @atomic_integer_product_kernel(%x: !ints, %y: !offload.region<i32, #offload.atomic>) {
  %i = gpu.global_id x
  %own = memref.load %x[%i] : !ints
  %c2 = arith.constant 2 : i32
  %v = arith.addi %own, %c2 : i32
  offload.view %all = %y[] : !offload.region<i32, #offload.atomic> as memref<i32> {
    %old = memref.atomic_rmw muli %v, %all[] : (i32, memref<i32>) -> i32
  }
  offload.return
}

// CASE: atomic_integer_product
func.func @atomic_integer_product() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant -3 : i32
  %x = call @iota8() : () -> !ints
  %y = memref.alloca() : memref<i32>
  memref.store %start, %y[] : memref<i32>
  offload.launch @atomic_integer_product_kernel(%x, %y) grid(%c2) block(%c4) : !ints, memref<i32>
  %result = memref.load %y[] : memref<i32>
  // CHECK: -1088640
  vector.print %result : i32
  return
}

// 0.5 * 2 * 3 * ... * 9, which is exact in any order.
offload.kernel @atomic_float_product_kernel(%x: !ints, %y: !offload.region<f32, #offload.atomic>) {
  %i = gpu.global_id x
  %own = memref.load %x[%i] : !ints
  %c2 = arith.constant 2 : i32
  %whole = arith.addi %own, %c2 : i32
  %v = arith.sitofp %whole : i32 to f32
  offload.view %all = %y[] : !offload.region<f32, #offload.atomic> as memref<f32> {
    %old = memref.atomic_rmw mulf %v, %all[] : (f32, memref<f32>) -> f32
  }
  offload.return
}

// CASE: atomic_float_product
func.func @atomic_float_product() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant 0.5 : f32
  %x = call @iota8() : () -> !ints
  %y = memref.alloca() : memref<f32>
  memref.store %start, %y[] : memref<f32>
  offload.launch @atomic_float_product_kernel(%x, %y) grid(%c2) block(%c4) : !ints, memref<f32>
  %result = memref.load %y[] : memref<f32>
  // CHECK: 181440
  vector.print %result : f32
  return
}

// 0.5 + 2^2 + 3^2 + ... + 9^2
offload.kernel @generic_float_atomic_kernel(%x: !ints, %y: !offload.region<f32, #offload.atomic>) {
  %i = gpu.global_id x
  %own = memref.load %x[%i] : !ints
  %c2 = arith.constant 2 : i32
  %whole = arith.addi %own, %c2 : i32
  %v = arith.sitofp %whole : i32 to f32
  offload.view %all = %y[] : !offload.region<f32, #offload.atomic> as memref<f32> {
    %old = memref.generic_atomic_rmw %all[] : memref<f32> {
    ^bb0(%current: f32):
      %square = arith.mulf %v, %v : f32
      %next = arith.addf %current, %square : f32
      memref.atomic_yield %next : f32
    }
  }
  offload.return
}

// CASE: generic_float_atomic
func.func @generic_float_atomic() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant 0.5 : f32
  %x = call @iota8() : () -> !ints
  %y = memref.alloca() : memref<f32>
  memref.store %start, %y[] : memref<f32>
  offload.launch @generic_float_atomic_kernel(%x, %y) grid(%c2) block(%c4) : !ints, memref<f32>
  %result = memref.load %y[] : memref<f32>
  // CHECK: 284.5
  vector.print %result : f32
  return
}
