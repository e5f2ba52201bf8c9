// By default a nest that does little work stays on the host. Dynamic sizes decide at run time.
// RUN: %compare %s --default-threshold on=discrete,O2,gpu

func.func private @square(%count: index) {
  %y = func.call @ints(%count) : (index) -> !ints
  linalg.mul ins(%y, %y : !ints, !ints) outs(%y : !ints)
  func.call @show(%y) : (!ints) -> ()
  return
}

// CASE: small_then_large launches=1
func.func @small_then_large() {
  %c100 = arith.constant 100 : index
  %c100000 = arith.constant 100000 : index
  call @square(%c100) : (index) -> ()
  call @square(%c100000) : (index) -> ()
  return
}

// CASE: small_and_static launches=0
func.func @small_and_static() {
  %c1_i32 = arith.constant 1 : i32
  %y = func.call @ints100() : () -> !ints
  affine.for %i = 0 to 100 {
    affine.store %c1_i32, %y[%i] : !ints
  }
  func.call @show(%y) : (!ints) -> ()
  return
}

// Few elements, but much work for each.
// CASE: inner_loops_count launches=1
func.func @inner_loops_count() {
  %c32 = arith.constant 32 : index
  %c500 = arith.constant 500 : index
  %a = func.call @matrix(%c32, %c500) : (index, index) -> !matrix
  %b = func.call @matrix(%c500, %c32) : (index, index) -> !matrix
  %c = func.call @matrix(%c32, %c32) : (index, index) -> !matrix
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  func.call @show_matrix(%c) : (!matrix) -> ()
  return
}

// CASE: small_nest_between_large_ones launches=+
func.func @small_nest_between_large_ones() {
  %c100000 = arith.constant 100000 : index
  %y = func.call @ints(%c100000) : (index) -> !ints
  affine.for %round = 0 to 3 {
    linalg.add ins(%y, %y : !ints, !ints) outs(%y : !ints)
    affine.for %i = 0 to 10 {
      %0 = affine.load %y[%i + 500] : !ints
      affine.store %0, %y[%i] : !ints
    }
  }
  func.call @show(%y) : (!ints) -> ()
  return
}
