// The sanitizer checks every access of a sort whose comparator is no order at all.
// RUN: %discrete offload-run --sanitize %s | FileCheck %s
// RUN: %discrete offload-run --sanitize --emulate-gpu %s | FileCheck %s

func.func private @random(%a: i32, %b: i32) -> i1 {
  %prime = arith.constant 1640531527 : i32
  %both = arith.addi %a, %b : i32
  %square = arith.muli %both, %a : i32
  %hash = arith.muli %square, %prime : i32
  %less = arith.cmpi slt, %hash, %b : i32
  return %less : i1
}

func.func @main() {
  %keys = memref.alloc() : memref<9000xi32>
  %places = memref.alloc() : memref<9000xi32>
  affine.for %i = 0 to 9000 {
    %key = arith.index_cast %i : index to i32
    memref.store %key, %keys[%i] : memref<9000xi32>
  }
  offload.sort ins(%keys : memref<9000xi32>) outs(%keys : memref<9000xi32>)
      positions(%places : memref<9000xi32>) by(@random)
  // Each key is still beside its own position.
  %zero = arith.constant 0 : i32
  %differences = affine.for %i = 0 to 9000 iter_args(%so_far = %zero) -> i32 {
    %key = memref.load %keys[%i] : memref<9000xi32>
    %place = memref.load %places[%i] : memref<9000xi32>
    %difference = arith.xori %key, %place : i32
    %next = arith.ori %so_far, %difference : i32
    affine.yield %next : i32
  }
  // CHECK: {{^}}0{{$}}
  vector.print %differences : i32
  return
}
