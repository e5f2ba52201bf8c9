!out = !offload.region<?xf32, #offload.linear>
!any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!anyout = !offload.region<?x?xf32, strided<[?, ?], offset: ?>, #offload.linear>
!sum = !offload.region<f32, #offload.reduce<addf>>

offload.kernel @saxpy(%a: f32, %x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %xi = memref.load %x[%i] : memref<?xf32> // SHORT
    %yi = memref.load %mine[] : memref<f32>
    %ax = arith.mulf %a, %xi : f32
    %sum = arith.addf %ax, %yi : f32
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @once(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @saxpy(%a, %x, %y) : f32, memref<?xf32>, memref<?xf32> // OVERLAP
  return
}

offload.kernel @copy_kernel(%from: !any, %to: !anyout) {
  offload.view %mine = %to[%i, %j] : !anyout as memref<f32> {
    %v = memref.load %from[%i, %j] : !any
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

func.func @copy(%from: !any, %to: !any) {
  offload.launch @copy_kernel(%from, %to) : !any, !any
  return
}

offload.kernel @gather_kernel(%list: memref<?xindex>, %x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %at = memref.load %list[%i] : memref<?xindex>
    %v = memref.load %x[%at] : memref<?xf32> // FAULT
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

func.func @gather(%list: memref<?xindex>, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @gather_kernel(%list, %x, %y) : memref<?xindex>, memref<?xf32>, memref<?xf32>
  return
}

offload.kernel @sum_kernel(%x: memref<?xf32>, %total: !sum) {
  offload.view %mine = %total[%i] : !sum as memref<f32> {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

func.func @sum(%x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %total = memref.alloca() : memref<f32>
  memref.store %zero, %total[] : memref<f32>
  offload.launch @sum_kernel(%x, %total) threads(%n) : memref<?xf32>, memref<f32>
  %result = memref.load %total[] : memref<f32>
  return %result : f32
}

func.func @first(%x: memref<?xf32>) -> f32 {
  %v = affine.load %x[0] : memref<?xf32>
  return %v : f32
}

func.func @tail(%x: memref<?xf32>) -> memref<2xf32, strided<[2], offset: 1>> {
  %part = memref.subview %x[1] [2] [2] : memref<?xf32> to memref<2xf32, strided<[2], offset: 1>>
  return %part : memref<2xf32, strided<[2], offset: 1>>
}

func.func @same(%x: memref<?xf32>) -> memref<?xf32> {
  return %x : memref<?xf32>
}

func.func private @hidden() {
  return
}
