// This turns off fusion for a whole module, so it has one to itself.
// RUN: %check %s --auto on=discrete

!t = tensor<2x2xf32, "row_major">

// Tensors keep their encoding.
// CASE: encoded
// CHECK: 2
func.func @f(%x: !t) -> !t {
  %e = tensor.empty() : !t
  %a = linalg.add ins(%x, %x : !t, !t) outs(%e : !t) -> !t
  %b = linalg.mul ins(%a, %x : !t, !t) outs(%a : !t) -> !t
  return %b : !t
}
func.func @encoded() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %y = func.call @f(%x) : (!t) -> !t
  %r = tensor.extract %y[%c0, %c0] : !t
  vector.print %r : f32
  return
}
