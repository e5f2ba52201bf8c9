// out[places[k]] = values[k]. The launch checks that no place repeats.

!scattered = !offload.region<?xi32, #offload.indexed<list = 0>>

offload.kernel @scatter(
    %places: memref<?xi32>, %values: memref<?xi32>, %out: !scattered) {
  offload.view %mine = %out[%place, %k] : !scattered as memref<i32> {
    %value = memref.load %values[%k] : memref<?xi32>
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

memref.global "private" constant @places : memref<3xi32> = dense<[4, 0, 3]>
memref.global "private" constant @values : memref<3xi32> = dense<[7, 8, 9]>
memref.global "private" @out : memref<6xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %places = memref.get_global @places : memref<3xi32>
  %values = memref.get_global @values : memref<3xi32>
  %out = memref.get_global @out : memref<6xi32>
  offload.launch @scatter(%places, %values, %out)
      : memref<3xi32>, memref<3xi32>, memref<6xi32>
  %result = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
  // CHECK: ( 8, 0, 0, 9, 7, 0 )
  vector.print %result : vector<6xi32>
  return
}
