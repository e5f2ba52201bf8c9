// A constant crosses once, also if the program holds it, and the sanitizer knows of it.

// RUN: %discrete OFFLOAD_STATS=1 offload-run %s --auto --auto-threshold=0 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BYTES
// RUN: %discrete offload-run %s --auto --auto-threshold=0 --sanitize 2>&1 | FileCheck %s
// CHECK-DAG: {{^}}20{{$}}
// Each constant has 16 bytes, and `y` crosses for each of the four calls.
// BYTES-DAG: to_device_bytes=96 from_device_bytes=64

memref.global "private" constant @free : memref<4xi32> = dense<[1, 2, 3, 4]>
memref.global "private" constant @held : memref<4xi32> = dense<[3, 4, 5, 6]>

func.func @add_free(%y: memref<4xi32>) {
  %w = memref.get_global @free : memref<4xi32>
  linalg.add ins(%y, %w : memref<4xi32>, memref<4xi32>) outs(%y : memref<4xi32>)
  return
}

func.func @add_held(%y: memref<4xi32>) {
  %w = memref.get_global @held : memref<4xi32>
  linalg.add ins(%y, %w : memref<4xi32>, memref<4xi32>) outs(%y : memref<4xi32>)
  return
}

memref.global "private" @y : memref<4xi32> = dense<0>

// A call through a pointer gives everything back when it returns.
func.func private @twice(%callee: (memref<4xi32>) -> ()) {
  %y = memref.get_global @y : memref<4xi32>
  func.call_indirect %callee(%y) : (memref<4xi32>) -> ()
  func.call_indirect %callee(%y) : (memref<4xi32>) -> ()
  return
}

func.func @main() {
  %add_free = func.constant @add_free : (memref<4xi32>) -> ()
  %add_held = func.constant @add_held : (memref<4xi32>) -> ()
  func.call @twice(%add_free) : ((memref<4xi32>) -> ()) -> ()
  %held = memref.get_global @held : memref<4xi32>
  offload.to %held : memref<4xi32>
  func.call @twice(%add_held) : ((memref<4xi32>) -> ()) -> ()
  offload.from %held : memref<4xi32>
  %c3 = arith.constant 3 : index
  %y = memref.get_global @y : memref<4xi32>
  %last = memref.load %y[%c3] : memref<4xi32>
  vector.print %last : i32
  return
}
