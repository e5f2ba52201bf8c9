// A 3 x 3 box blur. A stencil is a `linear` output and `offload.neighbor` loads.

!image = memref<?x?xf32>
!blurred = !offload.region<?x?xf32, #offload.linear>

offload.kernel @blur(%in: !image, %out: !blurred) {
  %f0 = arith.constant 0.0 : f32
  %f9 = arith.constant 9.0 : f32
  offload.view %pixel = %out[%row, %column] : !blurred as memref<f32> {
    %sum = affine.for %dy = -1 to 2 iter_args(%rows = %f0) -> f32 {
      %more = affine.for %dx = -1 to 2 iter_args(%so_far = %rows) -> f32 {
        %value = offload.neighbor %in[%row, %column] offset [%dy, %dx] clamp
            : !image
        %next = arith.addf %so_far, %value : f32
        affine.yield %next : f32
      }
      affine.yield %more : f32
    }
    %mean = arith.divf %sum, %f9 : f32
    memref.store %mean, %pixel[] : memref<f32>
  }
  offload.return
}

memref.global "private" constant @picture : memref<3x4xf32> =
    dense<[[9.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 18.0, 0.0]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %in = memref.get_global @picture : memref<3x4xf32>
  %out = memref.alloca() : memref<3x4xf32>
  offload.launch @blur(%in, %out) : memref<3x4xf32>, memref<3x4xf32>
  // CHECK:      ( 4, 2, 0, 0 )
  // CHECK-NEXT: ( 2, 3, 2, 2 )
  // CHECK-NEXT: ( 0, 4, 4, 4 )
  affine.for %row = 0 to 3 {
    %line = vector.load %out[%row, %c0] : memref<3x4xf32>, vector<4xf32>
    vector.print %line : vector<4xf32>
  }
  return
}
