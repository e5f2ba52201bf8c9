// The array ops take more than 2^31 elements. It needs 8 GiB on the host, and as much on the GPU.
// RUN: %check %s on=cuda

!bytes = memref<?xi8>

// Element i is i modulo 128, up to 2^31 + 1280.
func.func private @make_saw() -> !bytes {
  %n = arith.constant 2147484928 : index
  %low = arith.constant 127 : i8
  %x = memref.alloc(%n) : !bytes
  affine.for %i = 0 to %n {
    %byte = arith.index_cast %i : index to i8
    %value = arith.andi %byte, %low : i8
    memref.store %value, %x[%i] : !bytes
  }
  return %x : !bytes
}

func.func private @make_blank() -> !bytes {
  %n = arith.constant 2147484928 : index
  %y = memref.alloc(%n) : !bytes
  return %y : !bytes
}

func.func private @show_byte(%x: !bytes, %at: i64) {
  %i = arith.index_cast %at : i64 to index
  %byte = memref.load %x[%i] : !bytes
  vector.print %byte : i8
  return
}

// CASE: scan
func.func @scan() {
  %x = func.call @make_saw() : () -> !bytes
  %y = func.call @make_blank() : () -> !bytes
  offload.scan [#offload.reduce<addi>] ins(%x : !bytes) outs(%y : !bytes)
  // Each tooth adds -64, and here are 2^24 + 1 of them, and then 0 + 1 + 2 + 3.
  %at = arith.constant 2147483779 : i64
  // CHECK: -58
  func.call @show_byte(%y, %at) : (!bytes, i64) -> ()
  return
}

// CASE: sort_and_search
func.func @sort_and_search() {
  %x = func.call @make_saw() : () -> !bytes
  offload.sort ins(%x : !bytes) outs(%x : !bytes)
  %keys = memref.alloca() : memref<2xi8>
  %pair = arith.constant dense<[126, 127]> : vector<2xi8>
  affine.vector_store %pair, %keys[0] : memref<2xi8>, vector<2xi8>
  %places = memref.alloca() : memref<2xi64>
  offload.search_sorted sorted(%x : !bytes) ins(%keys : memref<2xi8>)
      outs(%places : memref<2xi64>) right
  %both = affine.vector_load %places[0] : memref<2xi64>, vector<2xi64>
  // CHECK: ( 2130707702, 2147484928 )
  vector.print %both : vector<2xi64>
  %last = arith.constant 2147484927 : i64
  // CHECK: 127
  func.call @show_byte(%x, %last) : (!bytes, i64) -> ()
  return
}

// CASE: compact
func.func @compact() {
  %x = func.call @make_saw() : () -> !bytes
  %y = func.call @make_blank() : () -> !bytes
  %mask = func.call @make_blank() : () -> !bytes
  %count = memref.alloca() : memref<i64>
  // Only the first element of this mask is 0.
  offload.scan [#offload.reduce<ori>] ins(%x : !bytes) outs(%mask : !bytes)
  offload.compact mask(%mask : !bytes) count(%count : memref<i64>) ins(%x : !bytes)
      outs(%y : !bytes)
  %n = memref.load %count[] : memref<i64>
  // CHECK: 2147484927
  vector.print %n : i64
  %at = arith.constant 2147484000 : i64
  // CHECK: 97
  func.call @show_byte(%y, %at) : (!bytes, i64) -> ()
  return
}

// CASE: bincount
func.func @bincount() {
  %x = func.call @make_saw() : () -> !bytes
  %counts = memref.alloca() : memref<128xi64>
  offload.bincount keys(%x : !bytes) outs(%counts : memref<128xi64>)
  %some = affine.vector_load %counts[126] : memref<128xi64>, vector<2xi64>
  // CHECK: ( 16777226, 16777226 )
  vector.print %some : vector<2xi64>
  return
}
