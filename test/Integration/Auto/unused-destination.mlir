// This turns off fusion for a whole module, so it has one to itself.
// RUN: %check %s --auto on=discrete

!t = tensor<2xf32>
!m = memref<2xf32>

// A copy to a destination happens though its result is unused.
// CASE: destination_unused_result
// CHECK: 2
func.func @f(%x: !t, %out: !t) {
  %b = arith.addf %x, %x : !t
  %unused = bufferization.materialize_in_destination %b in %out : (!t, !t) -> !t
  return
}
memref.global @g : !m = dense<0.0>
func.func @destination_unused_result() {
  %x = arith.constant dense<[1.0, 2.0]> : !t
  %p = memref.get_global @g : !m
  %t = bufferization.to_tensor %p restrict writable : !m to !t
  func.call @f(%x, %t) : (!t, !t) -> ()
  %u = affine.load %p[0] : !m
  vector.print %u : f32
  return
}
