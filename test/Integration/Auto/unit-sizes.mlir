// Sizes of 1, and sizes that only some types show. The values are stock MLIR's.
// RUN: %check %s --auto --auto-threshold=0 on=discrete,emulated,cuda

!a = memref<?x?x?x?xi32>
!x = memref<1x?x?x?xi32>
!y = memref<1x?x1x?xi32>
!d = tensor<?x1x2xf32>
!s = tensor<2x1x2xf32>

// The region keeps the first size of 1, and drops the second.
// CASE: batch_of_one_and_a_fixed_index
// CHECK: 1
// CHECK: 2
// CHECK: 3
// CHECK: 4
func.func @set(%a: !a) {
  affine.for %b = 0 to 1 {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 8 {
        %k = affine.apply affine_map<(i) -> (i + 1)>(%i)
        %v = arith.index_cast %k : index to i32
        affine.store %v, %a[%b, %i, 2, %j] : !a
      }
    }
  }
  return
}
memref.global @g : memref<4x4x4x8xi32> = dense<0>
func.func @batch_of_one_and_a_fixed_index() {
  %g = memref.get_global @g : memref<4x4x4x8xi32>
  %a = memref.cast %g : memref<4x4x4x8xi32> to !a
  func.call @set(%a) : (!a) -> ()
  affine.for %i = 0 to 4 {
    %v = affine.load %g[0, %i, 2, 0] : memref<4x4x4x8xi32>
    vector.print %v : i32
  }
  return
}

// The same, for a sum.
// CASE: batch_of_one_and_a_kept_dimension
// CHECK: 4
func.func @sum(%x: !x, %y: !y) {
  linalg.generic {indexing_maps = [affine_map<(b, i, k, j) -> (b, i, k, j)>,
      affine_map<(b, i, k, j) -> (b, i, 0, j)>],
    iterator_types = ["parallel", "parallel", "reduction", "parallel"]} ins(%x : !x) outs(%y : !y) {
  ^bb0(%a: i32, %o: i32):
    %s = arith.addi %a, %o : i32
    linalg.yield %s : i32
  }
  return
}
memref.global @g2 : memref<1x4x4x8xi32> = dense<1>
memref.global @h : memref<1x4x1x8xi32> = dense<0>
func.func @batch_of_one_and_a_kept_dimension() {
  %g = memref.get_global @g2 : memref<1x4x4x8xi32>
  %h = memref.get_global @h : memref<1x4x1x8xi32>
  %x = memref.cast %g : memref<1x4x4x8xi32> to !x
  %y = memref.cast %h : memref<1x4x1x8xi32> to !y
  func.call @sum(%x, %y) : (!x, !y) -> ()
  %v = affine.load %h[0, 3, 0, 7] : memref<1x4x1x8xi32>
  vector.print %v : i32
  return
}

// The epilogue's type shows more than the product's.
// CASE: dynamic_product_static_copy
// CHECK: -14
func.func @f(%x: !d, %w: tensor<2x2xf32>, %c: !d) -> !s {
  %p = linalg.generic {indexing_maps = [affine_map<(i, u, j, k) -> (i, u, k)>,
      affine_map<(i, u, j, k) -> (k, j)>, affine_map<(i, u, j, k) -> (i, u, j)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%x, %w : !d, tensor<2x2xf32>)
        outs(%c : !d) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %m = arith.mulf %a, %b : f32
    %s = arith.addf %m, %o : f32
    linalg.yield %s : f32
  } -> !d
  %e = tensor.empty() : !s
  %r = linalg.negf ins(%p : !d) outs(%e : !s) -> !s
  return %r : !s
}
func.func @dynamic_product_static_copy() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<2.0> : !s
  %w = arith.constant dense<3.0> : tensor<2x2xf32>
  %d = tensor.cast %x : !s to !d
  %y = func.call @f(%d, %w, %d) : (!d, tensor<2x2xf32>, !d) -> !s
  %r = tensor.extract %y[%c0, %c0, %c0] : !s
  vector.print %r : f32
  return
}
