// This turns off fusion for a whole module, so it has one to itself.
// RUN: %check %s --auto on=discrete


// A tensor is read before its buffer is filled again.
// CASE: staging_buffer_reused
// CHECK: -9
func.func @staging_buffer_reused() {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3.0 : f32
  %hundred = arith.constant 100.0 : f32
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%three : f32) outs(%m : memref<4xf32>)
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %a = arith.mulf %t, %t : tensor<4xf32>
  linalg.fill ins(%hundred : f32) outs(%m : memref<4xf32>)
  %b = arith.negf %a : tensor<4xf32>
  %r = tensor.extract %b[%c0] : tensor<4xf32>
  vector.print %r : f32
  return
}
