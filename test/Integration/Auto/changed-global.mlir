// This turns off fusion for a whole module, so it has one to itself.
// RUN: %check %s --auto on=discrete


// A tensor is read before a callee fills its buffer again.
// CASE: callee_refills_a_global
// CHECK: -9
memref.global @batch : memref<4xf32> = dense<3.0>
func.func private @read_next() {
  %m = memref.get_global @batch : memref<4xf32>
  %hundred = arith.constant 100.0 : f32
  linalg.fill ins(%hundred : f32) outs(%m : memref<4xf32>)
  return
}
func.func @callee_refills_a_global() {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @batch : memref<4xf32>
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %a = arith.mulf %t, %t : tensor<4xf32>
  func.call @read_next() : () -> ()
  %b = arith.negf %a : tensor<4xf32>
  %r = tensor.extract %b[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}
