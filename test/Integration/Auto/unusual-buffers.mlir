// Buffers without a rank, without elements or in other spaces, and blocks that cannot share an op.
// RUN: %check %s --auto --auto-threshold=0 on=discrete,emulated,cuda
// RUN: %check %s --auto --sanitize on=discrete

!a = memref<8x8xi32>
!a2 = memref<64x1xi32>
!a3 = memref<8xi32>

// The callee runs in a block, so it gets no test of the host.
// CASE: mapped_loop_calls_a_product
// CHECK: ( 8, 8, 8, 8, 8, 8, 8, 8 )
// CHECK: ( 8, 8, 8, 8, 8, 8, 8, 8 )
memref.global @g : !a = dense<1>
memref.global @h : !a = dense<0>
func.func private @mm(%a: !a, %b: !a) {
  %z = arith.constant 0 : i32
  linalg.fill ins(%z : i32) outs(%b : !a)
  linalg.matmul ins(%a, %a : !a, !a) outs(%b : !a)
  return
}
func.func @f(%a: !a, %b: !a, %n: index, %z: index) {
  scf.forall (%i) in (1) {
    scf.forall (%j) in (8) {
      %v = memref.load %a[%i, %j] : !a
      memref.store %v, %b[%i, %j] : !a
    } {mapping = [#gpu.thread<x>]}
    gpu.barrier
    func.call @mm(%a, %b) : (!a, !a) -> ()
  } {mapping = [#gpu.block<x>]}
  return
}
func.func @mapped_loop_calls_a_product() {
  %g = memref.get_global @g : !a
  %h = memref.get_global @h : !a
  %n = arith.constant 8 : index
  %z = arith.constant 0 : index
  func.call @f(%g, %h, %n, %z) : (!a, !a, index, index) -> ()
  %v = affine.vector_load %h[0, 0] : !a, vector<8xi32>
  %w = affine.vector_load %h[7, 0] : !a, vector<8xi32>
  vector.print %v : vector<8xi32>
  vector.print %w : vector<8xi32>
  return
}

// One thread must run it.
// CASE: block_op_reads_what_it_writes
// CHECK: ( 1, 2, 3, 4, 5, 6, 7, 8 )
// CHECK: ( 1, 2, 3, 4, 5, 6, 7, 8 )
func.func @f2(%a: !a, %b: !a, %n: index, %z: index) {
  scf.forall (%i) in (%n) {
    scf.forall (%j) in (8) {
      %v = memref.load %a[%i, %j] : !a
      memref.store %v, %b[%i, %j] : !a
    } {mapping = [#gpu.thread<x>]}
    %lo = memref.subview %b[%i, 0] [1, 7] [1, 1] : !a to memref<7xi32, strided<[1], offset: ?>>
    %hi = memref.subview %b[%i, 1] [1, 7] [1, 1] : !a to memref<7xi32, strided<[1], offset: ?>>
    linalg.add ins(%lo, %hi : memref<7xi32, strided<[1], offset: ?>>, memref<7xi32, strided<[1], offset: ?>>)
        outs(%hi : memref<7xi32, strided<[1], offset: ?>>)
  } {mapping = [#gpu.block<x>]}
  return
}
func.func @block_op_reads_what_it_writes() {
  %g = memref.get_global @g : !a
  %h = memref.get_global @h : !a
  %n = arith.constant 8 : index
  %z = arith.constant 0 : index
  func.call @f2(%g, %h, %n, %z) : (!a, !a, index, index) -> ()
  %v = affine.vector_load %h[0, 0] : !a, vector<8xi32>
  %w = affine.vector_load %h[7, 0] : !a, vector<8xi32>
  vector.print %v : vector<8xi32>
  vector.print %w : vector<8xi32>
  return
}

// The mapping is set aside.
// CASE: block_buffer_loses_its_rank
// CHECK: ( 1, 1, 1, 1, 1, 1, 1, 1 )
// CHECK: ( 1, 1, 1, 1, 1, 1, 1, 1 )
func.func @f3(%a: !a, %b: !a, %n: index, %z: index) {
  scf.forall (%i) in (%n) {
    %t = memref.alloc() : memref<8xi32>
    %u = memref.cast %t : memref<8xi32> to memref<*xi32>
    %r = memref.cast %u : memref<*xi32> to memref<8xi32>
    scf.forall (%j) in (8) {
      %v = memref.load %a[%i, %j] : !a
      memref.store %v, %b[%i, %j] : !a
    } {mapping = [#gpu.thread<x>]}
    memref.dealloc %r : memref<8xi32>
  } {mapping = [#gpu.block<x>]}
  return
}
func.func @block_buffer_loses_its_rank() {
  %g = memref.get_global @g : !a
  %h = memref.get_global @h : !a
  %n = arith.constant 8 : index
  %z = arith.constant 0 : index
  func.call @f3(%g, %h, %n, %z) : (!a, !a, index, index) -> ()
  %v = affine.vector_load %h[0, 0] : !a, vector<8xi32>
  %w = affine.vector_load %h[7, 0] : !a, vector<8xi32>
  vector.print %v : vector<8xi32>
  vector.print %w : vector<8xi32>
  return
}

// A result is compared with each operand.
// CASE: operand_was_unranked
// CHECK: -1
memref.global @g2 : memref<4xf32> = dense<3.0>
func.func private @maybe_negate(%x: tensor<4xf32>, %log: memref<4xf32>, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %n = arith.negf %x : tensor<4xf32>
    scf.yield %n : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
func.func @f4(%u: memref<*xf32>, %c: i1) {
  %c0 = arith.constant 0 : index
  %m = memref.cast %u : memref<*xf32> to memref<4xf32>
  %t = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %y = func.call @maybe_negate(%t, %m, %c) : (tensor<4xf32>, memref<4xf32>, i1) -> tensor<4xf32>
  %r = tensor.extract %y[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}
func.func @operand_was_unranked() {
  %true = arith.constant true
  %g = memref.get_global @g2 : memref<4xf32>
  %u = memref.cast %g : memref<4xf32> to memref<*xf32>
  func.call @f4(%u, %true) : (memref<*xf32>, i1) -> ()
  return
}

// But not with this one.
// CASE: operand_in_a_memory_space
// CHECK: -1
func.func private @maybe_negate2(%x: tensor<4xf32>, %log: memref<4xf32, 1>, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %n = arith.negf %x : tensor<4xf32>
    scf.yield %n : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
func.func @f5(%u: memref<*xf32>, %c: i1) {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xf32, 1>
  %t = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %y = func.call @maybe_negate2(%t, %m, %c) : (tensor<4xf32>, memref<4xf32, 1>, i1) -> tensor<4xf32>
  %r = tensor.extract %y[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}
func.func @operand_in_a_memory_space() {
  %true = arith.constant true
  %g = memref.get_global @g2 : memref<4xf32>
  %u = memref.cast %g : memref<4xf32> to memref<*xf32>
  func.call @f5(%u, %true) : (memref<*xf32>, i1) -> ()
  return
}

// No part of the buffer starts there.
// CASE: empty_loop_past_the_end
// CHECK: 1
func.func @empty_loop_past_the_end() {
  %a = memref.alloc() : !a2
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 64 {
    affine.for %j = 1 to 1 {
      affine.store %one, %a[%i, %j] : !a2
    }
  }
  vector.print %one : i32
  return
}

// The nest stays on the host.
// CASE: store_to_a_constant_is_never_reached
// CHECK: ( 1, 0, 0, 0, 0, 0, 0, 0 )
// CHECK: ( 1, 0, 0, 0, 0, 0, 0, 0 )
memref.global constant @k : !a = dense<3>
func.func @f6(%a: !a, %b: !a, %n: index, %z: index) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 8 {
    %c = arith.cmpi ne, %z, %c0 : index
    scf.if %c {
      %k = memref.get_global @k : !a
      affine.store %one, %k[%i, 0] : !a
    } else {
      affine.store %one, %b[%i, 0] : !a
    }
  }
  return
}
func.func @store_to_a_constant_is_never_reached() {
  %g = memref.get_global @g : !a
  %h = memref.get_global @h : !a
  %n = arith.constant 8 : index
  %z = arith.constant 0 : index
  func.call @f6(%g, %h, %n, %z) : (!a, !a, index, index) -> ()
  %v = affine.vector_load %h[0, 0] : !a, vector<8xi32>
  %w = affine.vector_load %h[7, 0] : !a, vector<8xi32>
  vector.print %v : vector<8xi32>
  vector.print %w : vector<8xi32>
  return
}

// They share their workgroup memory.
// CASE: many_all_reduces
// CHECK: ( 28, 28, 28, 28, 28, 28, 28, 28 )
func.func @many_all_reduces() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %b = memref.alloc() : !a3
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%i, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = arith.index_cast %i : index to i32
    %s0 = arith.sitofp %x : i32 to f64
    %s1 = gpu.all_reduce add %s0 uniform {} : (f64) -> f64
    %s2 = gpu.all_reduce maximumf %s1 uniform {} : (f64) -> f64
    %s3 = gpu.all_reduce maximumf %s2 uniform {} : (f64) -> f64
    %s4 = gpu.all_reduce maximumf %s3 uniform {} : (f64) -> f64
    %s5 = gpu.all_reduce maximumf %s4 uniform {} : (f64) -> f64
    %s6 = gpu.all_reduce maximumf %s5 uniform {} : (f64) -> f64
    %s7 = gpu.all_reduce maximumf %s6 uniform {} : (f64) -> f64
    %y = arith.fptosi %s7 : f64 to i32
    memref.store %y, %b[%i] : !a3
    gpu.terminator
  }
  %v = affine.vector_load %b[0] : !a3, vector<8xi32>
  vector.print %v : vector<8xi32>
  return
}

// Their length is open.
// CASE: sort_of_no_rows
// CHECK: ( 5, 0, 3, 9, 0, 1, -7, 4 )
// CHECK: ( 0, 1, 2, 3, 4, 5, 6, 7 )
memref.global @k3 : !a3 = dense<[5,0,3,9,0,1,-7,4]>
memref.global @v : !a3 = dense<[0,1,2,3,4,5,6,7]>
memref.global @s : memref<3xi32> = dense<[1,4,7]>
func.func @sort_of_no_rows() {
  %k = memref.get_global @k3 : !a3
  %v = memref.get_global @v : !a3
  %s = memref.get_global @s : memref<3xi32>
  %c = arith.constant 3 : index
  %e = memref.alloc(%c) : memref<0x?xi32>
  offload.sort ins(%e : memref<0x?xi32>) outs(%e : memref<0x?xi32>)
  %p = affine.vector_load %k[0] : !a3, vector<8xi32>
  vector.print %p : vector<8xi32>
  %q = affine.vector_load %v[0] : !a3, vector<8xi32>
  vector.print %q : vector<8xi32>
  return
}
