// sparse_tensor is lowered on the way.
// RUN: %check %s --auto --auto-threshold=0 on=discrete

#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f64
  %dense = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 0.0, 0.0], [0.0, 3.0, 0.0]]>
      : tensor<3x3xf64>
  %a = sparse_tensor.convert %dense : tensor<3x3xf64> to tensor<3x3xf64, #rows>
  %x = arith.constant dense<[1.0, 10.0, 100.0]> : tensor<3xf64>
  %start = arith.constant dense<0.5> : tensor<3xf64>
  %y = linalg.matvec ins(%a, %x : tensor<3x3xf64, #rows>, tensor<3xf64>)
      outs(%start : tensor<3xf64>) -> tensor<3xf64>
  %all = vector.transfer_read %y[%c0], %pad : tensor<3xf64>, vector<3xf64>
  // CHECK: ( 201.5, 0.5, 30.5 )
  vector.print %all : vector<3xf64>
  return
}
