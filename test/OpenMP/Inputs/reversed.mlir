!all = memref<3xi32>
!backwards = memref<3xi32, strided<[-1], offset: 2>>
!out = !offload.region<3xi32, strided<[-1], offset: 2>, #offload.linear>

offload.kernel @number(%y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %y = memref.alloca() : !all
  %backwards = memref.subview %y[2] [3] [-1] : !all to !backwards
  offload.launch @number(%backwards) : !backwards
  %all = vector.load %y[%c0] : !all, vector<3xi32>
  // CHECK: ( 2, 1, 0 )
  vector.print %all : vector<3xi32>
  return
}
