// Each byte receives bits 28 and up of its index, so that a wrapped index shows.
// REQUIRES: gpu
// RUN: %check %s on=gpu

!bytes = !offload.region<?xi8, #offload.linear>
offload.kernel @high_bits(%y: !bytes) {
  %c28 = arith.constant 28 : index
  offload.view %mine = %y[%i] : !bytes as memref<i8> {
    %high = arith.shrui %i, %c28 : index
    %v = arith.index_cast %high : index to i8
    memref.store %v, %mine[] : memref<i8>
  }
  offload.return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2147483647 = arith.constant 2147483647 : index
  %c4294967295 = arith.constant 4294967295 : index
  %c4294967303 = arith.constant 4294967303 : index
  %y = memref.alloc(%c4294967303) : memref<?xi8>
  offload.launch @high_bits(%y) : memref<?xi8>
  %first = vector.load %y[%c0] : memref<?xi8>, vector<2xi8>
  // CHECK: ( 0, 0 )
  vector.print %first : vector<2xi8>
  %middle = vector.load %y[%c2147483647] : memref<?xi8>, vector<2xi8>
  // CHECK: ( 7, 8 )
  vector.print %middle : vector<2xi8>
  %last = vector.load %y[%c4294967295] : memref<?xi8>, vector<8xi8>
  // CHECK: ( 15, 16, 16, 16, 16, 16, 16, 16 )
  vector.print %last : vector<8xi8>
  memref.dealloc %y : memref<?xi8>
  return
}
