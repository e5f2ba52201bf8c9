// Poison, and sizes and indices that could wrap round, defeat no check.
// RUN: %check %s

!out2 = !offload.region<4xi32, #offload.tile<4>>
!out3 = !offload.region<1xi64, #offload.linear>
!middle = memref<4xi32, strided<[1], offset: 4>>
!out4 = !offload.region<4xi32, #offload.linear>
!out5 = !offload.region<4xi32, #offload.atomic>
!scattered = !offload.region<?xf32, #offload.indexed<list = 0>>
!sums = !offload.region<?xf32, #offload.reduce<addf>>
!out6 = !offload.region<?x?xi32, #offload.tile<1x*>>
!row = memref<?xi32, strided<[?], offset: ?>>

// The mask of a transfer is the size less the index.
// CASE: negative_size_of_a_transfer
offload.kernel @k(%n: index, %at: index, %out: !out2) {
  %v = arith.constant dense<7> : vector<4xi32>
  offload.view %mine = %out[%i] : !out2 as memref<4xi32> {
    %none = memref.subview %mine[0] [%n] [1] : memref<4xi32> to memref<?xi32, strided<[1]>>
    // ERROR: a buffer has the size -9223372036854775808 [in-bounds]
    vector.transfer_write %v, %none[%at] : vector<4xi32>, memref<?xi32, strided<[1]>>
  }
  offload.return
}
func.func @negative_size_of_a_transfer() {
  %n = arith.constant -9223372036854775808 : index
  %at = arith.constant 99999999999 : index
  %out = memref.alloca() : memref<4xi32>
  offload.launch @k(%n, %at, %out) : index, index, memref<4xi32>
  return
}

// The room for a view is the size less the shift.
// CASE: negative_size_of_a_byte_view
offload.kernel @k2(%n: index, %at: index, %x: memref<16xi8>, %out: !out3) {
  %c8 = arith.constant 8 : index
  %big = arith.constant 1000000000000 : index
  %none = memref.subview %x[0] [%n] [1] : memref<16xi8> to memref<?xi8, strided<[1]>>
  %dense = memref.cast %none : memref<?xi8, strided<[1]>> to memref<?xi8>
  // ERROR: a buffer has the size -9223372036854775808 [in-bounds]
  %words = memref.view %dense[%c8][%big] : memref<?xi8> to memref<?xi64>
  %v = memref.load %words[%at] : memref<?xi64>
  offload.view %mine = %out[%i] : !out3 as memref<i64> {
    memref.store %v, %mine[] : memref<i64>
  }
  offload.return
}
func.func @negative_size_of_a_byte_view() {
  %n = arith.constant -9223372036854775808 : index
  %at = arith.constant 99999999999 : index
  %x = memref.alloc() : memref<16xi8>
  %out = memref.alloca() : memref<1xi64>
  offload.launch @k2(%n, %at, %x, %out) : index, index, memref<16xi8>, memref<1xi64>
  %v = affine.load %out[0] : memref<1xi64>
  vector.print %v : i64
  return
}

// A clipped transfer far past the end writes nothing.
// CASE: transfer_at_the_last_index
// CHECK: ( 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 )
offload.kernel @k3(%out: !out2) {
  %v = arith.constant dense<7> : vector<4xi32>
  %far = arith.constant 9223372036854775804 : index
  offload.view %mine = %out[%i] : !out2 as memref<4xi32> {
    vector.transfer_write %v, %mine[%far] : vector<4xi32>, memref<4xi32>
  }
  offload.return
}
memref.global "private" @all : memref<12xi32> = dense<0>
func.func @transfer_at_the_last_index() {
  %all = memref.get_global @all : memref<12xi32>
  %out = memref.subview %all[4] [4] [1] : memref<12xi32> to !middle
  offload.launch @k3(%out) : !middle
  %v = affine.vector_load %all[0] : memref<12xi32>, vector<12xi32>
  vector.print %v : vector<12xi32>
  return
}

