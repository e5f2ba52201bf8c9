// RUN: offload-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{@missing is not an offload.kernel}}
  offload.launch @missing()
  return
}

// -----

func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{@f is not an offload.kernel}}
  offload.launch @f()
  return
}

// -----

offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{passes 0 arguments, but @k takes 1}}
  offload.launch @k()
  return
}

// -----

offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{takes 'threads' or 'grid', not both}}
  offload.launch @k(%x) threads(%n) grid(%n) : memref<4xf32>
  return
}

// -----

offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{has at most three axes}}
  offload.launch @k(%x) threads(%n, %n, %n, %n) : memref<4xf32>
  return
}

// -----

offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<*xf32>, %n: index) {
  // expected-error @below {{a memref must be ranked; cast it first}}
  offload.launch @k(%x) : memref<*xf32>
  return
}

// -----

// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<?xf32>, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : memref<?xf32>
  return
}

// -----

// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<5xf32>, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : memref<5xf32>
  return
}

// -----

// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xi32>, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : memref<4xi32>
  return
}

// -----

// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xf32, strided<[2]>>, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : memref<4xf32, strided<[2]>>
  return
}

// -----

// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: f32, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : f32
  return
}

// -----

// Rows with gaps between them are not the identity layout.
// expected-note @below {{the kernel is here}}
offload.kernel @k(%x: memref<?x?xf32>) { offload.return }
func.func @f(%x: memref<?x?xf32, strided<[?, 1]>>, %n: index) {
  // expected-error @below {{does not fit}}
  offload.launch @k(%x) : memref<?x?xf32, strided<[?, 1]>>
  return
}

// -----

func.func @f(%x: memref<4xf32, 1>, %n: index) {
  // expected-error @below {{must be in the default memory space}}
  offload.to %x : memref<4xf32, 1>
  return
}

// -----

func.func @f(%x: memref<4xmemref<f32>>, %n: index) {
  // expected-error @below {{cannot be moved to a device}}
  offload.from %x : memref<4xmemref<f32>>
  return
}

// -----

func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{needs a buffer}}
  "offload.to"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> ()
  return
}

// -----

offload.kernel @k(%x: memref<4xf32>) { offload.return }
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{@k is not a func.func}}
  offload.launch_external @k
  return
}

// -----

func.func private @g(!llvm.ptr)
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{must take a stream as !llvm.ptr, then 1 arguments}}
  offload.launch_external @g outs(%x : memref<4xf32>)
  return
}

// -----

func.func private @g(!llvm.ptr, memref<4xf32>)
func.func @f(%x: memref<4xf32>, %n: index) {
  // expected-error @below {{a ranked memref arrives as !llvm.ptr}}
  offload.launch_external @g outs(%x : memref<4xf32>)
  return
}

// -----

func.func @f() {
  // expected-error @below {{'func.call' op 'k' does not reference a valid function}}
  func.call @k() : () -> ()
  return
}
offload.kernel @k() { offload.return }
