// The step that splits a launch's interior from its edges.

!ints = memref<6xi32>
!out = !offload.region<6xi32, #offload.linear>

memref.global "private" constant @numbers : !ints = dense<[1, 2, 3, 4, 5, 6]>

offload.kernel @rotate(%x: !ints, %y: !out) attributes {offload.schedule = #offload.schedule<{
    gpu = [#offload.interior<>], cpu = [#offload.interior<run = 4>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %before = offload.neighbor %x[%i] offset [-1] wrap : !ints
    memref.store %before, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main() {
  %x = memref.get_global @numbers : !ints
  %y = memref.alloca() : !ints
  offload.launch @rotate(%x, %y) : !ints, !ints
  %ten = arith.constant 10 : index
  %none = arith.constant 0 : index
  %digits = affine.for %i = 0 to 6 iter_args(%so_far = %none) -> index {
    %element = affine.load %y[%i] : !ints
    %digit = arith.index_cast %element : i32 to index
    %shifted = arith.muli %so_far, %ten : index
    %next = arith.addi %shifted, %digit : index
    affine.yield %next : index
  }
  %wanted = arith.constant 612345 : index
  %is_right = arith.cmpi eq, %digits, %wanted : index
  offload.require %is_right, "found {}, not {}"(%digits, %wanted)
  return
}
