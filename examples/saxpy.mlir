// y = a * x + y. The launch takes its size from y, and moves the data itself.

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

func.func @once(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @saxpy(%a, %x, %y) : f32, memref<?xf32>, memref<?xf32>
  return
}

memref.global "private" constant @x : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>
memref.global "private" @y : memref<4xf32> = dense<10.0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %a = arith.constant 2.0 : f32
  %x = memref.get_global @x : memref<4xf32>
  %y = memref.get_global @y : memref<4xf32>
  offload.launch @saxpy(%a, %x, %y) : f32, memref<4xf32>, memref<4xf32>
  %result = vector.load %y[%c0] : memref<4xf32>, vector<4xf32>
  // CHECK: ( 12, 14, 16, 18 )
  vector.print %result : vector<4xf32>
  return
}
