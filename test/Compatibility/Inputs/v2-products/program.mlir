// The step that tiles a product.

!ints = memref<2x2xi32>
!out = !offload.region<2x2xi32, #offload.linear>

memref.global "private" constant @numbers : !ints = dense<[[1, 2], [3, 4]]>

offload.kernel @square(%x: !ints, %y: !out) attributes {offload.schedule = #offload.schedule<{
    any = [#offload.product<unit = lanes, rows = 8, columns = 32, warps = 1, stages = 2, splits = 2>],
    sm_80 = [#offload.product<unit = mma, rows = 16, columns = 16, warps = 1, stages = 2>],
    sm_90a = [#offload.product<unit = wgmma, rows = 64, columns = 64, warps = 4, stages = 3>]}>} {
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i, %j] : !out as memref<i32> {
    %total = affine.for %k = 0 to 2 iter_args(%sum = %zero) -> i32 {
      %a = memref.load %x[%i, %k] : !ints
      %b = memref.load %x[%k, %j] : !ints
      %product = arith.muli %a, %b : i32
      %next = arith.addi %sum, %product : i32
      affine.yield %next : i32
    }
    memref.store %total, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main() {
  %x = memref.get_global @numbers : !ints
  %y = memref.alloca() : !ints
  offload.launch @square(%x, %y) : !ints, !ints
  %corner = affine.load %y[1, 1] : !ints
  %found = arith.index_cast %corner : i32 to index
  %wanted = arith.constant 22 : index
  %is_right = arith.cmpi eq, %found, %wanted : index
  offload.require %is_right, "found {}, not {}"(%found, %wanted)
  return
}
