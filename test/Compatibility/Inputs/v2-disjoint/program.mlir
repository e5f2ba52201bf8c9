// A `disjoint` region, structs, a negative stride, and the host's `gpu.printf`.

!pair = !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>
!pairs = memref<?x!pair>
!backwards = memref<4x!pair, strided<[-1], offset: 3>>
!out = !offload.region<?xf64, #offload.disjoint>

offload.kernel @number(%first: !pair, %pairs: !offload.region<?x!pair, #offload.linear>) {
  offload.view %mine = %pairs[%i] : !offload.region<?x!pair, #offload.linear> as memref<!pair> {
    %k = arith.index_cast %i : index to i16
    %pair = llvm.insertvalue %k, %first[2, 1] : !pair
    memref.store %pair, %mine[] : memref<!pair>
  }
  offload.return
}

offload.kernel @spread(%pairs: !backwards, %step: index, %out: !out) {
  offload.view %all = %out[%i] : !out as memref<?xf64> {
    %pair = memref.load %pairs[%i] : !backwards
    %base = llvm.extractvalue %pair[1] : !pair
    %k = llvm.extractvalue %pair[2, 1] : !pair
    %more = arith.sitofp %k : i16 to f64
    %sum = arith.addf %base, %more : f64
    %at = arith.muli %i, %step : index
    memref.store %sum, %all[%at] : memref<?xf64>
  }
  offload.return
}

func.func @show(%first: !pair, %step: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %pairs = memref.alloca() : memref<4x!pair>
  %out = memref.alloca() : memref<7xf64>
  %backwards = memref.subview %pairs[3] [4] [-1] : memref<4x!pair> to !backwards
  offload.launch @number(%first, %pairs) : !pair, memref<4x!pair>
  offload.launch @spread(%backwards, %step, %out) threads(%c4) : !backwards, index, memref<7xf64>
  %a = memref.load %out[%c0] : memref<7xf64>
  %b = memref.load %out[%c4] : memref<7xf64>
  gpu.printf "%.1f %.1f\n", %a, %b : f64, f64
  return
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %step = arith.constant 2 : index
  %half = arith.constant 0.5 : f64
  %blank = llvm.mlir.zero : !pair
  %first = llvm.insertvalue %half, %blank[1] : !pair
  call @show(%first, %step) : (!pair, index) -> ()
  return %zero : i32
}