// One that claims to be in bounds is an error.
// CASE: masked_transfer_at_the_last_index
offload.kernel @k4(%n: i32, %x: memref<4xi32>, %out: !out4) {
  offload.view %mine = %out[%i] : !out4 as memref<i32> {
    %c = arith.constant 9223372036854775806 : index
    %c4 = arith.constant 4 : index
    %m = vector.create_mask %c4 : vector<4xi1>
    // ERROR: index -9223372036854775807 is out of bounds for dimension 0 of a buffer, which has size 4 [in-bounds]
    %t = vector.transfer_read %x[%c], %n, %m {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
    %v = vector.reduction <add>, %t : vector<4xi32> into i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
memref.global "private" @x : memref<4xi32> = dense<[0, 1, 2, 3]>
memref.global "private" @out : memref<4xi32> = dense<5>
func.func @masked_transfer_at_the_last_index() {
  %n = arith.constant -1 : i32
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k4(%n, %x, %out) threads(%c4) : i32, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// Poison is zero.
// CASE: poison_float_as_index
// CHECK: ( 10, 10, 10, 10 )
offload.kernel @k5(%far: memref<4xindex>, %x: memref<4xi32>, %out: !out4) {
  offload.view %mine = %out[%i] : !out4 as memref<i32> {
    %j = memref.load %far[%i] : memref<4xindex>
    %p = ub.poison : f32
    %b = arith.bitcast %p : f32 to i32
    %wide = arith.index_cast %b : i32 to index
    %c3 = arith.constant 3 : index
    %at = arith.andi %wide, %c3 : index   // in bounds, whatever value %b has
    %v = memref.load %x[%at] : memref<4xi32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
memref.global "private" @x2 : memref<4xi32> = dense<[10, 11, 12, 13]>
memref.global "private" @far : memref<4xindex> = dense<99999999999>
func.func @poison_float_as_index() {
  %far = memref.get_global @far : memref<4xindex>
  %x = memref.get_global @x2 : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k5(%far, %x, %out) : memref<4xindex>, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// The lane -1 is the first.
// CASE: poison_lane_as_index
// CHECK: ( 10, 11, 12, 13 )
offload.kernel @k6(%f: f32, %x: memref<4xi32>, %out: !out4) {
  offload.view %mine = %out[%i] : !out4 as memref<i32> {
    %w = vector.broadcast %i : index to vector<2xindex>
    %s = vector.step : vector<2xindex>
    %u = arith.addi %w, %s : vector<2xindex>
    %at = vector.extract %u[-1] : index from vector<2xindex>
    %v = memref.load %x[%at] : memref<4xi32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @poison_lane_as_index() {
  %f = arith.constant 0x7FC00000 : f32
  %x = memref.get_global @x2 : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k6(%f, %x, %out) : f32, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// The two checks share a branch.
// CASE: poison_beside_a_fault
offload.kernel @k7(%far: memref<4xindex>, %x: memref<4xi32>, %out: !out4) {
  offload.view %mine = %out[%i] : !out4 as memref<i32> {
    %j = memref.load %far[%i] : memref<4xindex>
    %p = ub.poison : f32
    %b = arith.bitcast %p : f32 to i32
    %wide = arith.index_cast %b : i32 to index
    %u = memref.load %x[%wide] : memref<4xi32>
    // ERROR: index 99999999999 is out of bounds for 'x', which has size 4 [in-bounds]
    %w = memref.load %x[%j] : memref<4xi32>
    %v = arith.maxsi %u, %w : i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @poison_beside_a_fault() {
  %far = memref.get_global @far : memref<4xindex>
  %x = memref.get_global @x2 : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k7(%far, %x, %out) : memref<4xindex>, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// Its combiner keeps this loop from becoming an `scf.for`.
// CASE: parallel_loop_falls
offload.kernel @k8(%n: i32, %x: memref<4xi32>, %out: !out4) {
  offload.view %mine = %out[%i] : !out4 as memref<i32> {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %z = arith.constant 0 : i32
    %s = arith.index_cast %n : i32 to index
    // ERROR: a loop to 4 in steps of -1 would fall or wrap [in-bounds]
    %r = scf.parallel (%j) = (%c0) to (%c4) step (%s) init (%z) -> i32 {
      scf.reduce(%n : i32) {
      ^bb0(%a: i32, %b: i32):
        %t = memref.load %x[%i] : memref<4xi32>
        %u = arith.addi %a, %t : i32
        scf.reduce.return %u : i32
      }
    }
    memref.store %r, %mine[] : memref<i32>
  }
  offload.return
}
func.func @parallel_loop_falls() {
  %n = arith.constant -1 : i32
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k8(%n, %x, %out) threads(%c4) : i32, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// No check can report from there.
// CASE: lane_in_an_atomic_body
// CHECK: ( 7, 7, 7, 7 )
offload.kernel @k9(%n: i32, %x: memref<4xi32>, %out: !out5) {
  offload.view %mine = %out[%i] : !out5 as memref<4xi32> {
    %t = arith.constant dense<[1, 2, 3, 0, 0, 7]> : vector<6xi32>
    %r = memref.generic_atomic_rmw %mine[%i] : memref<4xi32> {
    ^bb0(%old: i32):
      %at = arith.index_cast %old : i32 to index
      %v = vector.extract %t[%at] : i32 from vector<6xi32>
      memref.atomic_yield %v : i32
    }
  }
  offload.return
}
func.func @lane_in_an_atomic_body() {
  %n = arith.constant -1 : i32
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k9(%n, %x, %out) threads(%c4) : i32, memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// The launch moves into a branch, away from its list's scan.
// CASE: list_of_a_launch_with_versions
// CHECK: 6
offload.kernel @k10(%places: memref<?xi32>, %x: memref<?xf32>, %out: !scattered, %sums: !sums) {
  %c0 = arith.constant 0 : index
  offload.view %mine = %out[%place, %k] : !scattered as memref<f32>, %s = %sums[] : !sums as memref<?xf32> {
    %value = memref.load %x[%place] : memref<?xf32>
    memref.store %value, %mine[] : memref<f32>
    %old = memref.load %s[%c0] : memref<?xf32>
    %new = arith.addf %old, %value : f32
    memref.store %new, %s[%c0] : memref<?xf32>
  }
  offload.return
}
memref.global "private" constant @places : memref<3xi32> = dense<[4, 0, 3]>
memref.global "private" constant @x3 : memref<6xf32> = dense<2.0>
memref.global "private" @out2 : memref<6xf32> = dense<0.0>
memref.global "private" @sums : memref<2xf32> = dense<0.0>
func.func @run(%sums: memref<?xf32>) {
  %places = memref.get_global @places : memref<3xi32>
  %x = memref.get_global @x3 : memref<6xf32>
  %out = memref.get_global @out2 : memref<6xf32>
  offload.launch @k10(%places, %x, %out, %sums) : memref<3xi32>, memref<6xf32>, memref<6xf32>, memref<?xf32>
  return
}
func.func @list_of_a_launch_with_versions() {
  %sums = memref.get_global @sums : memref<2xf32>
  %any = memref.cast %sums : memref<2xf32> to memref<?xf32>
  call @run(%any) : (memref<?xf32>) -> ()
  %v = affine.load %sums[0] : memref<2xf32>
  vector.print %v : f32
  return
}

// Their difference does not fit in their type.
// CASE: bounds_far_apart
// CHECK: 4000
// CHECK: 0
offload.kernel @k11(%x: memref<?x?xi32>, %p: index, %y: !out6) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i, %j] : !out6 as !row {
    %lo = arith.constant -2000000000 : i32
    %hi = arith.constant 2000000000 : i32
    %st = arith.constant 1000000 : i32
    %r = scf.for %k = %lo to %hi step %st iter_args(%s = %zero) -> i32 : i32 {
      %t = arith.addi %s, %one : i32
      scf.yield %t : i32
    }
    memref.store %r, %mine[%c0] : !row
  }
  offload.return
}
func.func @bounds_far_apart() {
  %rows = arith.constant 4 : index
  %n = arith.constant 1000 : index
  %p = arith.constant 0 : index
  %x = memref.alloc(%rows, %n) : memref<?x?xi32>
  %y = memref.alloc(%rows, %n) : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 1000 {
      %v = arith.index_cast %k : index to i32
      memref.store %v, %x[%i, %k] : memref<?x?xi32>
      memref.store %zero, %y[%i, %k] : memref<?x?xi32>
    }
  }
  offload.launch @k11(%x, %p, %y) : memref<?x?xi32>, index, memref<?x?xi32>
  %r = affine.load %y[1, 0] : memref<?x?xi32>
  vector.print %r : i32
  %s = affine.load %y[1, 999] : memref<?x?xi32>
  vector.print %s : i32
  return
}
