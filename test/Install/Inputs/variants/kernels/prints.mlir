func.func private @axpy(f32, memref<?xf32>, memref<?xf32>)

memref.global "private" constant @x : memref<3xf32> = dense<[1.0, 2.0, 3.0]>
memref.global "private" @y : memref<3xf32> = dense<10.0>

func.func @main() -> i32 {
  %a = arith.constant 2.0 : f32
  %x = memref.get_global @x : memref<3xf32>
  %y = memref.get_global @y : memref<3xf32>
  %in = memref.cast %x : memref<3xf32> to memref<?xf32>
  %out = memref.cast %y : memref<3xf32> to memref<?xf32>
  call @axpy(%a, %in, %out) : (f32, memref<?xf32>, memref<?xf32>) -> ()
  %result = affine.vector_load %y[0] : memref<3xf32>, vector<3xf32>
  vector.print %result : vector<3xf32>
  %status = arith.constant 0 : i32
  return %status : i32
}
