// tosa and async are lowered on the way. Filling the input is a launch too.
// RUN: %check %s --auto --auto-threshold=0 on=discrete
// There is no build here of MLIR's async runtime for aarch64.
// UNSUPPORTED: qemu

// CASE: tosa
// STATS: launches=2
func.func @tosa() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %m = func.call @iota8() : () -> !ints
  %x = bufferization.to_tensor %m restrict : !ints to tensor<?xi32>
  %fixed = tensor.cast %x : tensor<?xi32> to tensor<8xi32>
  %y = tosa.add %fixed, %fixed : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  %all = vector.transfer_read %y[%c0], %pad : tensor<8xi32>, vector<8xi32>
  // CHECK: ( 0, 2, 4, 6, 8, 10, 12, 14 )
  vector.print %all : vector<8xi32>
  return
}

// CASE: tasks
// STATS: launches=3
func.func @tasks() {
  %x = func.call @iota8() : () -> !ints
  %first = async.execute {
    linalg.mul ins(%x, %x : !ints, !ints) outs(%x : !ints)
    async.yield
  }
  %second = async.execute [%first] {
    linalg.add ins(%x, %x : !ints, !ints) outs(%x : !ints)
    async.yield
  }
  async.await %second : !async.token
  // CHECK: ( 0, 2, 8, 18, 32, 50, 72, 98 )
  func.call @show8(%x) : (!ints) -> ()
  return
}
