// Programs that the importer must not mistake for the usual. The values are stock MLIR's.
// RUN: %check %s --auto --auto-threshold=0 on=discrete,emulated,cuda

#id = affine_map<(i) -> (i)>
#s = affine_map<() -> ()>
!t = tensor<2x2xf32>
!m = memref<2x2xf32>
!t2 = tensor<2xf32>
!m2 = memref<2xf32>
!d = tensor<?x?xf32>
!a = memref<2x2xi8, 1>
!c = memref<2x2xi32>

// A producer that loads stays before the store.
// CASE: producer_reads_memory
// CHECK: 2
func.func @producer_reads_memory() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %hundred = arith.constant 100.0 : f32
  %scale = memref.alloc() : memref<f32>
  memref.store %one, %scale[] : memref<f32>
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %a = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : tensor<4xf32>)
      outs(%e : tensor<4xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = memref.load %scale[] : memref<f32>
    %r = arith.mulf %v, %s : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  memref.store %hundred, %scale[] : memref<f32>
  %b = arith.addf %a, %x : tensor<4xf32>
  %r = tensor.extract %b[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}

// A reduction's region uses a value of the loop's body.
// CASE: combiner_uses_the_body
// CHECK: 914
func.func @sum(%n: index, %bits: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%zero) -> i64 {
    %modulus = arith.constant 1009 : i64
    %v = arith.index_cast %i : index to i64
    %term = arith.remui %v, %modulus : i64
    scf.reduce(%term : i64) {
    ^bb0(%a: i64, %b: i64):
      %s = arith.addi %a, %b : i64
      %m = arith.remui %s, %modulus : i64
      scf.reduce.return %m : i64
    }
  }
  return %r : i64
}
func.func @combiner_uses_the_body() {
  %n = arith.constant 100 : index
  %b = arith.constant 10 : i64
  %r = func.call @sum(%n, %b) : (index, i64) -> i64
  vector.print %r : i64
  return
}

// No atomic op takes an `index`.
// CASE: histogram_of_indices
// CHECK: 4
memref.global @k : memref<8xindex> = dense<[0,1,1,2,1,0,3,1]>
memref.global @h : memref<4xindex> = dense<0>
func.func @histogram_of_indices() {
  %k = memref.get_global @k : memref<8xindex>
  %h = memref.get_global @h : memref<4xindex>
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %j = affine.load %k[%i] : memref<8xindex>
    %v = memref.load %h[%j] : memref<4xindex>
    %w = arith.addi %v, %c1 : index
    memref.store %w, %h[%j] : memref<4xindex>
  }
  %r = affine.load %h[1] : memref<4xindex>
  vector.print %r : index
  return
}

// The loop is not one of the op.
// CASE: loop_in_an_op_of_rank_0
// CHECK: 4950
memref.global @g : memref<i64> = dense<100>
func.func @loop_in_an_op_of_rank_0() {
  %g = memref.get_global @g : memref<i64>
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  linalg.generic {indexing_maps = [#s], iterator_types = []} outs(%g : memref<i64>) {
  ^bb0(%n: i64):
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> i64 : i64 {
      %t = arith.addi %s, %i : i64
      scf.yield %t : i64
    }
    linalg.yield %r : i64
  }
  %r = memref.load %g[] : memref<i64>
  vector.print %r : i64
  return
}

// What has gone to a destination stays there.
// CASE: destination_is_used_again
// CHECK: 2
// CHECK: 9
func.func @f(%x: !t, %first: !m, %second: !m) {
  %e = tensor.empty() : !t
  %b = linalg.add ins(%x, %x : !t, !t) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %b in restrict writable %first : (!t, !m) -> ()
  %c = linalg.matmul ins(%x, %x : !t, !t) outs(%b : !t) -> !t
  bufferization.materialize_in_destination %c in restrict writable %second : (!t, !m) -> ()
  return
}
func.func @destination_is_used_again() {
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %p = memref.alloc() : !m
  %q = memref.alloc() : !m
  func.call @f(%x, %p, %q) : (!t, !m, !m) -> ()
  %u = affine.load %p[0, 0] : !m
  %v = affine.load %q[0, 0] : !m
  vector.print %u : f32
  vector.print %v : f32
  return
}

// The same, for an insertion.
// CASE: destination_then_insert
// CHECK: 2
func.func @f2(%x: !t2, %out: !m2) -> !t2 {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9.0 : f32
  %e = tensor.empty() : !t2
  %b = linalg.add ins(%x, %x : !t2, !t2) outs(%e : !t2) -> !t2
  bufferization.materialize_in_destination %b in restrict writable %out : (!t2, !m2) -> ()
  %c = tensor.insert %nine into %b[%c0] : !t2
  return %c : !t2
}
func.func @destination_then_insert() {
  %x = arith.constant dense<[1.0, 2.0]> : !t2
  %p = memref.alloc() : !m2
  %r = func.call @f2(%x, %p) : (!t2, !m2) -> !t2
  %u = affine.load %p[0] : !m2
  vector.print %u : f32
  return
}

// The result's type gives its sizes.
// CASE: static_result_of_dynamic_factors
// CHECK: 7
func.func @f3(%x: !d) -> !t {
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%z : f32) outs(%e : !t) -> !t
  %c = linalg.matmul ins(%x, %x : !d, !d) outs(%f : !t) -> !t
  return %c : !t
}
func.func @static_result_of_dynamic_factors() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %d = tensor.cast %x : !t to !d
  %y = func.call @f3(%d) : (!d) -> !t
  %r = tensor.extract %y[%c0, %c0] : !t
  vector.print %r : f32
  return
}

// The result is the caller's own buffer.
// CASE: unranked_argument_comes_back
// CHECK: 1
memref.global @g2 : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>
func.func private @ranked(%x: memref<*xf32>) -> memref<4xf32> {
  %r = memref.cast %x : memref<*xf32> to memref<4xf32>
  return %r : memref<4xf32>
}
func.func @unranked_argument_comes_back() {
  %c0 = arith.constant 0 : index
  %x = memref.get_global @g2 : memref<4xf32>
  %u = memref.cast %x : memref<4xf32> to memref<*xf32>
  %y = func.call @ranked(%u) : (memref<*xf32>) -> memref<4xf32>
  %t = bufferization.to_tensor %y restrict : memref<4xf32> to tensor<4xf32>
  %r = tensor.extract %t[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}

// Such buffers cannot be compared.
// CASE: product_in_a_memory_space
// CHECK: 2
func.func @f4(%a: !a, %c: !c) {
  %z = arith.constant 0 : i32
  linalg.fill ins(%z : i32) outs(%c : !c)
  linalg.matmul ins(%a, %a : !a, !a) outs(%c : !c)
  return
}
func.func @product_in_a_memory_space() {
  %a = memref.alloc() : !a
  %c = memref.alloc() : !c
  %o = arith.constant 1 : i8
  linalg.fill ins(%o : i8) outs(%a : !a)
  func.call @f4(%a, %c) : (!a, !c) -> ()
  %u = affine.load %c[0, 0] : !c
  vector.print %u : i32
  return
}
