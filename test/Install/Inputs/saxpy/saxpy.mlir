!out = !offload.region<?xf32, #offload.linear>

offload.kernel @saxpy(%a: f32, %x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %xi = memref.load %x[%i] : memref<?xf32>
    %yi = memref.load %mine[] : memref<f32>
    %ax = arith.mulf %a, %xi : f32
    %sum = arith.addf %ax, %yi : f32
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @axpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @saxpy(%a, %x, %y) : f32, memref<?xf32>, memref<?xf32>
  return
}
